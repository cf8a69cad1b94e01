//! Files as other programs wrote them.

use kstep_io::{FitOptions, Period, ReadOptions, fit, read_chain, read_reward};

use crate::{PLANT, assert_noted, entries, logs, rewards, saved};

#[test]
fn a_workbook_gives_its_first_used_sheet_or_the_one_named() {
    let (path, sheet) = (saved("plant.xlsx"), |name| ReadOptions::new().sheet(name));
    let chain = read_chain(&path, &ReadOptions::new()).unwrap();
    assert_eq!(entries(&chain), PLANT);
    assert_noted(chain.notes(), "--sheet");
    assert_eq!(entries(&read_chain(&path, &sheet("2")).unwrap()), PLANT);
    assert_eq!(entries(&read_chain(&path, &sheet("Bare")).unwrap()), "0>0=0.9 0>1=0.1 1>1=1");
    assert_eq!(
        read_reward(&path, &sheet("costs")),
        Ok(rewards::by_state("cost", [("up", "1.125"), ("slow", "-4")]))
    );
    let log = fit(&path, &FitOptions::new().period(Period::Month), &sheet("Log")).unwrap();
    assert_eq!(logs::counts(&log), "up>down:1");
}

#[test]
fn a_workbook_s_faults_name_the_sheet_and_the_cell() {
    let message =
        |name| read_chain(&saved("plant.xlsx"), &ReadOptions::new().sheet(name)).unwrap_err().to_string();
    assert!(message("Formula").contains("sheet 'Formula', cell C2: '=1-B2'"), "{}", message("Formula"));
    assert!(message("Mvoes").contains("'Moves'"));
    assert!(
        read_reward(&saved("plant.xlsx"), &ReadOptions::new()).unwrap_err().to_string().contains("--sheet")
    );
}
