//! Tables of exact, non-negative values that matrices and vectors refer to by number.

use rustc_hash::FxHashMap;

use crate::number::{Long, Number, ROUNDING, Ratio, Repr, power_of_ten};

/// Large models have few distinct values. Past this many, looking for repeats costs more than it saves.
const MOST_INTERNED: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Entry {
    Decimal {
        digits: u64,
        exponent: i16,
    },
    /// A decimal over one of `totals`: an entry of a row that was scaled, divided only on demand.
    Share {
        digits: u64,
        exponent: i16,
        total: u32,
    },
    Ratio(u32),
}

/// An exact sum of values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Total {
    Decimal { digits: u128, exponent: i16 },
    Ratio(Ratio),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Values {
    entries: Vec<Entry>,
    totals: Vec<Total>,
    ratios: Vec<Ratio>,
    known_entries: FxHashMap<Entry, u32>,
    known_totals: FxHashMap<Total, u32>,
    known_ratios: FxHashMap<Ratio, u32>,
}

fn intern<T: Clone + Eq + std::hash::Hash>(list: &mut Vec<T>, known: &mut FxHashMap<T, u32>, item: T) -> u32 {
    // A short list is searched directly, which spares tiny questions a hash table.
    const SEARCHED: usize = 8;
    if list.len() < 4 * MOST_INTERNED {
        let early = list.iter().take(SEARCHED).position(|known| *known == item);
        if let Some(id) = early.map(|id| id as u32).or_else(|| known.get(&item).copied()) {
            return id;
        }
    }
    if (SEARCHED..MOST_INTERNED).contains(&list.len()) {
        known.insert(item.clone(), list.len() as u32);
    }
    list.push(item);
    list.len() as u32 - 1
}

const TENS: [u128; 39] = {
    let mut tens = [1; 39];
    let mut power = 1;
    while power < tens.len() {
        tens[power] = tens[power - 1] * 10;
        power += 1;
    }
    tens
};

/// `digits * 10^exponent` with three roundings, where the power of ten is at hand.
fn decimal_to_f64(digits: f64, exponent: i16) -> Option<f64> {
    static AS_DOUBLES: std::sync::LazyLock<[f64; 39]> =
        std::sync::LazyLock::new(|| TENS.map(|ten| ten as f64));
    let scale = AS_DOUBLES.get(usize::from(exponent.unsigned_abs()))?;
    Some(if exponent < 0 { digits / scale } else { digits * scale })
}

impl Total {
    pub(crate) fn ratio(&self) -> Ratio {
        match self {
            Self::Decimal { digits, exponent } => Ratio::from(*digits) * power_of_ten((*exponent).into()),
            Self::Ratio(ratio) => ratio.clone(),
        }
    }

    pub(crate) fn is_one(&self) -> bool {
        match self {
            Self::Decimal { digits, exponent } => TENS.get((-exponent) as usize) == Some(digits),
            Self::Ratio(ratio) => ratio.is_one(),
        }
    }

    /// The value with at most three roundings, if a double can hold it.
    pub(crate) fn to_f64(&self) -> f64 {
        let quick = match *self {
            Self::Decimal { digits, exponent } => decimal_to_f64(digits as f64, exponent),
            Self::Ratio(_) => None,
        };
        quick.unwrap_or_else(|| Long::from_ratio(&self.ratio()).to_f64())
    }
}

impl Values {
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    fn push(&mut self, entry: Entry) -> u32 {
        intern(&mut self.entries, &mut self.known_entries, entry)
    }

    /// Stores the magnitude of a number.
    pub(crate) fn add_number(&mut self, number: &Number) -> u32 {
        match &number.0 {
            &Repr::Decimal { digits, exponent, .. } => self.push(Entry::Decimal { digits, exponent }),
            Repr::Ratio(ratio) => self.add_ratio(dashu_base::Abs::abs(Ratio::clone(ratio))),
        }
    }

