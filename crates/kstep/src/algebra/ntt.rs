//! Products of polynomials under any modulus m, in O(n log n). They are exact.
//!
//! A number-theoretic transform is the fast Fourier transform modulo a prime that has the roots of unity
//! (Pollard, 1971), and it turns a product of polynomials into a product entry by entry. The modulus m need
//! have no such roots, so the product is found over the integers. A coefficient of it is a sum of at most n
//! products of residues, below `n m^2`. It is therefore fixed by its residues under up to three primes whose
//! product is larger, and is put together from them as Garner (1959) does.
//!
//! The butterflies reduce lazily, and multiply by Shoup's method (Harvey, 2014).

use super::primes::is_prime;
use crate::number::Modulus;

/// Below this many terms in the shorter factor, the schoolbook product is faster.
const SCHOOLBOOK: usize = 96;

/// Each prime is just under 2^62, so that four times it fits a word. So it is above 2^61.
const BITS_A_PRIME: u32 = 61;

/// A root of unity, with Shoup's quotient `root * 2^64 / p`.
#[derive(Clone, Copy)]
struct Twiddle {
    root: u64,
    quotient: u64,
}

/// The transform under a prime p that has roots of unity of every order up to 2^32.
struct Transform {
    prime: Modulus,
    /// In bit-reversed order, so that the i-th group of butterflies has the i-th at every stage.
    twiddles: Vec<Twiddle>,
    inverse_twiddles: Vec<Twiddle>,
}

pub(crate) struct Multiplier {
    modulus: Modulus,
    transforms: Vec<Transform>,
}

/// The twiddles for transforms up to a size. A non-square's order has all the twos of `p - 1`.
fn twiddles(prime: Modulus, non_square: u64, size: usize) -> Vec<Twiddle> {
    let p = prime.get();
    let mut roots = vec![1];
    while roots.len() < size / 2 {
        let known = roots.len();
        let primitive = prime.pow(non_square, (p - 1) / (4 * known as u64));
        roots.extend_from_within(..);
        for root in &mut roots[known..] {
            *root = prime.mul(*root, primitive);
        }
    }
    let twiddle = |root: u64| Twiddle { root, quotient: ((u128::from(root) << 64) / u128::from(p)) as u64 };
    roots.into_iter().map(twiddle).collect()
}

impl Transform {
    fn new(prime: Modulus, size: usize) -> Self {
        let p = prime.get();
        // Euler's criterion.
        let non_square = (2..).find(|&x| prime.pow(x, p / 2) != 1).unwrap_or(0);
        Self {
            prime,
            twiddles: twiddles(prime, non_square, size),
            inverse_twiddles: twiddles(prime, prime.pow(non_square, p - 2), size),
        }
    }

    /// `x * root`, in `[0, 2p)`.
    #[inline(always)]
    fn times(&self, x: u64, Twiddle { root, quotient }: Twiddle) -> u64 {
        let estimate = ((u128::from(x) * u128::from(quotient)) >> 64) as u64;
        x.wrapping_mul(root).wrapping_sub(estimate.wrapping_mul(self.prime.get()))
    }

    /// The transform, in bit-reversed order. A butterfly is `(a, b) -> (a + w b, a - w b)`, and values
    /// stay below 4p until the end.
    fn forward(&self, terms: &[u64], size: usize) -> Vec<u64> {
        let twice = 2 * self.prime.get();
        let mut values = terms.to_vec();
        values.resize(size, 0);
        for half in (0..size.ilog2()).rev().map(|stage| 1 << stage) {
            for (group, &twiddle) in values.chunks_exact_mut(2 * half).zip(&self.twiddles) {
                let (low, high) = group.split_at_mut(half);
                for (a, b) in low.iter_mut().zip(high) {
                    let x = (*a).min(a.wrapping_sub(twice));
                    let y = self.times(*b, twiddle);
                    *a = x + y;
                    *b = x + twice - y;
                }
            }
        }
        for value in &mut values {
            *value = self.prime.trim((*value).min(value.wrapping_sub(twice)));
        }
        values
    }

