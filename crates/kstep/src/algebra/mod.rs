//! Polynomials and sequences over residues and integers.

mod bostan_mori;
mod integers;
mod ntt;
pub(crate) mod primes;
mod shortest;

pub(crate) use bostan_mori::far_terms;
pub(crate) use integers::{far_integer_terms, shortest_over_integers};
pub(crate) use shortest::{berlekamp_massey, reeds_sloane};
