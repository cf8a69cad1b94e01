//! Draws: their laws, their answers and their seeds.

use super::{AGING, FAILING, QUESTIONS, assert_near, numbers, shell};
use crate::shell::Shell;

const DRAWS: usize = 40_000;

/// Checks a mean to five standard errors, and a spread to 3%.
#[track_caller]
fn check_moments(shell: &Shell, question: &str, [mean, sd]: [f64; 2]) {
    let question = format!("{question} --draws {DRAWS} --seed 3");
    let error = 5.0 * sd / (DRAWS as f64).sqrt();
    assert_near(&numbers(shell, &question, "mean"), &[mean], error / mean.abs(), &question);
    assert_near(&numbers(shell, &question, "sd"), &[sd], 0.03, &question);
}

#[test]
fn each_family_has_its_moments() {
    let shell = Shell::new();
    let lognormal_mean = 1.08f64.exp();
    let spelled = [
        ("beta(2, 6)", [0.25, (1.0f64 / 48.0).sqrt()]),
        ("gamma(9, 2)", [4.5, 1.5]),
        ("normal(-3, 2)", [-3.0, 2.0]),
        ("lognormal(1, 0.4)", [lognormal_mean, lognormal_mean * 0.16f64.exp_m1().sqrt()]),
        ("uniform(1, 7)", [4.0, 3f64.sqrt()]),
        ("triangle(0, 3, 9)", [4.0, 3.5f64.sqrt()]),
    ];
    let alone = ["beta", "gamma", "normal", "lognormal", "uniform", "triangle"];
    let spelled = spelled.map(|(draw, moments)| (format!("value = 0.3, draw = '{draw}'"), "x", moments));
    let alone = alone.map(|family| (format!("value = 0.3, sd = 0.1, draw = '{family}'"), "x", [0.3, 0.1]));
    let counts = ("counts = { a = 2, b = 5, c = 1 }".to_owned(), "x.a", spelled[0].2);
    for (keys, amount, moments) in spelled.into_iter().chain(alone).chain([counts]) {
        shell.write(
            "m.toml",
            &format!(
                "start = 'a'\nsteps = 1\n[parameters]\nx = {{ {keys} }}\n[transitions]\na = {{ b = 1 }}\n\
                 [rewards.x]\nin = {{ a = '{amount}' }}\n"
            ),
        );
        check_moments(&shell, "reward --chain m.toml", moments);
    }
}

#[test]
fn a_table_draws_from_its_counts() {
    let shell = Shell::new();
    shell.write("steps.csv", "from,to,probability,count\na,a,0.625,5\na,b,0.25,2\na,c,0.125,1\n");
    check_moments(&shell, "at --chain steps.csv --from a --to b --steps 1", [0.25, (1.0f64 / 48.0).sqrt()]);
    // One over a gamma of shape 20 and rate 10.
    shell.write("rates.csv", "from,to,rate,count\na,b,2,20\n");
    check_moments(&shell, "lifetime --chain rates.csv --from a", [10.0 / 19.0, 10.0 / 19.0 / 18f64.sqrt()]);
}

#[test]
fn each_draw_is_the_answer_at_its_parameters() {
    const FEW: &str = "--draws 3 --seed 5 --each-draw";
    let shell = shell();
    for (name, model) in [("aging.toml", AGING), ("failing.toml", FAILING)] {
        // A parameter's draws depend on its name alone, so another model can reveal them.
        let declared = model.split('[').find(|table| table.starts_with("parameters")).unwrap();
        let [wear, mend, price] = ["wear", "mend", "price"].map(|parameter| {
            let paid = format!("[transitions]\na = {{ b = 1 }}\n[rewards.x]\nin = {{ a = '{parameter}' }}\n");
            shell.write("shown.toml", &format!("start = 'a'\nsteps = 1\n[{declared}{paid}"));
            numbers(&shell, &format!("reward --chain shown.toml {FEW}"), "value")
        });
        let rows = (0..3).map(|draw| format!("{},{},{}\n", wear[draw], mend[draw], price[draw]));
        shell.write("drawn.csv", &format!("wear,mend,price\n{}", String::from_iter(rows)));
        for question in QUESTIONS.map(|question| format!("{question} --chain {name}")) {
            let [found, expected] = [FEW, "--scenarios drawn.csv"].map(|option| {
                let mut values = numbers(&shell, &format!("{question} {option}"), "value");
                values.sort_by(f64::total_cmp);
                values
            });
            assert_near(&found, &expected, 1e-9, &question);
        }
    }
}

#[test]
fn a_summary_is_that_of_each_draw() {
    let shell = shell();
    let question = "reward --chain aging.toml --draws 2001 --seed 8";
    let mut all = numbers(&shell, &format!("{question} --each-draw"), "value");
    all.sort_by(f64::total_cmp);
    let summary = ["mean", "lower", "upper"]
        .map(|header| numbers(&shell, &format!("{question} --level 0.8"), header)[0]);
    assert_near(&summary, &[all.iter().sum::<f64>() / 2001.0, all[200], all[1800]], 1e-9, question);
}

#[test]
fn a_seed_fixes_the_draws_for_any_threads_and_in_every_scenario() {
    let shell = shell();
    let printed =
        |options: &str| shell.out(&format!("kstep reward --chain aging.toml --draws 9000 {options}"));
    assert_eq!(printed("--seed 1 --threads 1"), printed("--seed 1 --threads 3"));
    assert_ne!(printed("--seed 1"), printed("--seed 2"));

    // The cost is in proportion to the price, draw by draw.
    let values = numbers(&shell, "reward --chain aging.toml --draws 70 --each-draw --set price=1,2", "value");
    let doubled = Vec::from_iter(values[..70].iter().map(|value| 2.0 * value));
    assert_near(&values[70..], &doubled, 1e-11, "the second price");
}

#[test]
fn a_draw_that_breaks_a_row_is_named() {
    let shell = Shell::new();
    shell.write(
        "m.toml",
        "start = 'a'\nsteps = 9\n[parameters]\np = { value = 0.1, draw = 'uniform(0.1, 0.2)' }\n\
         [transitions]\na = { b = 'p * step', a = 'rest' }\n[scenarios]\nusual = {}\n",
    );
    let outcome = shell.run("kstep at --chain m.toml --draws 100");
    assert_eq!((outcome.status, outcome.out.as_str()), (2, ""));
    for part in ["m.toml", "line 6", "row 'a'", "step", "usual", "draw "] {
        assert!(outcome.err.contains(part), "{part}: {}", outcome.err);
    }
}
