//! Chains from tables, in files or in frames.

use kstep::internal::Message;
use kstep::{Chain, Result, Rows, input_error};

use super::frame::{Aliases, Alike, Frame, INDEX, View};
use super::head::Head;
use super::layout::{self, Columns, Plan};
use super::pending::PendingChain;
use super::reader::Table;
use super::{edges, matrix, scenarios};
use crate::ReadOptions;
use crate::source::Source;

pub(crate) fn read_chain(source: Source, options: &ReadOptions) -> Result<Chain> {
    let table = scenarios::set_aside(Table::open(source, options)?, options)?;
    let plan = layout::decide(&Head::of(&table), options).map_err(|error| table.or_other_sheet(error))?;
    read(table, plan, options)?.build()
}

/// Reads a frame as the same table would be read from a file.
#[doc(hidden)]
pub fn read_frame(frame: Frame, options: &ReadOptions) -> Result<PendingChain> {
    let view = View::of(frame);
    let (mut table, plan) = plan_frame(&view, options)?;
    // Arithmetic that failed leaves NaN, and only the check of the row sums would show that.
    let checks_sums = options.rows.unwrap_or_default() == Rows::Check;
    if !checks_sums
        && table.frame_columns(plan.entry_columns()).into_iter().any(|column| view.frame.has_gaps(column))
    {
        table.notes.push("missing entries were taken as 0".into());
    }
    Ok(PendingChain { choice: Some(options.clone()), ..read(table, plan, options)? })
}

/// The frame as a table in which every state has a name of its own, and the plan for that.
fn plan_frame(view: &View, options: &ReadOptions) -> Result<(Table, Plan)> {
    let decide = |aliases: Option<Aliases>| {
        layout::decide_for_frame(&view.with_aliases(aliases.unwrap_or_default()), options)
    };
    // Only a plan tells which cells hold states. Until there is one, the labels are taken to.
    let of_labels = Aliases::of(&view.frame, true, vec![INDEX], Alike::Apart);
    let labels_have_aliases = of_labels.is_some();
    let (table, plan) = decide(of_labels)?;

    let has_states_in_header =
        matches!(&plan, Plan::Matrix(plan) if matches!(plan.columns, Columns::Headed(..)));
    let alike = if matches!(plan, Plan::Edges(_)) { Alike::Joined } else { Alike::Apart };
    let mut of_states =
        Aliases::of(&view.frame, has_states_in_header, table.frame_columns(plan.state_columns()), alike);
    if !labels_have_aliases && of_states.is_none() {
        return Ok((table, plan));
    }
    let note = of_states.as_mut().and_then(|aliases| aliases.note.take());
    let (mut table, plan) = decide(of_states)?;
    table.notes.extend(note.map(Message::from));
    Ok((table, plan))
}

/// The columns that [`read_frame`] needs in full, if a frame that starts like this one lists edges.
/// For the others, the first [`HEAD_ROWS`](super::reader::HEAD_ROWS) rows are enough.
#[doc(hidden)]
pub fn edge_columns_of_frame(start: Frame, options: &ReadOptions) -> Option<Vec<usize>> {
    let Ok((table, Plan::Edges(plan))) = plan_frame(&View::of(start), options) else {
        return None;
    };
    let of_moves = [plan.from, plan.to]
        .into_iter()
        .chain(plan.weight)
        .chain(plan.count)
        .chain(plan.step)
        .chain(plan.time);
    let of_groups = plan.groups.iter().map(|&(column, _)| column).chain(table.scenario_column);
    Some(table.frame_columns(of_moves.chain(of_groups)))
}

fn read(table: Table, plan: Plan, options: &ReadOptions) -> Result<PendingChain> {
    match plan {
        Plan::Edges(plan) => edges::read(table, plan, options),
        Plan::Matrix(_) if options.undirected => Err(input_error!(
            "this is read as a matrix, and `undirected` is for lists of edges; leave it out, or use `layout edges`"
        )
        .within(&table.origin.name)),
        Plan::Matrix(plan) => matrix::read(table, plan, options),
    }
}
