//! Stepping long integers by a stencil of small weights, one limb at a time. It is exact.
//!
//! A vector is `sum of plane[j] * 2^(40 j)`, and a step is linear:
//!
//! ```text
//! A x = sum of (A plane[j]) * 2^(40 j).
//! ```
//!
//! So each plane is a board of machine words, which the usual stencil steps in SIMD lanes and in cache. A word has bits
//! to spare for several steps, and only then are the carries passed up. Slots outside the cones may overflow. No result
//! reads them, and a bound on the true numbers keeps them from adding planes.

use std::ops::Range;

use dashu_base::BitTest;
use dashu_int::UBig;

use super::by_strips::StripStepper;
use super::layout::Layout;
use super::weights::Weights;
use crate::budget::Budget;
use crate::kernel::digits::{join_digits, split_into_digits};
use crate::kernel::{Place, Scale, Stepper};
use crate::operator::{Grid, Rule};
use crate::problem::Run;
use crate::ring::{Big, Wrapping, simd};

const LIMB_BITS: u32 = 40;
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1;
/// One more bit is left for a carry.
const SPARE_BITS: f64 = (u64::BITS - LIMB_BITS - 1) as f64;
/// On a smaller board, starting on each plane would cost more than its sums.
const FEWEST_SLOTS: usize = 100;

pub(in crate::kernel) struct Planes {
    /// Each plane's buffers are lent to it in turn.
    stepper: StripStepper<Wrapping>,
    steps: u128,
    /// The lowest first. There are none while the caller has the vector.
    planes: Vec<Vec<u64>>,
    bits_a_step: f64,
    steps_since_carry: u64,
    /// Bounds the length of every number that matters.
    most_bits: f64,
    /// The vector as callers see it. While there are planes, it is filled in on request.
    integers: Vec<UBig>,
}

impl Layout {
    /// Whether long integers are best stepped in planes. Where the moves only advance, most cells hold zero.
    pub(crate) fn suits_planes(&self, grid: &Grid) -> bool {
        let turns_back =
            (0..grid.shape.axes).any(|axis| self.reach.down[axis] > 0 && self.reach.up[axis] > 0);
        matches!(grid.rule, Rule::Leaps) && turns_back && (FEWEST_SLOTS..1 << 31).contains(&self.slots)
    }
}

impl Planes {
    /// `None` if the weights are too large, or the planes would not fit.
    pub(in crate::kernel) fn new(
        run: &Run,
        grid: &Grid,
        layout: &Layout,
        budget: &Budget,
    ) -> Option<(Self, Scale)> {
        let (weights, scale) =
            layout.suits_planes(grid).then(|| Weights::new(Wrapping, run, grid, layout).ok())??;
        let moves: f64 = weights.passes.iter().map(|pass| pass.count as f64 * pass.weight as f64).sum();
        let heaviest_row = weights.kinds.as_ref().map_or(moves, |kinds| kinds.heaviest_row(moves));
        let bits_a_step = heaviest_row.max(2.0).log2();
        let stepper = StripStepper::new(Wrapping, run, grid, layout, weights);
        let planes = 2.0 + bits_a_step * run.function.horizon() as f64 / f64::from(LIMB_BITS);
        let bytes = planes * (stepper.store.len() * size_of::<u64>()) as f64;
        let integers = vec![UBig::ZERO; layout.slots];
        let planes = Self {
            stepper,
            steps: 0,
            planes: Vec::new(),
            bits_a_step,
            steps_since_carry: 0,
            most_bits: 0.0,
            integers,
        };
        (bits_a_step <= SPARE_BITS && budget.limits().fits(bytes)).then_some((planes, scale))
    }

    fn new_plane(&self) -> Vec<u64> {
        vec![0; self.stepper.store.len()]
    }

    /// Does the same with the stepper on every plane.
    fn on_each_plane(&mut self, work: impl Fn(&mut StripStepper<Wrapping>)) {
        for plane in &mut self.planes {
            self.stepper.steps = self.steps;
            std::mem::swap(&mut self.stepper.store, plane);
            work(&mut self.stepper);
            std::mem::swap(&mut self.stepper.store, plane);
        }
    }