    /// Undoes [`Transform::forward`]. A butterfly is `(a, b) -> (a + b, (a - b) / w)`, and values stay
    /// below 2p until the end.
    fn inverse(&self, values: &mut [u64]) {
        let p = self.prime.get();
        let size = values.len();
        for half in (0..size.ilog2()).map(|stage| 1 << stage) {
            for (group, &twiddle) in values.chunks_exact_mut(2 * half).zip(&self.inverse_twiddles) {
                let (low, high) = group.split_at_mut(half);
                for (a, b) in low.iter_mut().zip(high) {
                    let sum = *a + *b;
                    let difference = *a + 2 * p - *b;
                    *a = sum.min(sum.wrapping_sub(2 * p));
                    *b = self.times(difference, twiddle);
                }
            }
        }
        let over_size = self.prime.times(p - (p - 1) / size as u64);
        for value in values {
            *value = over_size(*value);
        }
    }

    fn multiply(&self, a: &[u64], b: &[u64], size: usize) -> Vec<u64> {
        let mut product = self.forward(a, size);
        if std::ptr::eq(a, b) {
            for x in &mut product {
                *x = self.prime.mul(*x, *x);
            }
        } else {
            for (x, y) in product.iter_mut().zip(self.forward(b, size)) {
                *x = self.prime.mul(*x, y);
            }
        }
        self.inverse(&mut product);
        product
    }
}

impl Multiplier {
    /// For products of up to `longest` terms.
    pub(crate) fn new(modulus: Modulus, longest: usize) -> Self {
        let size = longest.next_power_of_two();
        let coefficient_bits = 2 * (modulus.get().ilog2() + 1) + size.ilog2();
        let count =
            if longest < 2 * SCHOOLBOOK { 0 } else { coefficient_bits.div_ceil(BITS_A_PRIME) as usize };
        let primes = (0..1u64 << 30).rev().map(|high| high << 32 | 1).filter(|&n| is_prime(n));
        let transforms = primes.take(count).map(|prime| Transform::new(Modulus::new(prime), size)).collect();
        Self { modulus, transforms }
    }

    pub(crate) fn multiply(&self, a: &[u64], b: &[u64]) -> Vec<u64> {
        match a.len().min(b.len()) {
            0 => Vec::new(),
            1..=SCHOOLBOOK => self.schoolbook(a, b),
            _ => self.by_transforms(a, b),
        }
    }

    fn schoolbook(&self, a: &[u64], b: &[u64]) -> Vec<u64> {
        let coefficient = |at: usize| {
            let skipped = (at + 1).saturating_sub(b.len());
            self.modulus.dot(a[skipped..].iter().copied().zip(b[..=at - skipped].iter().rev().copied()))
        };
        (0..a.len() + b.len() - 1).map(coefficient).collect()
    }

    /// Each coefficient is `d0 + d1 p0 + d2 p0 p1`, and each prime in turn gives the next of Garner's digits d.
    fn by_transforms(&self, a: &[u64], b: &[u64]) -> Vec<u64> {
        let modulus = self.modulus;
        let length = a.len() + b.len() - 1;
        let mut product = vec![0; length];
        let mut place_value = 1;
        let mut lower_digits: Vec<Vec<u64>> = Vec::new();
        for transform in &self.transforms {
            let prime = transform.prime;
            let mut digits = transform.multiply(a, b, length.next_power_of_two());
            for (earlier, lower) in self.transforms.iter().zip(&lower_digits) {
                let divide = prime.times(prime.inverse(prime.trim(earlier.prime.get())).unwrap_or(0));
                for (digit, &lower) in digits.iter_mut().zip(lower) {
                    *digit = divide(prime.sub(*digit, prime.trim(lower)));
                }
            }
            let weigh = modulus.times(place_value);
            for (sum, &digit) in product.iter_mut().zip(&digits) {
                *sum = modulus.add(*sum, weigh(digit));
            }
            place_value = weigh(prime.get());
            lower_digits.push(digits);
        }
        product
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transforms_agree_with_the_schoolbook() {
        for value in [2, 1000, 1_000_000_007, (1 << 57) + 3, 1 << 63] {
            let modulus = Modulus::new(value);
            let noise =
                |length: u64| (0..length).map(|at| value - 1 - at.pow(5) % value).collect::<Vec<u64>>();
            let a = noise(300);
            let b = noise(213);
            let mut want = vec![0; 512];
            for (i, j) in (0..300).flat_map(|i| (0..213).map(move |j| (i, j))) {
                want[i + j] = modulus.add(want[i + j], modulus.mul(a[i], b[j]));
            }
            assert_eq!(Multiplier::new(modulus, 512).multiply(&a, &b), want);
        }
    }
}
