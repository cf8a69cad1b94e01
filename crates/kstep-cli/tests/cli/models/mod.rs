//! Model files, and the studies that they and tables allow.

mod cases;
mod derivatives;
mod draws;
mod meaning;
mod pictures;

use crate::shell::Shell;

/// A machine that uses both clocks.
const AGING: &str = r#"
start = { new = "1 - wear", worn = "wear" }
steps = 12
hold = 4
[parameters]
wear = { value = 0.2, low = 0.1, high = 0.3, draw = "beta(20, 80)" }
mend = { value = 0.3, sd = 0.05, draw = "beta" }
price = { value = 50, low = 40, high = 70, draw = "uniform(40, 60)" }
[transitions]
new = { worn = "wear", scrap = "prob(0.01 * (1 + step))", new = "rest" }
worn = { new = "mend", scrap = "wear * (1 + dwell) / 4", worn = "rest" }
[rewards.cost]
discount_rate = "5%"
in = { worn = "price * (1 + dwell)" }
on = { "* -> scrap" = "6 * price" }
"#;

/// The same parameters as rates.
const FAILING: &str = r#"
start = "new"
time = 3
[parameters]
wear = { value = 0.2, draw = "beta(20, 80)" }
mend = { value = 0.3, sd = 0.05, draw = "beta" }
price = { value = 50, draw = "uniform(40, 60)" }
[rates]
new = { worn = "3 * wear", scrap = 0.01 }
worn = { new = "sqrt(mend)", scrap = "wear^2" }
[rewards.cost]
discount_rate = "5%"
in = { worn = "price" }
on = { "* -> scrap" = "6 * price" }
"#;

/// What both are asked.
const QUESTIONS: [&str; 11] = [
    "survive --lost scrap",
    "at",
    "lifetime --lost scrap --given scrap",
    "reach --to scrap",
    "fate",
    "lifetime --stat mean,sd",
    "passage --to scrap",
    "visits --lost scrap",
    "reward",
    "reward --discount-rate 0",
    "growth --lost scrap",
];

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("aging.toml", AGING);
    shell.write("failing.toml", FAILING);
    shell
}

/// The cells of one column of an answer.
#[track_caller]
fn cells(shell: &Shell, question: &str, header: &str) -> Vec<String> {
    let printed = shell.out(&format!("kstep {question} --format csv"));
    if printed.lines().count() == 1 && header == "value" {
        return vec![printed.trim().to_owned()];
    }
    let mut lines = printed.lines().map(|line| line.split(','));
    let position = lines.next().unwrap().position(|own| own == header);
    let position = position.unwrap_or_else(|| panic!("{question} has no {header}: {printed}"));
    lines.map(|mut line| line.nth(position).unwrap().to_owned()).collect()
}

#[track_caller]
fn numbers(shell: &Shell, question: &str, header: &str) -> Vec<f64> {
    let number = |cell: &String| cell.parse().unwrap_or_else(|_| panic!("{question} gave '{cell}'"));
    cells(shell, question, header).iter().map(number).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    let is_near = |(found, expected): (&f64, &f64)| (found - expected).abs() <= tolerance * expected.abs();
    assert!(
        !found.is_empty() && found.len() == expected.len() && found.iter().zip(expected).all(is_near),
        "{what}: {found:?} should be {expected:?}"
    );
}
