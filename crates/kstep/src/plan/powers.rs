//! Choosing and running a method for a power of an operator.

use super::cost::{self, Arithmetic, Cost, Reach};
use super::form::Form;
use super::{Planner, Task};
use crate::answer::Stage;
use crate::kernel::{Cones, Layout};
use crate::method::sweep::Patience;
use crate::method::{Outcome, krylov, recurrence, square, sweep};
use crate::number::{Modulus, System};
use crate::operator::{Moves, Precision};
use crate::ring::{Attempt, Big, Double, Exact, Extended, Failure, Float};
use crate::{Error, Method, Result, words};

/// Work this short is simply done, without a look at the alternatives.
const TRIFLING: f64 = 40e-6;
/// How long a walk is watched for an early stop when nothing else could answer.
const LAST_HOPE: f64 = 0.3;

/// One method, in one arithmetic, on one form of the run.
#[derive(Clone)]
struct Candidate {
    method: Method,
    arithmetic: Arithmetic,
    form: usize,
    layout: Option<Layout>,
    cost: Result<Cost, &'static str>,
    /// For Lanczos, the expected number of iterations.
    iterations: usize,
}

impl Candidate {
    fn seconds(&self) -> f64 {
        self.cost.map_or(f64::INFINITY, |cost| cost.seconds)
    }

    fn name(&self) -> &'static str {
        match self.method {
            Method::Square => "square",
            Method::Recurrence => "recurrence",
            Method::Krylov => "krylov",
            _ => "sweep",
        }
    }
}

fn no_path() -> (Outcome, Stage) {
    let why = "no path joins the start to the target";
    (Outcome::default(), Stage { method: "graph", arithmetic: "no arithmetic", why, ..Stage::default() })
}

