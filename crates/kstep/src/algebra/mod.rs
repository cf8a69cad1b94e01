//! Polynomials and linear recurrences over residues and integers. Everything here is exact.
//!
//! By the Cayley-Hamilton theorem, the sequence `s[k] = u A^k v` of an n by n matrix obeys a recurrence of
//! order d <= n. That is held as its *connection polynomial* C, with `C[0] = 1` and d + 1 entries:
//!
//! ```text
//! C[0] s[k] + C[1] s[k-1] + ... + C[d] s[k-d] = 0     for all k >= d
//! ```
//!
//! [`shortest`] finds it from 2n terms and [`bostan_mori`] gives far terms, under a modulus; [`integers`]
//! does both for exact answers. [`holonomic`] guesses recurrences whose coefficients are polynomials.

mod bostan_mori;
pub(crate) mod holonomic;
mod integers;
mod ntt;
pub(crate) mod primes;
mod shortest;
mod sublattice;

pub(crate) use bostan_mori::far_terms;
pub(crate) use integers::{far_integer_terms, shortest_over_integers};
pub(crate) use ntt::Multiplier;
pub(crate) use shortest::{berlekamp_massey, reeds_sloane};
pub(crate) use sublattice::Sublattice;
