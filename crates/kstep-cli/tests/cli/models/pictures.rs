//! The plots of studies.

use super::shell;

#[test]
fn each_study_has_its_picture() {
    let shell = shell();
    for (question, words) in [
        ("survive --lost scrap --steps 0..20 --draws 200", &["fill-opacity"][..]),
        ("reward --set wear=0.1..0.3:0.05", &[">wear<"]),
        ("reward --sensitivity", &[">wear<", ">price<"]),
    ] {
        shell.out(&format!("kstep {question} --chain aging.toml --plot p.svg"));
        let picture = shell.read("p.svg");
        assert!(words.iter().all(|word| picture.contains(word)), "{question}: {picture}");
    }
}