impl Planner<'_> {
    fn tolerance(&self) -> Option<f64> {
        match self.system {
            System::Float(tolerance) => Some(tolerance),
            _ => None,
        }
    }

    /// The task in the direction that suits it.
    fn orient<'a>(&self, task: Task<'a>) -> Form<'a> {
        let form = |run| Form::new(run, self.may_lump, self.tolerance().is_none());
        if task.right.len() > 1 {
            return form(task.forward());
        }
        let (backward, states) = (form(task.backward()), task.operator.states);
        let (left, right) = (task.left.entries(states), task.right.entries(states));
        if task.left.len() > 1 || backward.matrix().is_some() || left > right.max(states / 4) || states < 1000
        {
            return backward;
        }
        let forward = form(task.forward());
        let arithmetic = if self.system == System::Exact { Arithmetic::Integers } else { Arithmetic::Double };
        let seconds = |form: &Form| {
            let reach = Reach::of(form, false, false);
            cost::sweep(form, self.layout(form, arithmetic).as_ref(), Arithmetic::Double, &reach, reach.steps)
                .seconds
        };
        // Backward from a constant, values keep a narrow range, so it wins a near tie.
        if seconds(&forward) < 0.8 * seconds(&backward) { forward } else { backward }
    }

    fn layout(&self, form: &Form, arithmetic: Arithmetic) -> Option<Layout> {
        Layout::of(
            &form.run,
            form.fold,
            Cones::Both,
            matches!(arithmetic, Arithmetic::Double | Arithmetic::Residues),
        )
    }

    fn sweep_candidate(&self, form: &Form, index: usize, arithmetic: Arithmetic, reach: &Reach) -> Candidate {
        let layout = self.layout(form, arithmetic);
        let cost = match self.tolerance() {
            Some(tolerance) if reach.steps * cost::sweep_error(form, arithmetic) > tolerance => {
                Err("rounding would pass the tolerance")
            }
            _ => Ok(cost::sweep(form, layout.as_ref(), arithmetic, reach, reach.steps)),
        };
        Candidate { method: Method::Sweep, arithmetic, form: index, layout, cost, iterations: 0 }
    }

    /// The arithmetic of the number system, or for floats the faster one.
    fn first_arithmetic(&self) -> Arithmetic {
        match self.system {
            System::Float(_) => Arithmetic::Double,
            System::Exact => Arithmetic::Integers,
            System::Mod(_) => Arithmetic::Residues,
        }
    }

    /// Every method on one form, as far as the user allows.
    fn candidates(&self, form: &Form, index: usize, reach: &Reach) -> Vec<Candidate> {
        let arithmetic = self.first_arithmetic();
        let sweep = self.sweep_candidate(form, index, arithmetic, reach);
        let other = |method, arithmetic, cost| Candidate { method, arithmetic, cost, ..sweep.clone() };
        let mut all = match self.system {
            System::Float(tolerance) => {
                let (lanczos, iterations) = cost::lanczos(form, sweep.layout.as_ref(), tolerance);
                let too_fine = (tolerance < 1e-13).then_some("doubles cannot meet the tolerance");
                let too_long =
                    form.run.function.horizon() as f64 * square::step_error(form.states, 0.0) > tolerance;
                vec![
                    self.sweep_candidate(form, index, Arithmetic::Long, reach),
                    other(
                        Method::Square,
                        Arithmetic::Long,
                        if too_long {
                            Err("rounding would pass the tolerance")
                        } else {
                            Ok(cost::squaring(form, Arithmetic::Long, reach))
                        },
                    ),
                    Candidate {
                        iterations,
                        ..other(
                            Method::Krylov,
                            arithmetic,
                            krylov::objection(&form.run).or(too_fine).map_or(Ok(lanczos), Err),
                        )
                    },
                    other(
                        Method::Recurrence,
                        arithmetic,
                        Err("it needs exact numbers: --exact, --mod or a count"),
                    ),
                ]
            }
            _ => {
                let parts =
                    if let System::Mod(modulus) = self.system { cost::parts(modulus.get()) } else { 1.0 };
                vec![
                    other(Method::Square, arithmetic, Ok(cost::squaring(form, arithmetic, reach))),
                    other(
                        Method::Recurrence,
                        arithmetic,
                        Ok(cost::recurrence(form, sweep.layout.as_ref(), arithmetic, reach, parts)),
                    ),
                    other(Method::Krylov, arithmetic, Err("it works in floating point only")),
                ]
            }
        };
        all.insert(0, sweep);
        all.retain(|candidate| [Method::Auto, candidate.method].contains(&self.method));
        all
    }

    fn affords(&self, cost: Result<Cost, &str>, task: Task) -> bool {
        cost.is_ok_and(|cost| {
            cost.seconds * task.repeats as f64 <= self.budget.seconds_left()
                && self.budget.limits().fits(cost.bytes)
        })
    }

    pub(super) fn power(&mut self, task: Task) -> Result<(Outcome, Stage)> {
        let form = self.orient(task);
        if form.states == 0 {
            return Ok(no_path());
        }
        let integers = self.system == System::Exact;
        let mut reach = Reach::of(&form, integers, false);
        let first = self.sweep_candidate(&form, 0, self.first_arithmetic(), &reach);
        if first.seconds() < TRIFLING
            && self.affords(first.cost, task)
            && matches!(self.method, Method::Auto | Method::Sweep)
        {
            match self.attempt(&form, &first, Patience::ToTheEnd) {
                Ok((outcome, stage)) => {
                    return Ok((outcome, Stage { why: "too small to be worth planning", ..stage }));
                }
                Err(Failure::Fatal(error)) => return Err(error),
                Err(Failure::Unable(_)) => {}
            }
        }
        let closely = reach.steps > (form.states as f64).min(2000.0);
        if closely {
            reach = Reach::of(&form, integers, true);
        }
        let mut candidates = self.candidates(&form, 0, &reach);
        let best = candidates
            .iter()
            .filter(|candidate| self.affords(candidate.cost, task))
            .map(Candidate::seconds)
            .fold(f64::INFINITY, f64::min);
        let lumping = cost::lumping(&form);
        // A board's symmetries are already folded, and it rarely has more to give.
        let share = if form.matrix().is_some() { 0.4 } else { 0.08 };
        let worthwhile = if best.is_finite() {
            lumping.seconds < share * best
        } else {
            lumping.seconds < LAST_HOPE || form.matrix().is_some()
        };
        let mut forms = vec![form];
        if self.may_lump && forms[0].is_exact() && worthwhile && self.affords(Ok(lumping), task) {
            let lumped = forms[0].lumped();
            if lumped.states == 0 {
                return Ok(no_path());
            } else if lumped.states < forms[0].states {
                candidates.extend(self.candidates(&lumped, 1, &Reach::of(&lumped, integers, closely)));
                forms.push(lumped);
            }
        }
        candidates.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
        self.run_cheapest(task, &forms, candidates, &reach)
    }

    /// Tries the candidates in turn, since some find out only by running that they cannot serve.
    fn run_cheapest(
        &self,
        task: Task,
        forms: &[Form],
        mut candidates: Vec<Candidate>,
        reach: &Reach,
    ) -> Result<(Outcome, Stage)> {
        let mut hopeful = self.tolerance().is_some() && matches!(self.method, Method::Auto | Method::Sweep);
        let (mut outcome, stage) = loop {
            let next = candidates.iter().position(|candidate| self.affords(candidate.cost, task));
            // A sweep looks for an early stop by itself, and Lanczos converges sooner than one could come.
            let slow = next.is_none_or(|at| {
                candidates[at].seconds() > 2e-3
                    && candidates[at].arithmetic == Arithmetic::Long
                    && candidates[at].method != Method::Sweep
            });
            if hopeful && slow {
                hopeful = false;
                match self.hope(task, &forms[forms.len() - 1], next.map(|at| candidates[at].seconds()), reach)
                {
                    Ok(found) => break found,
                    Err(Failure::Fatal(error)) => return Err(error),
                    Err(Failure::Unable(_)) => continue,
                }
            }
            let Some(at) = next else { return Err(self.refusal(task, &candidates)) };
            match self.attempt(&forms[candidates[at].form], &candidates[at], Patience::ToTheEnd) {
                Ok(found) => break found,
                Err(Failure::Fatal(error)) => return Err(error),
                Err(Failure::Unable(reason)) => {
                    let failed = (candidates[at].method, candidates[at].arithmetic);
                    candidates
                        .iter_mut()
                        .filter(|other| (other.method, other.arithmetic) == failed)
                        .for_each(|other| other.cost = Err(reason));
                }
            }
        };
        let mut others: Vec<(&'static str, Result<f64, &'static str>)> = Vec::new();
        candidates.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
        for candidate in &candidates {
            if candidate.name() != stage.method && others.iter().all(|other| other.0 != candidate.name()) {
                others.push((candidate.name(), candidate.cost.map(|cost| cost.seconds)));
            }
        }
        outcome.readings.shrink_to_fit();
        Ok((outcome, Stage { others, ..stage }))
    }

    /// Sweeps for a while, in the hope of an early stop. `otherwise` is the time of the alternative.
    fn hope(
        &self,
        task: Task,
        form: &Form,
        otherwise: Option<f64>,
        reach: &Reach,
    ) -> Attempt<(Outcome, Stage)> {
        let mut failure = Failure::Unable("no early stop is in reach");
        // In doubles, only a sum can settle: its tail becomes too small to matter.
        for arithmetic in
            [Arithmetic::Double, Arithmetic::Long].into_iter().skip(usize::from(!task.function.is_sum()))
        {
            let candidate = self.sweep_candidate(form, 0, arithmetic, reach);
            let cost = |steps: f64| cost::sweep(form, candidate.layout.as_ref(), arithmetic, reach, steps);
            let (least, patience) = match &form.run.operator.moves {
                Moves::Grid(_) => {
                    (cost(8.0 * cost::relaxation(form)), 8.0 * cost(8.0 * cost::relaxation(form)).seconds)
                }
                Moves::Sparse(_) => (cost(100.0), cost(5000.0).seconds),
            };
            let seconds = otherwise.map_or(patience.max(LAST_HOPE), |otherwise| {
                (otherwise / 8.0).max(patience.min(otherwise / 2.0))
            });
            if least.seconds <= seconds && self.affords(Ok(least), task) {
                match self.attempt(
                    form,
                    &candidate,
                    Patience::Seconds(seconds.min(self.budget.seconds_left() / 2.0)),
                ) {
                    Ok((outcome, stage)) => {
                        return Ok((outcome, Stage { why: "an early stop was worth trying", ..stage }));
                    }
                    Err(Failure::Unable(reason)) => failure = Failure::Unable(reason),
                    fatal => return fatal,
                }
            }
        }
        Err(failure)
    }

    fn attempt(&self, form: &Form, candidate: &Candidate, patience: Patience) -> Attempt<(Outcome, Stage)> {
        let (layout, budget, tolerance) =
            (candidate.layout.as_ref(), self.budget, self.tolerance().unwrap_or(0.0));
        let (mut reductions, steps) = (
            form.reductions_with(layout.map_or(Default::default(), |layout| layout.fold)),
            form.run.function.steps(),
        );
        let outcome = match candidate.method {
            Method::Square => {
                let expanded = form.expanded(Precision::Long);
                let (run, Some(matrix)) = (&expanded.run, expanded.matrix()) else {
                    return Err(Failure::Unable("it needs a matrix"));
                };
                reductions.clone_from(&expanded.reductions);
                match self.system {
                    System::Float(_) => square::float(run, matrix, tolerance, budget),
                    System::Exact => square::exact(Big, run, matrix, false, budget),
                    System::Mod(modulus) => square::exact(modulus, run, matrix, true, budget),
                }
            }
            Method::Recurrence => {
                let first_steps = recurrence::first_steps(form.states);
                let start = recurrence::at_steps(&form.run, &first_steps);
                let layout =
                    Layout::of(&start, form.fold, Cones::Both, candidate.arithmetic == Arithmetic::Residues);
                match self.system {
                    System::Mod(modulus) => {
                        recurrence::modular(modulus, (&start, layout.as_ref()), steps, budget)
                    }
                    _ => recurrence::integers((&start, layout.as_ref()), steps, budget),
                }
            }
            Method::Krylov => {
                krylov::float(&form.run, self.may_lump, tolerance, candidate.iterations, budget)
            }
            _ => {
                // From a few states, a matrix is best stepped forward: the vector starts as a frontier.
                let few = |side: &crate::matrix::Side| side.entries(form.states) * 16 <= form.states;
                let flip = form.matrix().is_some()
                    && !form.run.operator.transposed
                    && form.run.probes.len() == 1
                    && few(&form.run.probes);
                let flipped = flip.then(|| form.clone().flipped());
                let run = &flipped.as_ref().unwrap_or(form).run;
                match (self.system, candidate.arithmetic) {
                    (System::Exact, _) => sweep::exact(Big, run, layout, budget),
                    (System::Mod(modulus), _) => sweep::exact(modulus, run, layout, budget),
                    (_, Arithmetic::Double) => {
                        sweep::float(Double::new(), run, layout, tolerance, patience, budget)
                    }
                    _ => sweep::float(Extended, run, layout, tolerance, patience, budget),
                }
            }
        }?;
        let arithmetic = match candidate.arithmetic {
            Arithmetic::Double => Double::NAME,
            Arithmetic::Long => Extended::NAME,
            Arithmetic::Residues => Modulus::NAME,
            Arithmetic::Integers => Big::NAME,
        };
        let why = if self.method == Method::Auto { "the cheapest that serves" } else { "as --method asks" };
        Ok((outcome, Stage { reductions, method: candidate.name(), arithmetic, why, ..Stage::default() }))
    }

    fn refusal(&self, task: Task, candidates: &[Candidate]) -> Error {
        let remedy = match self.system {
            _ if self.method != Method::Auto => "leave out --method, or ask for fewer --steps",
            System::Exact if task.operator.stochastic => {
                "leave out --exact, use --mod for a residue, or ask for fewer --steps"
            }
            System::Exact => "use --mod for a residue or --float for its size, or ask for fewer --steps",
            System::Mod(_) => "ask for fewer --steps, or use a smaller model",
            System::Float(_) => "ask for fewer --steps, use a smaller model, or loosen --tol",
        };
        let by_time = |candidate: &&Candidate| candidate.cost.is_ok();
        let Some(best) = candidates.iter().filter(by_time).min_by(|a, b| a.seconds().total_cmp(&b.seconds()))
        else {
            let reasons = candidates
                .iter()
                .filter_map(|candidate| Some(format!("{}: {}", candidate.name(), candidate.cost.err()?)));
            let mut reasons: Vec<String> = reasons.collect();
            reasons.sort();
            reasons.dedup();
            let (subject, reasons) = (
                if self.method == Method::Auto { "no method can serve" } else { "--method cannot serve" },
                reasons.join("; "),
            );
            let message = format!("{subject} ({reasons}); {remedy}");
            let unsuited = matches!(
                (self.method, self.system),
                (Method::Recurrence, System::Float(_)) | (Method::Krylov, System::Exact | System::Mod(_))
            );
            return if unsuited { Error::input(message) } else { Error::limit(message) };
        };
        let (seconds, bytes) =
            (best.seconds() * task.repeats as f64, best.cost.map_or(0.0, |cost| cost.bytes));
        if seconds <= self.budget.seconds_left()
            && let Err(error) =
                self.budget.limits().reserve(bytes, &format!("the fastest method, {},", best.name()), remedy)
        {
            return error;
        }
        let (time, limit) = (words::seconds(seconds), words::seconds(self.budget.max_seconds()));
        Error::limit(format!(
            "the fastest method that serves, {}, would take about {time}, and --max-time is {limit}; {remedy}",
            best.name()
        ))
    }
}
