//! Derivatives, against closed forms and against differences of answers that have many digits.

use kstep::Number;

use super::{QUESTIONS, assert_near, cells, numbers, shell};
use crate::shell::Shell;

/// A central difference over this is right to 24 digits, where its two answers have 45.
const SHIFT: &str = "1e-12";

fn difference(shell: &Shell, question: &str, parameter: &str, value: &str) -> Vec<f64> {
    let [above, below] = ['+', '-'].map(|sign| {
        let shifted = format!("{question} --digits 45 --set '{parameter}={value}{sign}{SHIFT}'");
        Vec::from_iter(cells(shell, &shifted, "value").iter().map(|cell| cell.parse::<Number>().unwrap()))
    });
    let width = 2.0 * SHIFT.parse::<f64>().unwrap();
    above.iter().zip(&below).map(|(above, below)| (above - below).to_f64() / width).collect()
}

fn check_parameters(shell: &Shell, question: &str, parameters: &[(&str, &str)]) {
    let found = numbers(shell, &format!("{question} --sensitivity"), "derivative");
    for (position, (parameter, value)) in parameters.iter().enumerate() {
        let own = Vec::from_iter(found.iter().copied().skip(position).step_by(parameters.len()));
        let expected = difference(shell, question, parameter, value);
        assert_near(&own, &expected, 1e-10, &format!("{question} by {parameter}"));
    }
}

#[test]
fn every_question_has_the_derivatives_of_its_answers() {
    let shell = shell();
    let parameters = [("wear", "0.2"), ("mend", "0.3"), ("price", "50")];
    let of_steps =
        ["reward --steps inf", "reward --timing life-table", "reward --steps 3,1000 --timing half"];
    let questions = ["aging", "failing"]
        .into_iter()
        .flat_map(|model| QUESTIONS.map(|question| format!("{question} --chain {model}.toml")))
        .chain(of_steps.map(|question| format!("{question} --chain aging.toml")));
    questions.for_each(|question| check_parameters(&shell, &question, &parameters));
}

#[test]
fn a_geometric_lifetime_has_its_closed_form() {
    let shell = Shell::new();
    shell.write(
        "m.toml",
        "start = 'up'\n[parameters]\np = { value = 0.25, low = 0.2, high = 0.5 }\n\
         [transitions]\nup = { down = 'p', up = 'rest' }\n",
    );
    assert_eq!(
        shell.out("kstep lifetime --chain m.toml --sensitivity --exact"),
        "parameter,derivative,elasticity,at_low,at_high\np,-16,-1,5,2\n"
    );
    // The derivative of (1 - p)^K is -K (1 - p)^(K - 1).
    let late = "survive --chain m.toml --lost down --set p=1e-12 --steps 1e12 --sensitivity";
    assert_near(&numbers(&shell, late, "derivative"), &[-1e12 / 1f64.exp()], 1e-11, late);
}

#[test]
fn a_table_has_the_derivatives_of_a_model_that_spells_out_what_gives_way() {
    let shell = Shell::new();
    let moves = "from,to,p\na,a,0.5\na,b,0.3\na,c,0.2\nb,a,0.6\nb,c,0.4\nc,c,0.9\nc,a,0.1\n";
    shell.write("steps.csv", moves);
    shell.write("rates.csv", moves);
    let parameters = "[parameters]\nab = 0.3\nac = 0.2\nba = 0.6\nbc = 0.4\nca = 0.1\n";
    shell.write(
        "steps.toml",
        &format!(
            "{parameters}[transitions]\na = {{ b = 'ab', c = 'ac', a = 'rest' }}\n\
             b = {{ a = 'ba - (bc - 0.4)', c = 'rest' }}\nc = {{ a = 'ca', c = 'rest' }}\n"
        ),
    );
    shell.write(
        "rates.toml",
        &format!(
            "{parameters}[rates]\na = {{ b = 'ab', c = 'ac' }}\nb = {{ a = 'ba', c = 'bc' }}\nc = {{ a = 'ca' }}\n"
        ),
    );
    shell.write("pay.csv", "state,cost\na,3\nb,-1\nc,7\n");
    for (name, reading, horizon) in [("steps", "", "--steps 9"), ("rates", "--continuous", "--time 2.5")] {
        for question in [
            "lifetime --from a --lost c".to_owned(),
            "reach --from a --to b --lost c".to_owned(),
            "longrun --from a --to b".to_owned(),
            "growth --lost c".to_owned(),
            "reward --from a --reward pay.csv --discount-rate 10%".to_owned(),
            format!("reward --from a --reward pay.csv {horizon}"),
            format!("survive --from b --lost c {horizon}"),
        ] {
            let [found, expected] = [format!("{name}.csv {reading}"), format!("{name}.toml")].map(|chain| {
                numbers(&shell, &format!("{question} --chain {chain} --sensitivity"), "derivative")
            });
            assert_near(&found, &expected, 1e-10, &format!("{question} of {name}"));
        }
    }
    assert_eq!(
        cells(&shell, "lifetime --chain steps.csv --from a --lost c --sensitivity", "parameter"),
        ["a -> b", "a -> c", "b -> a", "b -> c", "c -> a"]
    );
}

