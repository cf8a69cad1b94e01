//! The weight of some walks as a fraction or a residue, in about k operations.
//!
//! The images of each axis add up to a step function of where the free walk ends. So the result is a sum over boxes, each
//! with a rational factor. On one axis the [`power`] of a polynomial gives them all in one pass. On any number, each point
//! is a sum over the [`counts`] of the moves.

mod counts;
mod factorials;
mod power;

use std::collections::BTreeMap;

pub(super) use counts::Counts;
use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
pub(super) use factorials::Factorials;
use power::Polynomial;
pub(super) use power::inverses;

use super::walls::{Image, Mirrors, Walls, choices, step_function};
use super::{Ending, NO_REFLECTION, Span, Walks};
use crate::budget::Budget;
use crate::number::{Float128, Modulus, NumberSystem, Ratio, Scalar, gcd, lcm};
use crate::ring::{Attempt, Big, Exact, Failure};

const MOST_STEPS: u128 = 1 << 40;
const MOST_BOXES: f64 = 2e6;
/// With a drift each image has a long factor, and all of them may have so many bits together.
const MOST_FACTOR_BITS: f64 = 2e7;
const TOO_MUCH: Failure = Failure::Declined("exact numbers take an operation for each step, or more");

/// A span of the free walk's ends, and what each counts for.
type Piece = (Span, Ratio);

/// The walks, on the axes that tell them apart.
struct Reduced {
    steps: u64,
    coordinates: Vec<Vec<i128>>,
    weights: Vec<UBig>,
    pieces: Vec<Vec<Piece>>,
    modulus: Option<Modulus>,
}

/// A polynomial, and for each piece the cuts in its power's coefficients before it and after it.
struct Line {
    polynomial: Polynomial,
    cuts: Vec<[u64; 2]>,
}

enum Way {
    Power(Line),
    Counts(Counts),
}

fn pieces_between(mirrors: &Mirrors, target: Span, support: Span, steps: u128) -> Attempt<Vec<Piece>> {
    let most_order = mirrors.width().map_or(1, |width| steps / width as u128 + 2);
    let bias_bits =
        Float128::from_big(&(mirrors.bias.numerator().unsigned_abs() * mirrors.bias.denominator())).log2();
    let farthest =
        mirrors.width().map_or(mirrors.inside.first.abs().min(mirrors.inside.last) as f64, |_| steps as f64);
    if most_order as f64 > MOST_BOXES || most_order as f64 * farthest * bias_bits > MOST_FACTOR_BITS {
        return Err(TOO_MUCH);
    }
    let piece = |Image { shift, order }| {
        let span = Some(target.from(shift).meet(support)).filter(|span| !span.is_empty())?;
        let base = if shift < 0 { Ratio::ONE / &mirrors.bias } else { mirrors.bias.clone() };
        let size = if base.is_one() { base } else { base.pow((shift / 2).unsigned_abs() as _) };
        Some((span, if order % 2 == 1 { -size } else { size }))
    };
    Ok(step_function(mirrors.images(most_order).filter_map(piece)))
}

impl Reduced {
    fn new(walks: Walks, numbers: NumberSystem) -> Attempt<Self> {
        if walks.steps > MOST_STEPS {
            return Err(TOO_MUCH);
        } else if matches!(walks.ending, Ending::Beyond { .. }) {
            return Err(Failure::Declined("only one of two walls is the target"));
        }
        let lattice = walks.lattice;
        let mut axes = Vec::new();
        let mut pieces = Vec::new();
        for axis in 0..lattice.axes {
            let support = lattice.reach(axis).times(walks.steps);
            let target = walks.target()[axis];
            let own = match walks.walls(axis) {
                Walls::None => Vec::from_iter(
                    Some((target.meet(support), Ratio::ONE)).filter(|(span, _)| !span.is_empty()),
                ),
                Walls::Mirrors(mirrors) => pieces_between(&mirrors, target, support, walks.steps)?,
                Walls::Fences(_) => return Err(NO_REFLECTION),
            };
            if own != [(support, Ratio::ONE)] {
                axes.push(axis);
                pieces.push(own);
            }
        }
        let mut merged: BTreeMap<Vec<i128>, UBig> = BTreeMap::new();
        for (step, weight) in &lattice.moves {
            *merged.entry(axes.iter().map(|&axis| step[axis].into()).collect()).or_default() += weight;
        }
        Ok(Self {
            steps: walks.steps as u64,
            coordinates: (0..axes.len())
                .map(|axis| merged.keys().map(|parts| parts[axis]).collect())
                .collect(),
            weights: merged.into_values().collect(),
            pieces,
            modulus: if let NumberSystem::Mod(modulus) = numbers { Some(modulus) } else { None },
        })
    }