    pub(crate) fn add_ratio(&mut self, ratio: Ratio) -> u32 {
        let index = intern(&mut self.ratios, &mut self.known_ratios, ratio);
        self.push(Entry::Ratio(index))
    }

    /// Stores a value of another table.
    pub(crate) fn add_from(&mut self, other: &Self, id: u32) -> u32 {
        match other.entries[id as usize] {
            Entry::Share { digits, exponent, total } => {
                let total = self.add_total(&other.totals[total as usize]);
                self.push(Entry::Share { digits, exponent, total })
            }
            Entry::Ratio(index) => self.add_ratio(other.ratios[index as usize].clone()),
            decimal => self.push(decimal),
        }
    }

    pub(crate) fn add_total(&mut self, total: &Total) -> u32 {
        intern(&mut self.totals, &mut self.known_totals, total.clone())
    }

    /// Stores a value of another table, divided by a total of this one.
    pub(crate) fn add_share(&mut self, other: &Self, id: u32, total: u32) -> u32 {
        match other.entries[id as usize] {
            Entry::Decimal { digits, exponent } => self.push(Entry::Share { digits, exponent, total }),
            _ => self.add_ratio(other.ratio(id) / self.totals[total as usize].ratio()),
        }
    }

    pub(crate) fn ratio(&self, id: u32) -> Ratio {
        let decimal = |digits: u64, exponent: i16| Ratio::from(digits) * power_of_ten(exponent.into());
        match self.entries[id as usize] {
            Entry::Decimal { digits, exponent } => decimal(digits, exponent),
            Entry::Share { digits, exponent, total } => {
                decimal(digits, exponent) / self.totals[total as usize].ratio()
            }
            Entry::Ratio(index) => self.ratios[index as usize].clone(),
        }
    }

    pub(crate) fn ratios(&self) -> Vec<Ratio> {
        (0..self.len() as u32).map(|id| self.ratio(id)).collect()
    }

    pub(crate) fn number(&self, id: u32) -> Number {
        match self.entries[id as usize] {
            Entry::Decimal { digits, exponent } => {
                Number(Repr::Decimal { negative: false, digits, exponent })
            }
            _ => Number::from_ratio(self.ratio(id)),
        }
    }

    /// The exact sum of the listed values.
    pub(crate) fn total(&self, ids: &[u32]) -> Total {
        let decimal = ids.iter().try_fold((0u128, 0i16), |(sum, least), &id| {
            let Entry::Decimal { digits, exponent } = self.entries[id as usize] else { return None };
            let scale = *TENS.get(usize::from(exponent.abs_diff(least)))?;
            if exponent < least {
                Some((sum.checked_mul(scale)?.checked_add(digits.into())?, exponent))
            } else {
                Some((sum.checked_add(scale.checked_mul(digits.into())?)?, least))
            }
        });
        if let Some((digits, exponent)) = decimal {
            return Total::Decimal { digits, exponent };
        }
        let runs = ids.chunk_by(|a, b| a == b);
        Total::Ratio(runs.fold(Ratio::ZERO, |sum, run| sum + self.ratio(run[0]) * Ratio::from(run.len())))
    }

    /// Every value to the precision of a double or better, and the relative error of the worst.
    pub(crate) fn approximate(&self) -> (impl Iterator<Item = Long> + '_, f64) {
        let hurry = self.len() > MOST_INTERNED;
        let quick = move |id: usize| match self.entries[id] {
            _ if !hurry => None,
            Entry::Decimal { digits, exponent } => decimal_to_f64(digits as f64, exponent),
            Entry::Share { digits, exponent, total } => {
                Some(decimal_to_f64(digits as f64, exponent)? / self.totals[total as usize].to_f64())
            }
            Entry::Ratio(_) => None,
        };
        let each = move |id: usize| match quick(id).filter(|value| (1e-250..1e250).contains(value)) {
            Some(value) => Long::from_f64(value),
            None => Long::from_ratio(&self.ratio(id as u32)),
        };
        ((0..self.len()).map(each), if hurry { 7.0 * ROUNDING } else { Long::ROUNDING })
    }
}
