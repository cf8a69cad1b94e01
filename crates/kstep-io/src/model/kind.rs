//! Refusing the kinds of model that are not discrete-time chains with fixed probabilities.

use kstep::{Error, Result};

use crate::words::quoted;

/// Accepts only `DTMC`, in any case, as the type that a file declares.
pub(super) fn require_dtmc(kind: &[u8]) -> Result<()> {
    const SCHEDULE: &str = "fix a strategy, and export the chain that it induces as a DTMC";
    let (what, remedy) = match &kind.to_ascii_uppercase()[..] {
        b"DTMC" => return Ok(()),
        b"IDTMC" => return Err(interval("the type is IDTMC")),
        b"CTMC" => ("a continuous-time chain (CTMC)", "export its embedded or uniformised chain as a DTMC"),
        b"MDP" => ("a Markov decision process (MDP)", SCHEDULE),
        b"IMDP" => ("an interval MDP", SCHEDULE),
        b"POMDP" => ("a partially observable decision process (POMDP)", SCHEDULE),
        b"MA" | b"MARKOV AUTOMATON" => {
            ("a Markov automaton", "fix a strategy, and export the embedded chain as a DTMC")
        }
        _ => {
            return Err(Error::input(format!(
                "the model type is {}; export the model as a DTMC",
                quoted(kind)
            )));
        }
    };
    Err(Error::input(format!("this is {what}, and only discrete-time Markov chains are read; {remedy}")))
}

pub(super) fn interval(evidence: &str) -> Error {
    Error::input(format!(
        "{evidence}, and interval models are not read; choose one value in each interval and export a DTMC"
    ))
}

pub(super) fn parametric(evidence: &str) -> Error {
    Error::input(format!(
        "{evidence}, and parametric models are not read; give each parameter a value (storm --constants, prism -const) \
         and export again"
    ))
}
