//! Files as other programs wrote them.

use kstep_io::{FitOptions, Format, Period, ReadOptions, fit, fit_rows, read_chain, read_reward, write_fit};

use crate::{PLANT, assert_noted, entries, logs, read, rewards, saved};

#[test]
fn a_workbook_gives_its_first_used_sheet_or_the_one_named() {
    let path = saved("plant.xlsx");
    let sheet = |name| ReadOptions::new().sheet(name);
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
    assert!(
        message("Formula").contains("sheet 'Formula', cell C2: '=1-B2' is a formula with no saved value"),
        "{}",
        message("Formula")
    );
    assert!(message("Mvoes").contains("'Moves'"));
    assert!(
        read_reward(&saved("plant.xlsx"), &ReadOptions::new())
            .unwrap_err()
            .to_string()
            .contains("--reward-sheet")
    );
}

/// Reads what a released version wrote. Such files must keep opening: add new ones, never change these.
fn written(name: &str) -> String {
    let chain = read_chain(&saved(name), &ReadOptions::new()).unwrap();
    assert_eq!(chain.notes(), &[""; 0]);
    entries(&chain).replace("late, 30 days", "late")
}

#[test]
fn a_table_written_by_fit_keeps_opening() {
    assert_eq!(
        written("fit-0.1.csv"),
        "10>late=1 =new>10=0.5 =new>late=0.5 late>10=1/3 late>late=1/3 late>réglé=1/3"
    );
}

#[test]
fn a_table_written_by_lump_keeps_opening() {
    assert_eq!(
        written("lump-0.1.csv"),
        "0,0>0,1=0.5 0,0>off-board=0.5 0,1>0,0=0.5 0,1>1,1=0.25 0,1>off-board=0.25 1,1>0,1=1"
    );
}

#[test]
fn a_fitted_table_reads_back_as_the_fitted_chain() {
    let names =
        ["=1+1", "'-x", "-1", "a, \"b\"", "from", "Total", "#1", "Note: x", "10", "1,300", "é", "to", "---"];
    for pair in names.iter().flat_map(|first| names.map(|second| [*first, second])) {
        let rows = [0, 0, 1, 0, 1]
            .iter()
            .zip(1..)
            .map(|(&state, time)| vec!["1".into(), format!("{time}"), pair[state].into()]);
        let fitted = fit_rows(&["id", "time", "state"], rows, &FitOptions::new()).unwrap();
        let mut csv = Vec::new();
        write_fit(&mut csv, &fitted, Format::Csv).unwrap();
        assert_eq!(entries(&read(csv)), entries(&fitted.chain().unwrap()));
    }
}

#[test]
fn a_model_file_of_version_0_2_opens_whole() {
    use kstep::{Numbers, Query, Question};
    let model = read_chain(&saved("model-0.2.toml"), &ReadOptions::new()).unwrap();
    let values = |query: Query| {
        Vec::from_iter(model.ask(&query).unwrap().table().rows().map(|row| row.value().to_string()))
    };
    let exact = |question| Query::new(question).numbers(Numbers::Exact);
    assert_eq!(crate::states(&model), ["new", "worn", "scrap"]);
    assert_eq!(values(exact(Question::Reward)), ["1180682469171/9765625000", "827976574919/9765625000"]);
    assert_eq!(values(exact(Question::At).to("working")), ["86779143/160000000"; 2]);
    assert_eq!(values(Query::new(Question::Reward).draws(3).each_draw(true)).len(), 6);
}
