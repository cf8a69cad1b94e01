//! The answers of a study, as those that the other charts take.

use kstep::internal::{Column, KeyColumn, KeyRole, Levels, ValueColumn};
use kstep::{Answer, Number, Query, Table};

/// What is left of an answer once its table holds only the values to draw.
#[derive(Default)]
pub(super) struct Study<'a> {
    /// The lower and the upper ends for each column of values, if there were draws.
    pub intervals: Vec<[&'a Column; 2]>,
    /// Whether a varied parameter stands in the place of the steps.
    pub is_over_parameter: bool,
    /// What the values measure, if that is not the question's own quantity.
    pub quantity: Option<&'static str>,
}

/// The answer to draw, unless that is the one that was given.
pub(super) fn simplified<'a>(answer: &'a Answer, query: &Query) -> (Option<Answer>, Study<'a>) {
    let table = answer.table();
    let mut study = Study::default();
    let mut values = Vec::from_iter(table.values());
    if answer.baseline().is_some() {
        let has_elasticities = values[1].column().iter().any(|value| value.is_some());
        study.quantity = Some(if has_elasticities { "Elasticity" } else { "Derivative" });
        values = vec![values[usize::from(has_elasticities)]];
    } else if query.interval_level().is_some() {
        let summaries = table.values().chunks(1 + ValueColumn::SUMMARY.len());
        (values, study.intervals) =
            summaries.filter_map(|own| Some((&own[0], [own.get(3)?.column(), own.get(4)?.column()]))).unzip();
    }
    let is_varied = |key: &KeyColumn| {
        let is_numeric = matches!(key.levels(), Levels::Integers(_) | Levels::Times(_));
        key.role() == KeyRole::Case
            && is_numeric
            && key.varies()
            && !["scenario", "draw"].contains(&key.header())
    };
    // Of several parameters, the one with the most values makes the best curves.
    let varied = (0..table.keys().len()).filter(|&position| is_varied(&table.keys()[position]));
    let varied = varied.max_by_key(|&position| table.keys()[position].levels().iter().len());
    let varied = varied.filter(|_| table.key(KeyRole::Step).is_none() && query.answer_shape().numbers);
    study.is_over_parameter = varied.is_some();
    if varied.is_none() && values.len() == table.values().len() {
        return (None, study);
    }
    let mut keys = table.keys().to_vec();
    varied.into_iter().for_each(|position| keys[position] = as_steps(&keys[position]));
    (Some(answer.clone().with_table(Table::new(keys, values.into_iter().cloned().collect()))), study)
}

/// A key of numbers in the role of the steps, with its levels in ascending order.
fn as_steps(key: &KeyColumn) -> KeyColumn {
    let number = |level: kstep::internal::Level| {
        level.time().cloned().unwrap_or_else(|| Number::from(level.integer().unwrap_or(0) as i64))
    };
    let given = Vec::from_iter(key.levels().iter().map(number));
    let mut ascending = given.clone();
    ascending.sort();
    let ranks = Vec::from_iter(given.iter().map(|own| ascending.partition_point(|other| other < own) as u32));
    let levels = match key.levels() {
        Levels::Integers(integers) => {
            Levels::Integers(Vec::from_iter(std::collections::BTreeSet::from_iter(integers.iter().copied())))
        }
        _ => Levels::Times(ascending),
    };
    KeyColumn::new(key.header(), KeyRole::Step, levels)
        .with_codes(key.codes().iter().map(|&code| ranks[code as usize]).collect())
}