    /// From the end of the polynomial that is nearer to the cuts, if there is one axis.
    fn line(&self) -> Option<Line> {
        let [parts] = &self.coordinates[..] else { return None };
        let stride =
            i128::from(parts.iter().fold(0, |stride, &part| gcd(stride, (part - parts[0]) as u64)).max(1));
        let powers = parts.iter().map(|part| ((part - parts[0]) / stride) as u64);
        let polynomial = Polynomial(powers.zip(self.weights.iter().cloned()).collect());
        let end = polynomial.degree().checked_mul(self.steps)?.checked_add(1)?;
        let cuts = |(span, _): &Piece| {
            let span = span.from(parts[0] * i128::from(self.steps)).over(stride);
            [span.first as u64, (span.last + 1) as u64]
        };
        let rising = Line { cuts: self.pieces[0].iter().map(cuts).collect(), polynomial };
        let cuts = rising.cuts.iter().map(|&[before, after]| [end - after, end - before]).collect();
        let falling = Line { polynomial: rising.polynomial.reversed(), cuts };
        [rising, falling].into_iter().min_by_key(|line| line.inner_cuts(self.steps).last().copied())
    }

    /// The quickest way, with its seconds once for all the walks of a question and then for these.
    fn way(&self) -> Attempt<(Way, [f64; 2])> {
        const CALL_NS: f64 = 10_000.0;
        const PIECE_NS: f64 = 1000.0;
        const RESIDUE_NS: f64 = 6.0;
        const WORD_NS: f64 = 1.5;
        const TRANSFORM_NS: f64 = 2000.0;
        const MULTINOMIAL_NS: f64 = 60.0;
        /// An integer multinomial, for each step and for each word.
        const MULTINOMIAL_STEP_NS: f64 = 10.0;
        const MULTINOMIAL_WORD_NS: f64 = 2000.0;
        let steps = self.steps as f64;
        let moves = self.weights.len() as f64;
        let words = 1.0 + steps * Float128::from_big(&self.weights.iter().sum()).log2() / 64.0;
        let boxes: f64 = self.pieces.iter().map(|pieces| pieces.len() as f64).product();
        let by_power = self.line().map(|line| {
            let terms = line.inner_cuts(self.steps).last().copied().unwrap_or(0);
            let term_ns = match self.modulus {
                Some(modulus) if line.polynomial.can_divide(terms, modulus) => RESIDUE_NS * (moves + 3.0),
                Some(_) => TRANSFORM_NS,
                None => (moves + 3.0) * (WORD_NS * words + 30.0),
            };
            (Way::Power(line), [0.0, terms as f64 * term_ns])
        });
        let by_counts = Counts::new(&self.coordinates, self.weights.len()).map(|counts| {
            let points: f64 = self
                .pieces
                .iter()
                .map(|pieces| pieces.iter().map(|(span, _)| span.len() as f64).sum::<f64>())
                .product();
            let term_ns = match self.modulus {
                Some(_) => MULTINOMIAL_NS * moves,
                None => MULTINOMIAL_NS * moves + MULTINOMIAL_STEP_NS * steps + MULTINOMIAL_WORD_NS * words,
            };
            let terms = points * (steps + 1.0).powi(counts.free.len() as i32);
            (Way::Counts(counts), [RESIDUE_NS * steps, terms * term_ns])
        });
        let ways = by_power.into_iter().chain(by_counts).filter(|_| boxes <= MOST_BOXES);
        let (way, [once, each]) = ways.min_by(|(_, a), (_, b)| a[1].total_cmp(&b[1])).ok_or(TOO_MUCH)?;
        Ok((way, [once * 1e-9, (CALL_NS + PIECE_NS * boxes + each) * 1e-9]))
    }

    /// The sum of the weights to the power k.
    fn all_walks(&self) -> IBig {
        let total: UBig = self.weights.iter().sum();
        match self.modulus {
            Some(modulus) => modulus.pow(total % modulus.get(), self.steps).into(),
            None => total.pow(self.steps as usize).into(),
        }
    }

