//! The row kernels in SIMD.

use fearless_simd::{f64x4, prelude::*};

/// Adds in a balanced tree, which is both more accurate and more parallel than a chain.
#[inline(always)]
fn tree_sum<T: Copy + std::ops::Add<Output = T>, const N: usize>(term: impl Fn(usize) -> T) -> T {
    // A macro, since a closure that is not inlined would lose the SIMD level.
    macro_rules! four {
        ($first:literal) => {
            match N.saturating_sub($first) {
                ..=1 => term($first),
                2 => term($first) + term($first + 1),
                3 => term($first) + term($first + 1) + term($first + 2),
                _ => (term($first) + term($first + 1)) + (term($first + 2) + term($first + 3)),
            }
        };
    }
    match N {
        ..=4 => four!(0),
        5..=8 => four!(0) + four!(4),
        _ => four!(0) + four!(4) + four!(8),
    }
}

#[inline(always)]
pub(super) fn add_rows<S: Simd, const N: usize>(
    simd: S,
    out: &mut [f64],
    rows: &[&[f64]],
    weight: f64,
    keep: bool,
) {
    let (length, lanes) = (out.len(), S::f64s::LEN);
    let rows: [&[f64]; N] = std::array::from_fn(|row| &rows[row][..length]);
    if keep || length < lanes {
        for (at, out) in out.iter_mut().enumerate() {
            let term = weight
                * tree_sum::<f64, N>(
                    #[inline(always)]
                    |row| rows[row][at],
                );
            *out = if keep { *out + term } else { term };
        }
        return;
    }
    // The last vector overlaps the one before it, so no cell is left to a scalar loop.
    macro_rules! vector_at {
        ($at:expr) => {
            let sum = tree_sum::<_, N>(
                #[inline(always)]
                |row| S::f64s::from_slice(simd, &rows[row][$at..$at + lanes]),
            );
            (sum * weight).store_slice(&mut out[$at..$at + lanes]);
        };
    }
    let (mut at, last) = (0, length - lanes);
    while at < last {
        vector_at!(at);
        at += lanes;
    }
    vector_at!(last);
}

#[inline(always)]
pub(super) fn weigh_rows<const N: usize>(out: &mut [f64], rows: &[&[f64]], weights: &[&[f64]]) {
    let length = out.len();
    let rows: [&[f64]; N] = std::array::from_fn(|row| &rows[row][..length]);
    let weights: [&[f64]; N] = std::array::from_fn(|row| &weights[row][..length]);
    for (at, out) in out.iter_mut().enumerate() {
        *out = tree_sum::<f64, N>(
            #[inline(always)]
            |row| rows[row][at] * weights[row][at],
        );
    }
}

/// Whether eight rows are four, each seen at two places: the outer ones `NEAR` cells apart, and the
/// inner ones twice that. A knight's rows are so.
#[inline]
pub(super) fn are_paired<const NEAR: usize>(rows: &[&[f64]]) -> bool {
    let apart = |first: usize, by: usize| rows[first].as_ptr().wrapping_add(by) == rows[first + 1].as_ptr();
    rows.len() == 8 && apart(0, NEAR) && apart(6, NEAR) && apart(2, 2 * NEAR) && apart(4, 2 * NEAR)
}

/// [`add_rows`] for rows that are paired, with half the loads. Two rows are added up once, and
/// their sum is shifted in registers for its second use.
#[inline(always)]
pub(super) fn add_paired_rows<S: Simd, const NEAR: usize, const FAR: usize>(
    simd: S,
    out: &mut [f64],
    rows: &[&[f64]],
    weight: f64,
) {
    let length = out.len();
    // In this order, the balanced tree adds the same pairs first.
    let rows = [0, 6, 1, 7, 2, 4, 3, 5].map(|row| &rows[row][..length]);
    let vectors = (length / 4).saturating_sub(1);
    if vectors > 0 {
        let [a, b, c, d] = [0, 1, 4, 5].map(|row| &rows[row].as_chunks::<4>().0[..=vectors]);
        macro_rules! sum_at {
            ($at:expr, $first:ident + $second:ident) => {
                f64x4::from_slice(simd, &$first[$at]) + f64x4::from_slice(simd, &$second[$at])
            };
        }
        let (mut outer, mut inner) = (sum_at!(0, a + b), sum_at!(0, c + d));
        for (at, out) in out.as_chunks_mut::<4>().0[..vectors].iter_mut().enumerate() {
            let next = (sum_at!(at + 1, a + b), sum_at!(at + 1, c + d));
            (((outer + outer.slide::<NEAR>(next.0)) + (inner + inner.slide::<FAR>(next.1))) * weight)
                .store_slice(out);
            (outer, inner) = next;
        }
    }
    add_rows::<S, 8>(simd, &mut out[4 * vectors..], &rows.map(|row| &row[4 * vectors..]), weight, false);
}
