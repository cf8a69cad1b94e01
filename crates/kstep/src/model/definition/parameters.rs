//! A model's parameters, how they are drawn, and its scenarios.
#![doc(hidden)]

use std::ops::Range;

use super::document::Item;
use super::expression::{Expression, ParameterNames, Parser};
use crate::Result;
use crate::formula::split_outside_brackets;
use crate::words::{Keywords, keywords, quoted};

const EXAMPLE: &str = "{ value = 0.15, low = 0.1, high = 0.2 }";
const COUNTS: &str = "{ well = 30, sick = 60 }";

keywords! {
    /// A family of distributions.
    #[expect(unreachable_pub, reason = "the macro is also for public types")]
    Family {
        /// With the shapes a and b.
        Beta = "beta",
        /// With a shape and a rate.
        Gamma = "gamma",
        /// With a mean and a standard deviation.
        Normal = "normal",
        /// With those of its logarithm.
        Lognormal = "lognormal",
        /// From a to b.
        Uniform = "uniform",
        /// From a to b, with a mode between.
        Triangle = "triangle",
    }
}

pub(crate) struct Parameter {
    /// For a member of a group, its count.
    pub value: Expression,
    /// The parameters whose counts make up the whole, if this is a share of one.
    pub group: Option<Range<usize>>,
    /// `low` and `high`.
    pub ends: [Option<Expression>; 2],
    pub draw: Option<Draw>,
}

pub(crate) struct Draw {
    pub family: Family,
    /// The family's own arguments; or only the standard deviation, where the value is the mean.
    pub arguments: Vec<Expression>,
}

/// Other values for some parameters.
pub(crate) type Settings = Vec<(usize, Expression)>;

impl Family {
    pub(crate) fn usage(self) -> &'static str {
        match self {
            Self::Beta => "beta(a, b)",
            Self::Gamma => "gamma(shape, rate)",
            Self::Normal => "normal(mean, sd)",
            Self::Lognormal => "lognormal(meanlog, sdlog)",
            Self::Uniform => "uniform(a, b)",
            Self::Triangle => "triangle(a, mode, b)",
        }
    }
}

/// The members of a parameter that is a table of counts.
fn counts<'a>(item: &Item<'a>) -> Result<Option<Vec<(&'a str, Item<'a>)>>> {
    if !item.is_table() || item.pairs(EXAMPLE)?.iter().all(|(key, _)| *key != "counts") {
        return Ok(None);
    }
    let [counts] = item.fields(["counts"], EXAMPLE)?;
    counts.map(|counts| counts.pairs(COUNTS)).transpose()
}

pub(super) fn names(declared: &[(&str, Item)]) -> Result<ParameterNames> {
    let mut names = ParameterNames::default();
    for (name, item) in declared {
        match counts(item)? {
            Some(members) => {
                members.iter().try_for_each(|(member, item)| names.add(&format!("{name}.{member}"), item))?
            }
            None => names.add(name, item)?,
        }
    }
    Ok(names)
}

/// In the order of their [`names`].
pub(super) fn read(declared: &[(&str, Item)], parser: Parser) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    let plain = |item: &Item, group| {
        parser.read(item).map(|value| Parameter { value, group, ends: [None, None], draw: None })
    };
    for (_, item) in declared {
        if let Some(members) = counts(item)? {
            let group = parameters.len()..parameters.len() + members.len();
            for (_, count) in &members {
                parameters.push(plain(count, Some(group.clone()))?);
            }
        } else if item.is_table() {
            parameters.push(read_table(item, parser)?);
        } else {
            parameters.push(plain(item, None)?);
        }
    }
    Ok(parameters)
}

fn read_table(item: &Item, parser: Parser) -> Result<Parameter> {
    let [value, low, high, draw, sd, _] =
        item.fields(["value", "low", "high", "draw", "sd", "counts"], EXAMPLE)?;
    let value =
        value.ok_or_else(|| item.fault(format!("the parameter has no value; write it like {EXAMPLE}")))?;
    let draw = match (draw, sd) {
        (Some(draw), sd) => Some(read_draw(&draw, sd.as_ref(), parser)?),
        (None, Some(sd)) => return Err(sd.fault("sd needs a family to draw from, such as draw = \"gamma\"")),
        (None, None) => None,
    };
    let ends = [parser.read_optional(low.as_ref())?, parser.read_optional(high.as_ref())?];
    Ok(Parameter { value: parser.read(&value)?, group: None, ends, draw })
}

fn read_draw(item: &Item, sd: Option<&Item>, parser: Parser) -> Result<Draw> {
    let text = item.word()?;
    let (name, inside) =
        text.split_once('(').map_or((text.as_str(), None), |(name, rest)| (name, Some(rest)));
    let family: Family = name.parse().map_err(|error: crate::Error| error.within(item.place()))?;
    let usage = family.usage();
    let arguments = match (inside, sd) {
        (None, Some(sd)) => vec![parser.read(sd)?],
        (None, None) => {
            return Err(item.fault(format!(
                "{} alone needs an sd beside the value; add one, or write {usage}",
                family.word()
            )));
        }
        (Some(_), Some(sd)) => {
            return Err(sd.fault(format!("{} has its own spread; leave sd out", quoted(&text))));
        }
        (Some(inside), None) => {
            let parts = inside.trim_end().strip_suffix(')').map(|inside| split_outside_brackets(inside, ','));
            let parts = parts.filter(|parts| parts.len() == usage.split(',').count());
            let parts = parts.ok_or_else(|| item.fault(format!("write {} as {usage}", quoted(&text))))?;
            parts.into_iter().map(|part| parser.parse(part, item)).collect::<Result<_>>()?
        }
    };
    Ok(Draw { family, arguments })
}

pub(super) fn read_scenario(item: &Item, parser: Parser) -> Result<Settings> {
    const EXAMPLE: &str = "{ effect = 0.6 }";
    let mut settings = Vec::new();
    let mut set = |name: &str, item: &Item| {
        let parameter = parser.names.find(name).map_err(|error| error.within(item.place()))?;
        parser.read(item).map(|value| settings.push((parameter, value)))
    };
    for (name, item) in item.pairs(EXAMPLE)? {
        // TOML reads the key seen.well as a table.
        if item.is_table() && parser.names.find(name).is_err() {
            item.pairs(EXAMPLE)?
                .iter()
                .try_for_each(|(member, item)| set(&format!("{name}.{member}"), item))?;
        } else {
            set(name, &item)?;
        }
    }
    Ok(settings)
}
