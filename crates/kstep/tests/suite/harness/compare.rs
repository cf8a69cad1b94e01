//! Whether an answer agrees with a twin, and keeps its promises about error.

use std::collections::{HashMap, HashSet};

use kstep::{Accuracy, Answer, Numbers, Question, Value, ValueKind};

use crate::case::{Case, Q};
use crate::twin::{Expected, Key, Num, System, Truth, Wide, residue};

type Verdict = Result<(), String>;

fn require(holds: bool, fault: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(fault()) }
}

struct Judge<'a> {
    case: &'a Case,
    /// The answer's own claim about its printed values.
    stated: f64,
    /// The twin's own error.
    slack: f64,
}

impl Judge<'_> {
    fn floating(&self, value: &Value, truth: &Wide, scale: &Wide) -> Verdict {
        let text = value.to_string();
        let fault = |what: String| format!("{what}: got {text}, expected {truth}");
        require(value.kind() == ValueKind::Real, || fault("not floating point".into()))?;
        let (sign, mantissa, exponent, bound) = value.to_real().unwrap().to_parts();
        let size = Wide::new(mantissa, exponent);
        let distance = (&(&size * &Wide::new(sign, 0)) - truth).abs();
        let beyond_slack = |distance: &Wide| (1.0 - self.slack / distance.relative_to(scale)).max(0.0);
        let printed = (&Wide::parse(&text) - truth).relative_to(scale);
        require(printed <= self.case.tol + self.slack, || fault(format!("wrong by {printed:e}")))?;
        require(printed <= self.stated * (1.0 + 2.0 * self.stated + 1e-12) + self.slack, || {
            fault(format!("printed with an error of {printed:e}, above the stated {:e}", self.stated))
        })?;
        let error = distance.relative_to(&size) * beyond_slack(&distance);
        let bound = if sign == 0 { 1.0 } else { bound };
        require(distance.is_zero() || error <= bound * (1.0 + 1e-12), || {
            fault(format!("the value's error of {error:e} is above its bound {bound:e}"))
        })?;
        let mantissa = text.split('e').next().unwrap();
        let digits = mantissa.replace(['.', '-'], "").trim_start_matches('0').len();
        require(digits <= 15 && !(mantissa.contains('.') && mantissa.ends_with('0')), || {
            fault("too many digits".into())
        })
    }

    fn number(&self, value: &Value, truth: &Num, scale: &Num) -> Verdict {
        if self.case.is_floating() {
            return self.floating(value, &truth.wide(), &scale.wide());
        }
        let expected = match (truth, self.case.numbers) {
            (Num::Residue(residue, _), _) => residue.to_string(),
            (_, Numbers::Mod(modulus)) => {
                residue(truth.exact(), modulus).map_or("no residue".into(), |r| r.to_string())
            }
            _ => truth.exact().to_string(),
        };
        require(value.to_string() == expected, || format!("not equal: got {value}, expected {expected}"))
    }

    fn value(&self, value: &Value, truth: &Truth) -> Verdict {
        let fault = || format!("not as it should be: got {value}, expected {truth:?}");
        let infinite = |negative: bool| value.to_string() == if negative { "-inf" } else { "inf" };
        match truth {
            Truth::Infinite { negative } => require(infinite(*negative), fault),
            Truth::Unsettled(Some(drift)) if !drift.is_zero() => require(infinite(*drift < Q::ZERO), fault),
            Truth::Unsettled(_) => Ok(()),
            _ if value.kind() == ValueKind::Infinite => Err(fault()),
            Truth::Undefined => Err(fault()),
            Truth::Enormous => require(value.to_f64() > 1e59, fault),
            Truth::Is(truth) => self.number(value, truth, truth),
            Truth::Net(gain, cost) => self.number(value, &gain.minus(cost), &gain.plus(cost)),
            Truth::RootOf(square) if value.kind() == ValueKind::Real => {
                let root = Wide::of(square).sqrt();
                self.floating(value, &root, &root)
            }
            Truth::RootOf(square) => require(crate::case::q(&value.to_string()).sqr() == *square, fault),
            Truth::Quantile(steps) => {
                let steps = Wide::new(steps.clone(), 0);
                require(
                    (&Wide::parse(&value.to_string()) - &steps).relative_to(&steps) <= self.case.tol,
                    fault,
                )
            }
        }
    }
}

