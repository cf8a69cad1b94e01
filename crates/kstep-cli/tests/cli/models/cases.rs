//! Scenarios and settings: which wins, and how their answers are keyed.

use crate::shell::Shell;

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write(
        "m.toml",
        "start = 'up'\n[parameters]\np = 'a * b'\na = 0.5\nb = 1\n[transitions]\nup = { down = 'p', up = 'rest' }\n\
         [scenarios]\nusual = {}\ncareful = { a = 0.25, b = 0.5 }\n",
    );
    shell
}

fn lifetimes(shell: &Shell, options: &str) -> String {
    shell.out(&format!("kstep lifetime --chain m.toml --exact {options}")).replace('\n', " ")
}

#[test]
fn a_setting_wins_over_a_scenario() {
    let shell = shell();
    assert_eq!(lifetimes(&shell, ""), "scenario,value usual,2 careful,8 ");
    for settings in ["'a=0.1;b=2*a'", "a=0.1,b=0.2"] {
        assert_eq!(lifetimes(&shell, &format!("--set {settings}")), "scenario,value usual,50 careful,50 ");
    }
}

#[test]
fn lists_and_ranges_ask_every_combination() {
    assert_eq!(
        lifetimes(&shell(), "--scenario usual --set 'a=0.1,0.2;b=0.5..1:0.5'"),
        "a,b,value 0.1,0.5,20 0.1,1,10 0.2,0.5,10 0.2,1,5 "
    );
}

#[test]
fn scenarios_come_from_a_table_with_or_without_names() {
    let shell = shell();
    shell.write("named.csv", "scenario;a\nlow;0,1\nhigh;0,2\n");
    shell.write("bare.csv", "# Made up, for a test\na,b\n0.1,1\n0.1,2\n");
    assert_eq!(lifetimes(&shell, "--scenarios named.csv"), "scenario,value low,10 high,5 ");
    assert_eq!(lifetimes(&shell, "--scenarios bare.csv"), "scenario,value 1,10 2,5 ");
}

#[test]
fn what_is_unknown_circular_or_too_much_is_refused() {
    let shell = shell();
    for (settings, status, words) in [
        ("c=1", 2, "'c'"),
        ("a=p", 2, "cycle"),
        ("a=3", 2, "rest of row 'up'"),
        ("a=0..1:1e-4;b=0..1:1e-4", 3, "combinations"),
    ] {
        let outcome = shell.run(&format!("kstep lifetime --chain m.toml --set '{settings}'"));
        assert!(outcome.status == status && outcome.err.contains(words), "{settings}: {}", outcome.err);
    }
}
