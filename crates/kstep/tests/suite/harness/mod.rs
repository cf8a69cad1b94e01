//! Runs seeded cases against the twins, and reports the shortest that fail.

mod compare;
mod random;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use compare::agree;
pub(crate) use compare::compare;
use kstep::{Answer, Edge, Error, ErrorKind, Method, Numbers, Question, Statistic};
pub(crate) use random::Random;

use crate::case::{Case, Model, Q};
use crate::twin::{self, Expected, Num, Table, Truth};

pub(crate) const METHODS: [Method; 8] = [
    Method::Auto,
    Method::Sweep,
    Method::Square,
    Method::Recurrence,
    Method::Krylov,
    Method::Resolvent,
    Method::Lattice,
    Method::Axes,
];

fn setting(name: &str) -> Option<u64> {
    std::env::var(name)
        .ok()
        .map(|text| text.parse().unwrap_or_else(|_| panic!("{name} is not a whole number")))
}

/// How many times the usual number of cases to run.
pub(crate) fn effort() -> u64 {
    setting("KSTEP_CASES").unwrap_or(1).max(1)
}

/// The outcome of one test's cases.
#[derive(Default)]
pub(crate) struct Trial {
    /// For each method, how many questions it answered and how many it was asked.
    served: BTreeMap<String, (usize, usize)>,
    refusals: BTreeMap<String, usize>,
    faults: Vec<(String, String)>,
    /// The number of the draw that is being judged.
    draw: u64,
}

/// Gives a test its own cases. Any number will do that no other test has.
#[derive(Clone, Copy)]
pub(crate) struct Seed(pub u64);

/// A draw may give no case, or only refusals. A trial makes up to this many times its draws, to find
/// enough that are answered.
const MOST_DRAWS_A_CASE: u64 = 10;

/// Calls `draw` for `cases` cases, and on until half as many have had an answer judged. Fails if any
/// case did, or if so many cannot be found.
pub(crate) fn trial(seed: Seed, cases: u64, draw: impl Fn(&mut Random, &mut Trial)) -> Trial {
    let cases = cases * effort();
    let needed = cases.div_ceil(2);
    let first = seed.0 << 48 ^ setting("KSTEP_SEED").unwrap_or(0) << 32;
    let mut trial = Trial::default();
    let mut judged = 0;
    while trial.draw < cases || (judged < needed && trial.draw < MOST_DRAWS_A_CASE * cases) {
        let answers = trial.answers();
        draw(&mut Random::new(first + trial.draw), &mut trial);
        judged += u64::from(trial.answers() > answers);
        trial.draw += 1;
    }
    println!("judged {judged} of {} draws", trial.draw);
    println!("served {:?}", trial.served);
    trial.refusals.iter().for_each(|(message, times)| println!("refused {times} times: {message}"));
    assert!(
        trial.faults.is_empty(),
        "{} cases failed; the shortest of each kind:\n{}",
        trial.faults.len(),
        report(trial.faults.clone())
    );
    assert!(judged >= needed, "only {judged} of {} draws were judged, and {needed} must be", trial.draw);
    trial
}

/// The two shortest cases of each question with each kind of fault.
fn report(mut faults: Vec<(String, String)>) -> String {
    faults.sort_by_key(|(case, _)| case.len());
    let mut shown = BTreeMap::new();
    let fresh = faults.iter().filter(|(case, fault)| {
        let times = shown.entry((case.split(' ').nth(1), gist(fault))).or_insert(0);
        *times += 1;
        *times <= 2
    });
    fresh.take(16).map(|(case, fault)| format!("\n{case:.3000}\n    {fault}\n")).collect()
}

/// The first words of a message, without its numbers, by which like messages are grouped.
fn gist(message: &str) -> String {
    let words = message
        .lines()
        .next()
        .unwrap_or("")
        .split(' ')
        .filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    Vec::from_iter(words.take(18)).join(" ")
}