#[test]
fn a_corner_has_no_derivative() {
    let shell = Shell::new();
    for (question, [first, second], expected) in [
        ("lifetime", ["min(p, 0.25)", "1"], ""),
        ("lifetime", ["0.25 + abs(p - 0.25)", "1"], ""),
        ("growth", ["p", "0.25"], ""),
        ("growth", ["p", "p"], "-1"),
        ("growth", ["p", "0.2"], "0"),
    ] {
        shell.write(
            "m.toml",
            &format!(
                "start = 'a'\n[parameters]\np = 0.25\n[transitions]\n\
                 a = {{ b = '{first}', a = 'rest' }}\nb = {{ c = '{second}', b = 'rest' }}\n"
            ),
        );
        let found = cells(&shell, &format!("{question} --chain m.toml --sensitivity"), "derivative");
        assert_eq!(found, [expected], "{question} with {first} and {second}");
    }
}

#[test]
fn a_move_of_zero_keeps_its_row_and_shows_a_jump() {
    let shell = Shell::new();
    shell.write("m.toml", "start = 'a'\n[parameters]\np = 0\n[transitions]\na = { b = 'p', a = 'rest' }\n");
    assert_eq!(cells(&shell, "at --chain m.toml --steps 3 --sensitivity", "derivative"), ["-3", "3"]);
    assert_eq!(cells(&shell, "longrun --chain m.toml --to a --sensitivity", "derivative"), [""]);
}

#[test]
fn a_large_table_has_in_doubles_the_derivatives_that_more_bits_give() {
    const STATES: usize = 2000;
    let shell = Shell::new();
    let row = |from: usize| {
        let last = if from.is_multiple_of(2) { from } else { (from + 17) % STATES };
        let [next, far] = [1, 5].map(|ahead| (from + ahead) % STATES);
        format!("{from},{next},0.45\n{from},{far},0.3\n{from},{last},0.2\n{from},out,0.05\n")
    };
    shell.write("m.csv", &format!("from,to,p\n{}", String::from_iter((0..STATES).map(row))));
    for question in ["reach --to 40", "lifetime", "reward --reward 7=3 --reward 30=-1 --steps 12"] {
        let question = format!("{question} --chain m.csv --from 0 --sensitivity");
        for header in ["derivative", "elasticity"] {
            let [found, expected] =
                ["", "--tol 1e-14"].map(|tol| numbers(&shell, &format!("{question} {tol}"), header));
            let largest = expected.iter().fold(0.0, |largest, own| own.abs().max(largest));
            let is_near = |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-9 * largest;
            assert!(
                found.len() == 7000 && largest > 0.0 && found.iter().zip(&expected).all(is_near),
                "{question}"
            );
        }
    }
}

#[test]
fn the_growth_has_derivatives_where_a_rare_move_joins_two_classes() {
    let shell = Shell::new();
    shell.write(
        "m.toml",
        "[parameters]\nonset = 0.1\ncure = 0\n[transitions]\nwell = { ill = 'onset', well = 'rest' }\n\
         ill = { well = 'cure', gone = 0.2, ill = 'rest' }\n",
    );
    for options in ["", "--tol 1e-3", "--set cure=1e-15"] {
        let question = format!("growth --chain m.toml --sensitivity {options}");
        assert_near(&numbers(&shell, &question, "derivative"), &[-1.0, 1.0], 1e-12, &question);
    }
}