pub(crate) fn compare(case: &Case, expected: &Expected, answer: &Answer) -> Verdict {
    let slack = if expected.system == System::Double { 2e-12 } else { 1e-40 };
    let judge = Judge { case, stated: answer.relative_error(), slack };
    require(judge.stated <= case.tol, || {
        format!("the stated error {:e} is above the tolerance", judge.stated)
    })?;
    require(case.is_floating() || !case.stats.is_empty() || answer.accuracy() == Accuracy::Exact, || {
        format!("an exact answer is called {}", answer.accuracy())
    })?;
    let is_distribution = case.is_distribution();
    let is_sparse = is_distribution || case.question == Question::Fate;
    let is_single =
        !is_sparse && expected.lines.len() == 1 && expected.lines[0].key == Key::default() && !case.hazard;
    require(answer.value().is_some() == is_single, || "one number should be bare, and only one".into())?;

    let positions: HashMap<&Key, usize> = expected.lines.iter().map(|line| &line.key).zip(0..).collect();
    let sampled: HashSet<&Option<String>> = expected.lines.iter().map(|line| &line.key.start).collect();
    let mut next = 0;
    let mut starts = HashSet::new();
    let mut seen = vec![false; expected.lines.len()];
    for row in answer.table().rows() {
        let name = row.state().map(|state| state.to_string()).or(row.label().map(String::from));
        let key = Key { start: row.start().map(|start| start.to_string()), step: row.step(), name };
        let at = |fault: String| format!("{fault}\n    at {key:?}");
        starts.insert(key.start.clone());
        if case.each && !sampled.contains(&key.start) {
            continue;
        }
        let is_zero = || row.value().to_string() == "0";
        require(!is_distribution || matches!(case.numbers, Numbers::Mod(_)) || !is_zero(), || {
            at("a state of chance zero is listed".into())
        })?;
        let Some(&position) = positions.get(&key) else {
            // The twin of a huge board does not know the lost cells that are out of reach.
            require(case.question == Question::Fate && is_zero(), || {
                at(format!("an extra row holds {}", row.value()))
            })?;
            continue;
        };
        require(position >= next, || at("a row is repeated or out of order".into()))?;
        next = position + 1;
        seen[position] = true;
        let line = &expected.lines[position];
        judge.value(row.value(), &line.truth).map_err(at)?;
        match (row.hazard(), &line.hazard) {
            (Some(hazard), Some(truth)) => {
                judge.number(hazard, truth, truth).map_err(|fault| at(format!("hazard {fault}")))?
            }
            (None, None) => {}
            (hazard, truth) => {
                return Err(at(format!("hazard empty or not: got {hazard:?}, expected {truth:?}")));
            }
        }
    }
    let may_be_left_out = |truth: &Truth| match (truth, case.numbers) {
        (Truth::Is(Num::Exact(value)), Numbers::Mod(modulus)) => {
            is_sparse && residue(value, modulus) == Some(0)
        }
        (Truth::Is(value), _) => is_sparse && value.is_zero(),
        _ => matches!(truth, Truth::Undefined),
    };
    if let Some((line, _)) =
        expected.lines.iter().zip(seen).find(|(line, seen)| !seen && !may_be_left_out(&line.truth))
    {
        return Err(format!("a row is missing:\n    {line:?}"));
    }
    let complete = is_distribution || case.given.is_some() || starts.len() == expected.starts;
    require(complete, || format!("there are {} starts, not {}", starts.len(), expected.starts))
}

/// Whether two answers have the same rows, with values within their stated errors of each other.
pub(super) fn agree(answer: &Answer, other: &Answer) -> Verdict {
    /// A quotient is read as a double.
    const ROUNDING: f64 = 1e-15;
    let allowed = answer.relative_error() + other.relative_error() + ROUNDING;
    let [rows, other_rows] = [answer, other].map(|answer| answer.table().rows());
    if rows.len() != other_rows.len() {
        return Err(format!("it has {} rows, and not {}", rows.len(), other_rows.len()));
    }
    let are_near = |a: &Value, b: &Value| {
        let reals = a.to_real().zip(b.to_real()).filter(|_| answer.accuracy() != Accuracy::Exact);
        a.to_string() == b.to_string()
            || reals.is_some_and(|(a, b)| b.log10().is_finite() && ((a / b).to_f64() - 1.0).abs() <= allowed)
    };
    for (row, other) in rows.zip(other_rows) {
        let hazards_agree = match (row.hazard(), other.hazard()) {
            (Some(a), Some(b)) => are_near(a, b),
            (a, b) => a.is_none() && b.is_none(),
        };
        if !are_near(row.value(), other.value()) || !hazards_agree {
            return Err(format!(
                "it gives {:.60} ({:?}), and not {:.60} ({:?})",
                row.value().to_string(),
                row.hazard(),
                other.value().to_string(),
                other.hazard()
            ));
        }
    }
    Ok(())
}
