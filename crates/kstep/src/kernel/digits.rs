//! Long integers as digits of under 64 bits, with the lowest first.

use dashu_int::{UBig, Word};

/// They end in endless zeros.
pub(super) fn split_into_digits(integer: &UBig, bits: u32) -> impl Iterator<Item = u64> {
    let mut words = integer.as_words().iter();
    let mut pending = 0u128;
    let mut pending_bits = 0;
    std::iter::repeat_with(move || {
        while pending_bits < bits {
            pending |= u128::from(words.next().copied().unwrap_or(0)) << pending_bits;
            pending_bits += Word::BITS;
        }
        let digit = pending as u64 & ((1 << bits) - 1);
        pending >>= bits;
        pending_bits -= bits;
        digit
    })
}

/// A digit may have more bits than it stands for, up to 63, and those are carried.
pub(super) fn join_digits(digits: impl ExactSizeIterator<Item = u64>, bits: u32) -> UBig {
    let spare_words = u128::BITS / Word::BITS;
    let mut words =
        Vec::with_capacity(digits.len() * bits as usize / Word::BITS as usize + spare_words as usize);
    let mut pending = 0u128;
    let mut pending_bits = 0;
    for digit in digits {
        pending += u128::from(digit) << pending_bits;
        pending_bits += bits;
        while pending_bits >= Word::BITS {
            words.push(pending as Word);
            pending >>= Word::BITS;
            pending_bits -= Word::BITS;
        }
    }
    words.extend((0..spare_words).map(|word| (pending >> (word * Word::BITS)) as Word));
    UBig::from_words(&words)
}
