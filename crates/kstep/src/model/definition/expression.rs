//! The numbers of a model, each of which may be a formula of its parameters and of time.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::document::{Content, Item};
use crate::formula::{Formula, Lookups, Quantity, Scope, Variable};
use crate::words::{nearest, quoted};
use crate::{Error, Number, Result};

/// The variables that come before the parameters, in the order of their numbers.
pub(crate) const CLOCKS: [&str; 3] = ["step", "dwell", "steps"];
const KEYWORDS: [&str; 6] = ["rest", "true", "false", "and", "or", "not"];

pub(crate) struct Expression {
    pub place: Arc<str>,
    pub form: Form,
}

pub(crate) enum Form {
    Number(Quantity),
    Truth(bool),
    /// With the parameters that it uses.
    Formula(Formula, Vec<usize>),
}

/// The names of a model's parameters.
#[derive(Default)]
pub(crate) struct ParameterNames {
    pub names: Vec<String>,
    position_of: FxHashMap<String, usize>,
}

impl ParameterNames {
    pub(super) fn add(&mut self, name: &str, item: &Item) -> Result<()> {
        if CLOCKS.contains(&name) || KEYWORDS.contains(&name) {
            return Err(item.fault(format!(
                "{} has a meaning of its own; give the parameter another name",
                quoted(name)
            )));
        } else if self.position_of.insert(name.into(), self.names.len()).is_some() {
            return Err(item.fault(format!("there are two parameters {}; rename one", quoted(name))));
        }
        self.names.push(name.into());
        Ok(())
    }

    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        self.position_of.get(name).copied().ok_or_else(|| {
            let hint = match self.names.is_empty() {
                true => "the model has none".into(),
                false => format!("the nearest are {}", nearest(name, self.names.iter())),
            };
            Error::input(format!("{} is not a parameter; {hint}", quoted(name)))
        })
    }

    /// Reads a number, a truth or a formula.
    pub(crate) fn parse(
        &self,
        text: &str,
        place: Arc<str>,
        lookups: Option<&dyn Lookups>,
    ) -> Result<Expression> {
        let form = match Number::from_ascii(text.trim().as_bytes()) {
            // A formula reads 1/2% as 1/(2%).
            Ok(number) if !(text.contains('/') && text.contains('%')) => Form::Number((&number).into()),
            _ => {
                let mut scope = Recorder { names: self, used: Vec::new() };
                let formula =
                    Formula::number(text, &mut scope, lookups).map_err(|error| error.within(&place))?;
                Form::Formula(formula, scope.used)
            }
        };
        Ok(Expression { place, form })
    }
}

/// A scope that notes which parameters are looked for.
struct Recorder<'a> {
    names: &'a ParameterNames,
    used: Vec<usize>,
}

impl Scope for Recorder<'_> {
    fn find(&mut self, name: &str) -> Option<Variable> {
        if let Some(clock) = CLOCKS.iter().position(|clock| *clock == name) {
            return Some(Variable::Number(clock));
        }
        let parameter = *self.names.position_of.get(name)?;
        self.used.push(parameter);
        Some(Variable::Parameter(CLOCKS.len() + parameter))
    }

    fn names(&self) -> Vec<String> {
        self.names.names.iter().cloned().chain(CLOCKS.map(String::from)).collect()
    }
}

/// Reads the expressions of one document.
#[derive(Clone, Copy)]
pub(super) struct Parser<'a> {
    pub names: &'a ParameterNames,
    pub lookups: &'a dyn Lookups,
}

impl Parser<'_> {
    pub(super) fn read(self, item: &Item) -> Result<Expression> {
        let form = match &item.document.content {
            Content::Number(number) => Form::Number(number.into()),
            &Content::Truth(truth) => Form::Truth(truth),
            Content::Text(text) => return self.parse(text, item),
            Content::List(_) | Content::Table(_) => {
                return Err(item.fault(
                    "a number, or a formula in quotes, is needed here; quote a name that has a point in it",
                ));
            }
        };
        Ok(Expression { place: item.place(), form })
    }

    pub(super) fn read_optional(self, item: Option<&Item>) -> Result<Option<Expression>> {
        item.map(|item| self.read(item)).transpose()
    }

    pub(super) fn parse(self, text: &str, item: &Item) -> Result<Expression> {
        self.names.parse(text, item.place(), Some(self.lookups))
    }
}

impl Expression {
    pub(crate) fn parameters(&self) -> &[usize] {
        if let Form::Formula(_, used) = &self.form { used } else { &[] }
    }

    pub(crate) fn fault(&self, why: impl Into<String>) -> Error {
        Error::input(why).within(&self.place)
    }
}