    /// For each box, its factor and the weight of the free walks that end in it.
    fn boxes(&self, factorials: &mut Factorials, budget: &Budget) -> Attempt<Vec<(Ratio, IBig)>> {
        if self.pieces.is_empty() {
            return Ok(vec![(Ratio::ONE, self.all_walks())]);
        }
        let counts = match self.way()?.0 {
            Way::Counts(counts) => counts,
            Way::Power(line) => {
                let cuts = line.inner_cuts(self.steps);
                let mut sums = match self.modulus {
                    Some(modulus) => line.polynomial.residue_sums(self.steps, &cuts, modulus, budget)?,
                    None => line.polynomial.integer_sums(self.steps, &cuts, budget)?,
                };
                sums.push(self.all_walks());
                let before = |cut: u64| &sums[cuts.partition_point(|&other| other < cut)];
                let weights = line.cuts.iter().map(|&[first, end]| before(end) - before(first));
                return Ok(self.pieces[0].iter().map(|(_, factor)| factor.clone()).zip(weights).collect());
            }
        };
        factorials.reserve(self.steps, budget)?;
        let of_box = |pieces: Vec<&Piece>| {
            let volume: i128 = pieces.iter().map(|(span, _)| span.len()).product();
            let point = |mut rest: i128| {
                let coordinate = |(span, _): &&Piece| {
                    let offset = rest % span.len();
                    rest /= span.len();
                    span.first + offset
                };
                pieces.iter().map(coordinate).collect()
            };
            let weight =
                counts.weight(&self.weights, self.steps, (0..volume).map(point), factorials, budget)?;
            Ok((pieces.iter().fold(Ratio::ONE, |product, (_, factor)| product * factor), weight.into()))
        };
        choices(&self.pieces).map(of_box).collect()
    }
}

impl Line {
    /// In ascending order, without the one after every coefficient.
    fn inner_cuts(&self, steps: u64) -> Vec<u64> {
        let mut cuts = Vec::from_iter(
            self.cuts.concat().into_iter().filter(|&cut| cut <= self.polynomial.degree() * steps),
        );
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    }
}

pub(super) fn seconds(walks: Walks, numbers: NumberSystem) -> Attempt<[f64; 2]> {
    /// Raising the weights to the power k, and then reducing and printing an integer.
    const WORD_SECONDS: f64 = 3e-6;
    let reduced = Reduced::new(walks, numbers)?;
    let (_, [once, each]) = reduced.way()?;
    let bits = if reduced.modulus.is_some() {
        0.0
    } else {
        Float128::from_big(&reduced.weights.iter().sum()).log2()
    };
    Ok([once, each + WORD_SECONDS * bits * walks.steps as f64 / 64.0])
}

pub(super) fn weight(
    walks: Walks,
    numbers: NumberSystem,
    factorials: &mut Factorials,
    budget: &Budget,
) -> Attempt<Scalar> {
    let reduced = Reduced::new(walks, numbers)?;
    let boxes = reduced.boxes(factorials, budget)?;
    // The walks that stay inside have a whole weight, whatever the factors of the images.
    let common = boxes.iter().fold(UBig::ONE, |common, (factor, _)| lcm(common, factor.denominator()));
    let scaled =
        |(factor, weight): (Ratio, IBig)| &common / factor.denominator() * factor.numerator() * weight;
    let mut scaled: IBig = boxes.into_iter().map(scaled).sum();
    if matches!(walks.ending, Ending::Outside) {
        scaled = reduced.all_walks() * &common - scaled;
    }
    let divisor = &walks.lattice.divisor;
    let Some(modulus) = reduced.modulus else {
        return Ok(Big.export(
            (scaled / common).unsigned_abs(),
            &divisor.pow(reduced.steps as usize),
            divisor,
        ));
    };
    let inverse =
        modulus.inverse(common % modulus.get()).ok_or(Failure::Declined("a move's weight has no inverse"))?;
    let per_step = modulus.of_ratio(&Ratio::from_parts(IBig::ONE, divisor.clone()))?;
    let value =
        modulus.mul(modulus.mul(modulus.of_integer(&scaled), inverse), modulus.pow(per_step, reduced.steps));
    Ok(Scalar::Residue { value, modulus })
}
