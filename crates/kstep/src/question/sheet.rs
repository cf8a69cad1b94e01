//! Results for every start, step and key, zeros included.

use std::ops::{Index, IndexMut};

use crate::answer::Line;
use crate::budget::Budget;
use crate::method::BYTES_A_ROW;
use crate::number::{Scalar, System};
use crate::{Result, Value};

#[derive(Clone)]
pub(super) struct Sheet {
    /// The numbers of starts, steps and keys.
    pub shape: [usize; 3],
    pub values: Vec<Scalar>,
}

impl Sheet {
    pub(super) fn zeros(shape: [usize; 3], system: System, budget: &Budget) -> Result<Self> {
        let rows = shape.iter().map(|&length| length as f64).product::<f64>();
        if rows > 1.0 {
            budget.limits().reserve(
                rows * BYTES_A_ROW,
                &format!("a table of {rows:.3e} rows"),
                "ask for fewer steps or starts",
            )?;
        }
        Ok(Self { shape, values: vec![system.zero(); rows as usize] })
    }

    pub(super) fn add(&mut self, at: [usize; 3], value: &Scalar) {
        self[at] = self[at].plus(value);
    }

    /// Every position, in the order of the rows.
    pub(super) fn places(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let [_, steps, keys] = self.shape;
        (0..self.values.len()).map(move |at| [at / keys / steps, at / keys % steps, at % keys])
    }

    pub(super) fn into_lines(self) -> Vec<Line> {
        let line = |([start, step, key], value): ([usize; 3], Scalar)| Line {
            start: start as u32,
            step: step as u32,
            key: key as u32,
            value: Value(value),
        };
        self.places().zip(self.values).map(line).collect()
    }
}

impl Index<[usize; 3]> for Sheet {
    type Output = Scalar;

    fn index(&self, [start, step, key]: [usize; 3]) -> &Scalar {
        &self.values[(start * self.shape[1] + step) * self.shape[2] + key]
    }
}

impl IndexMut<[usize; 3]> for Sheet {
    fn index_mut(&mut self, [start, step, key]: [usize; 3]) -> &mut Scalar {
        &mut self.values[(start * self.shape[1] + step) * self.shape[2] + key]
    }
}
