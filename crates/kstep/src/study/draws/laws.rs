//! The distributions that are drawn from. Each has a stream of its own, so no draw depends on what else is drawn.

use rand_distr::{Beta, Distribution, Gamma, LogNormal, Normal, Triangular, Uniform};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use crate::model::definition::Family;

/// So many draws go through a tape together, and come from one seeding of a stream.
pub(super) const LANES: usize = 64;
pub(super) type Lanes = [f64; LANES];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Law {
    stream: u64,
    sampler: Sampler,
}

#[derive(Clone, Debug, PartialEq)]
enum Sampler {
    Fixed(f64),
    Beta(Beta<f64>),
    Gamma(Gamma<f64>),
    Normal(Normal<f64>),
    Lognormal(LogNormal<f64>),
    Uniform(Uniform<f64>),
    Triangle(Triangular<f64>),
}

/// A stream's number, by the FNV-1a hash, which no version or platform changes.
pub(super) fn stream(name: &str) -> u64 {
    name.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// The finaliser of SplitMix64, under which numbers that are near become unrelated.
fn mixed(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

impl Law {
    /// From the family's own arguments, or else what is wrong with those.
    pub(super) fn new(stream: u64, family: Family, arguments: &[f64]) -> Result<Self, &'static str> {
        if !arguments.iter().all(|argument| argument.is_finite()) {
            return Err("numbers within the range of a double");
        }
        let sampler = match (family, arguments) {
            (Family::Beta, &[a, b]) => Beta::new(a, b).map(Sampler::Beta).or(Err("a and b above 0")),
            (Family::Gamma, &[shape, rate]) if rate > 0.0 => {
                Gamma::new(shape, 1.0 / rate).map(Sampler::Gamma).or(Err("a shape above 0"))
            }
            (Family::Gamma, _) => Err("a rate above 0"),
            (Family::Normal | Family::Lognormal, &[_, sd]) if sd < 0.0 => Err("a spread of 0 or more"),
            (Family::Normal, &[mean, sd]) => Normal::new(mean, sd).map(Sampler::Normal).or(Err("a spread")),
            (Family::Lognormal, &[mean, sd]) => {
                LogNormal::new(mean, sd).map(Sampler::Lognormal).or(Err("a spread"))
            }
            (Family::Uniform, &[a, b]) => {
                Uniform::new_inclusive(a, b).map(Sampler::Uniform).or(Err("a up to b"))
            }
            (Family::Triangle, &[a, mode, b]) => {
                Triangular::new(a, b, mode).map(Sampler::Triangle).or(Err("a mode from a to b"))
            }
            _ => Err("other arguments"),
        };
        sampler.map(|sampler| Self { stream, sampler })
    }

    /// The member of a family that has this mean and standard deviation. A uniform or a triangle is symmetric.
    pub(super) fn with_moments(
        stream: u64,
        family: Family,
        mean: f64,
        sd: f64,
    ) -> Result<Self, &'static str> {
        let variance = sd * sd;
        let arguments = match family {
            _ if sd < 0.0 => return Err("an sd of 0 or more"),
            _ if sd == 0.0 && mean.is_finite() => return Ok(Self { stream, sampler: Sampler::Fixed(mean) }),
            Family::Beta if variance >= mean * (1.0 - mean) => {
                return Err("a value from 0 to 1, and an sd below sqrt(value * (1 - value))");
            }
            Family::Beta => {
                [mean, 1.0 - mean].map(|share| share * (mean * (1.0 - mean) / variance - 1.0)).to_vec()
            }
            Family::Gamma | Family::Lognormal if mean <= 0.0 => return Err("a value above 0"),
            Family::Gamma => vec![(mean / sd).powi(2), mean / sd / sd],
            Family::Lognormal => {
                let of_logarithm = (sd / mean).powi(2).ln_1p();
                vec![mean.ln() - of_logarithm / 2.0, of_logarithm.sqrt()]
            }
            Family::Normal => vec![mean, sd],
            Family::Uniform => vec![mean - sd * 3f64.sqrt(), mean + sd * 3f64.sqrt()],
            Family::Triangle => vec![mean - sd * 6f64.sqrt(), mean, mean + sd * 6f64.sqrt()],
        };
        Self::new(stream, family, &arguments)
    }

    pub(super) fn stream(&self) -> u64 {
        self.stream
    }

    /// The first draws of one block, which are the same however many are wanted.
    pub(super) fn fill(&self, seed: u64, block: usize, draws: &mut [f64]) {
        let mut random =
            Xoshiro256PlusPlus::seed_from_u64(mixed(mixed(mixed(seed) ^ self.stream) ^ block as u64));
        fn fill(draws: &mut [f64], law: &impl Distribution<f64>, random: &mut Xoshiro256PlusPlus) {
            draws.fill_with(|| law.sample(random));
        }
        match &self.sampler {
            &Sampler::Fixed(value) => draws.fill(value),
            Sampler::Beta(law) => fill(draws, law, &mut random),
            // A draw that underflows must not take a move out of the chain.
            Sampler::Gamma(law) => draws.fill_with(|| law.sample(&mut random).max(f64::MIN_POSITIVE)),
            Sampler::Normal(law) => fill(draws, law, &mut random),
            Sampler::Lognormal(law) => fill(draws, law, &mut random),
            Sampler::Uniform(law) => fill(draws, law, &mut random),
            Sampler::Triangle(law) => fill(draws, law, &mut random),
        }
    }
}