    fn split(&mut self) {
        let bits = self.integers.iter().map(BitTest::bit_len).max().unwrap_or(0);
        self.planes = vec![self.new_plane(); bits / LIMB_BITS as usize + 1];
        let first = self.stepper.first_slot();
        for (slot, integer) in self.integers.iter().enumerate().filter(|(_, integer)| !integer.is_zero()) {
            let limbs = split_into_digits(integer, LIMB_BITS);
            self.planes.iter_mut().zip(limbs).for_each(|(plane, limb)| plane[first + slot] = limb);
        }
        self.on_each_plane(Stepper::refresh);
        self.most_bits = bits as f64;
        self.steps_since_carry = 0;
    }

    fn join(&mut self, slots: impl Iterator<Item = usize>) {
        let first = self.stepper.first_slot();
        for slot in slots.take_while(|_| !self.planes.is_empty()) {
            self.integers[slot] = join_digits(self.planes.iter().map(|plane| plane[first + slot]), LIMB_BITS);
        }
    }

    fn carry(&mut self) {
        let first = self.stepper.first_slot();
        let mut carries = Vec::new();
        for span in self.stepper.spans() {
            carries.clear();
            carries.resize(span.len(), 0);
            for index in 0.. {
                if index == self.planes.len() {
                    if carries.iter().all(|&carry| carry == 0)
                        || index as f64 * f64::from(LIMB_BITS) > self.most_bits + 1.0
                    {
                        break;
                    }
                    self.planes.push(self.new_plane());
                }
                let limbs = &mut self.planes[index][first..][span.clone()];
                simd::vectorize(
                    #[inline(always)]
                    || {
                        for (limb, carry) in limbs.iter_mut().zip(&mut carries) {
                            let sum = limb.wrapping_add(*carry);
                            *limb = sum & LIMB_MASK;
                            *carry = sum >> LIMB_BITS;
                        }
                    },
                );
            }
        }
        self.on_each_plane(Stepper::refresh);
        self.steps_since_carry = 0;
    }
}

impl Stepper<Big> for Planes {
    fn advance(&mut self, mut steps: u64, budget: &Budget) {
        if self.planes.is_empty() {
            self.split();
        }
        let steps_a_carry = (SPARE_BITS / self.bits_a_step) as u64;
        while steps > 0 {
            let now = steps.min(steps_a_carry - self.steps_since_carry);
            self.on_each_plane(|stepper| stepper.advance(now, budget));
            self.steps = self.stepper.steps;
            self.most_bits += now as f64 * self.bits_a_step;
            self.steps_since_carry += now;
            steps -= now;
            if self.steps_since_carry == steps_a_carry {
                self.carry();
            }
        }
    }

    fn vector(&mut self) -> &mut [UBig] {
        self.join(0..self.integers.len());
        self.planes.clear();
        &mut self.integers
    }

    fn entries(&mut self, slots: &mut dyn Iterator<Item = usize>) -> &[UBig] {
        self.join(slots);
        &self.integers
    }

    fn is_zero(&mut self, zero: &UBig) -> bool {
        if self.planes.is_empty() {
            return self.integers.iter().all(|integer| integer == zero);
        }
        let first = self.stepper.first_slot();
        let is_zero = |span: Range<usize>| {
            self.planes.iter().all(|plane| plane[first..][span.clone()].iter().all(|&limb| limb == 0))
        };
        self.spans().into_iter().all(is_zero)
    }

    fn spans(&self) -> Vec<Range<usize>> {
        self.stepper.spans()
    }

    fn place(&self, state: usize) -> Place {
        self.stepper.place(state)
    }

    fn fill(&mut self, value: &UBig) {
        self.planes.clear();
        self.stepper.fill(&1);
        for (integer, &is_live) in self.integers.iter_mut().zip(self.stepper.vector().iter()) {
            *integer = value * is_live;
        }
    }

    fn step_error(&self) -> f64 {
        0.0
    }

    fn work(&self) -> usize {
        self.stepper.work()
    }
}