/// Whether the contract lets the engine refuse.
fn may_refuse(case: &Case, table: &Table, expected: &Expected, error: &Error) -> bool {
    let message = error.to_string();
    let mut truths = expected.lines.iter().map(|line| &line.truth);
    let exact = !case.is_floating();
    let no_residue = |modulus: u64| {
        let results = expected.lines.iter().flat_map(|line| match &line.truth {
            Truth::Is(Num::Exact(value)) => vec![value],
            Truth::Net(Num::Exact(gain), Num::Exact(cost)) => vec![gain, cost],
            _ => Vec::new(),
        });
        // Among legal moves, the engine may divide by sums of weights that no listed cell needs.
        let is_legal = matches!(&case.model, Model::Board(board) if board.edge == Some(Edge::Legal));
        let divides = case.hazard
            || case.steps.is_empty()
            || is_legal
                && case.question != Question::Count
                && (2..100).any(|factor| modulus.is_multiple_of(factor));
        divides
            || !twin::is_invertible(case, table, modulus)
            || results.clone().any(|value| twin::residue(value, modulus).is_none())
    };
    matches!(error.kind(), ErrorKind::Input | ErrorKind::Limit)
        && (case.method != Method::Auto && message.contains(&case.method.to_string())
            || case.tol < 1e-12 && message.contains("--tol")
            || case.has_roots() && !case.stats.is_empty() && message.contains("cancel")
            || case.steps.is_empty() && case.pay.as_ref().is_some_and(|pay| pay.discount() > Q::ONE)
            // A near tie after very many steps needs fractions that are too long.
            || message.contains("the search for a quantile")
                && truths.clone().any(|truth| matches!(truth, Truth::Quantile(steps) if *steps > 10u128.pow(9).into()))
            || truths
                .clone()
                .any(|truth| matches!(truth, Truth::Quantile(steps) if *steps > 10u128.pow(29).into()))
            || exact && (case.has_roots() || case.stats.contains(&Statistic::Sd))
            || matches!(case.numbers, Numbers::Mod(modulus) if message.contains("mod") && no_residue(modulus))
            || case.question == Question::Lifetime
                && case.given.is_some()
                && !table.lost.contains(&true)
                && table.exit.is_some()
            || truths.any(|truth| matches!(truth, Truth::Unsettled(_) | Truth::Undefined | Truth::Enormous)))
}

impl Trial {
    fn answers(&self) -> usize {
        self.served.values().map(|(served, _)| served).sum()
    }

    /// Puts the case to the engine, and lets `judge` find fault with what comes back.
    pub(crate) fn judge(
        &mut self,
        case: &Case,
        judge: impl FnOnce(&kstep::Result<Answer>) -> Result<(), String>,
    ) {
        if setting("KSTEP_TRACE").is_some() {
            println!("{} {:.3000}", self.draw, case.to_string());
        }
        let Ok(outcome) = catch_unwind(AssertUnwindSafe(|| case.ask())) else {
            return self.faults.push((case.to_string(), "the engine panicked".into()));
        };
        let (served, asked) = self.served.entry(case.method.to_string()).or_default();
        *served += usize::from(outcome.is_ok());
        *asked += 1;
        match (judge(&outcome), &outcome) {
            (Err(fault), _) => {
                let plan =
                    outcome.map_or(String::new(), |answer| answer.plan().to_string().replace('\n', "\n    "));
                self.faults.push((case.to_string(), format!("{fault}\n    case {}\n    {plan}", self.draw)));
            }
            (_, Err(error)) => *self.refusals.entry(gist(&error.to_string())).or_default() += 1,
            _ => {}
        }
    }

    /// Checks variants of one case, which differ only in how the answer is found.
    pub(crate) fn check_all(&mut self, variants: &[Case]) {
        let table = Table::of(&variants[0]);
        let expected = twin::expect(&variants[0], &table);
        for case in variants {
            self.judge(case, |outcome| match outcome {
                Ok(answer) => compare(case, &expected, answer),
                Err(error) if may_refuse(case, &table, &expected, error) => Ok(()),
                Err(error) => Err(format!("refused ({:?}): {error}", error.kind())),
            });
        }
    }

    /// Checks the case with and without lumping, under each of these methods.
    pub(crate) fn check(&mut self, case: &Case, methods: &[Method]) {
        // A forced sweep would really take a billion steps.
        let methods = methods.iter().filter(|&&method| method != Method::Sweep || case.last_step() <= 20_000);
        let variants =
            methods.flat_map(|&method| [false, true].map(|no_lump| Case { method, no_lump, ..case.clone() }));
        self.check_all(&Vec::from_iter(variants));
    }

    /// Checks the case against a result that is known by other means.
    pub(crate) fn check_against(&mut self, case: &Case, expected: impl Into<Expected>) {
        self.judge(case, |outcome| {
            compare(case, &expected.into(), outcome.as_ref().map_err(|error| format!("refused: {error}"))?)
        });
    }

    /// Checks one method against another, which has a finer tolerance. Either may refuse.
    pub(crate) fn check_methods(&mut self, case: &Case, method: Method, reference: Method) {
        let Ok(truth) = (Case { method: reference, tol: case.tol.min(1e-12), ..case.clone() }).ask() else {
            return;
        };
        self.judge(&Case { method, ..case.clone() }, |outcome| match outcome {
            Ok(answer) => agree(answer, &truth),
            Err(error) if error.to_string().contains(&format!("{method}: ")) => Ok(()),
            // The other may find that no step need be taken, and so divide by nothing.
            Err(error) if error.to_string().contains("there is no residue") => Ok(()),
            Err(error) => Err(format!("refused ({:?}): {error}", error.kind())),
        });
    }

    /// Guards against a method that passes by refusing.
    pub(crate) fn assert_serves(&self, method: Method, percent: usize) {
        let (served, asked) = self.served[&method.to_string()];
        assert!(served * 100 >= asked * percent, "{method} served {served} of {asked}: {:#?}", self.refusals);
    }
}

#[test]
#[should_panic(expected = "only 0 of")]
fn a_trial_that_judges_nothing_fails() {
    trial(Seed(0), 5, |_, _| {});
}
