//! Cells, sets of them, and exact numbers.

use dashu_ratio::RBig;
use kstep::Number;

pub(crate) type Q = RBig;
pub(crate) type Cell = Vec<i64>;
/// The first and last coordinate on each axis.
pub(crate) type Ranges = Vec<(i64, i64)>;

/// Reads `2/3`, `0.25` or `-1.5e-20` exactly.
pub(crate) fn q(text: &str) -> Q {
    if text.contains('/') {
        return text.parse().unwrap();
    }
    let (digits, power) = text.split_once('e').unwrap_or((text, "0"));
    let power =
        power.parse::<isize>().unwrap() - digits.split_once('.').map_or(0, |(_, rest)| rest.len() as isize);
    let scale = Q::from(dashu_int::UBig::from(10u8).pow(power.unsigned_abs()));
    let digits: Q = digits.replace('.', "").parse().unwrap();
    if power < 0 { digits / scale } else { digits * scale }
}

pub(crate) fn number(ratio: &Q) -> Number {
    ratio.to_string().parse().unwrap()
}

pub(crate) fn joined<T: ToString>(parts: impl IntoIterator<Item = T>, separator: &str) -> String {
    Vec::from_iter(parts.into_iter().map(|part| part.to_string())).join(separator)
}

pub(crate) fn spell(cell: &[i64]) -> String {
    joined(cell, ",")
}

/// Every cell with one of the listed coordinates on each axis, in row-major order.
pub(crate) fn product(axes: &[Vec<i64>]) -> Vec<Cell> {
    axes.iter().fold(vec![Vec::new()], |cells, axis| {
        cells.iter().flat_map(|cell| axis.iter().map(move |&at| [&cell[..], &[at]].concat())).collect()
    })
}

/// One item of a set.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    All,
    Cells(Ranges),
    /// A chain's state or a map's letter, with the cells that it stands for.
    Name(String, Vec<Cell>),
}

fn single(cell: &[i64]) -> Ranges {
    cell.iter().map(|&at| (at, at)).collect()
}

impl Item {
    pub(crate) fn cell(cell: &[i64]) -> Self {
        Self::Cells(single(cell))
    }

    pub(crate) fn state(state: usize) -> Self {
        Self::Name(format!("s{state}"), vec![vec![state as i64]])
    }

    /// `all` has none.
    pub(crate) fn boxes(&self) -> Vec<Ranges> {
        match self {
            Self::All => Vec::new(),
            Self::Cells(ranges) => vec![ranges.clone()],
            Self::Name(_, cells) => cells.iter().map(|cell| single(cell)).collect(),
        }
    }

    pub(crate) fn cells(&self) -> Vec<Cell> {
        let listed = |ranges: Ranges| {
            product(&Vec::from_iter(ranges.iter().map(|&(first, last)| (first..=last).collect())))
        };
        self.boxes().into_iter().flat_map(listed).collect()
    }

    pub(crate) fn meets(&self, other: &Self) -> bool {
        let overlap = |a: &Ranges, b: &Ranges| a.iter().zip(b).all(|(a, b)| a.0 <= b.1 && b.0 <= a.1);
        let others = other.boxes();
        self.boxes().iter().any(|a| others.iter().any(|b| overlap(a, b)))
    }
}

pub(crate) fn holds(set: &[Item], cell: &[i64]) -> bool {
    set.iter().any(|item| match item {
        Item::All => true,
        Item::Cells(ranges) => ranges.iter().zip(cell).all(|((first, last), at)| first <= at && at <= last),
        Item::Name(_, cells) => cells.iter().any(|member| member == cell),
    })
}

pub(crate) fn spell_set(set: &[Item]) -> String {
    let range = |(first, last): &(i64, i64)| {
        if first == last { first.to_string() } else { format!("{first}..{last}") }
    };
    let item = |item: &Item| match item {
        Item::All => "all".into(),
        Item::Cells(ranges) => joined(ranges.iter().map(range), ","),
        Item::Name(name, _) => name.clone(),
    };
    if set.is_empty() { "none".into() } else { joined(set.iter().map(item), ";") }
}
