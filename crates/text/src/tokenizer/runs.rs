//! Finds runs of word bytes 64 bytes at a time, with no branch that depends on a run's length.

use std::ops::Range;

const BLOCK: usize = 64;

/// Visits each run of ASCII letters, digits, underscores and non-ASCII bytes. The flag is set only
/// for runs that are all ASCII, though not for every such run.
#[inline]
pub(super) fn for_each(bytes: &[u8], mut visit: impl FnMut(Range<usize>, bool)) {
    let (blocks, tail) = bytes.as_chunks::<BLOCK>();
    // The padding closes a run that reaches the end of the text.
    let mut last = [b' '; BLOCK];
    last[..tail.len()].copy_from_slice(tail);

    let (mut carry, mut open_start, mut ascii_from) = (0, 0, 0);
    for (number, block) in blocks.iter().chain([&last]).enumerate() {
        let offset = number * BLOCK;
        if !block.is_ascii() {
            ascii_from = offset + BLOCK;
        }
        let word = word_mask(block);
        let after_word = word << 1 | carry;
        let (mut starts, mut ends) = (word & !after_word, !word & after_word);
        while ends != 0 {
            let start = if carry == 0 { offset + take_lowest(&mut starts) } else { open_start };
            carry = 0;
            visit(start..offset + take_lowest(&mut ends), start >= ascii_from);
        }
        if starts != 0 {
            open_start = offset + take_lowest(&mut starts);
        }
        carry = word >> (BLOCK - 1);
    }
}

#[inline]
fn take_lowest(bits: &mut u64) -> usize {
    let position = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    position
}

/// One bit for each word byte. The first loop compiles to vector compares on every target.
#[inline]
fn word_mask(block: &[u8; BLOCK]) -> u64 {
    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        let is_digit = byte.wrapping_sub(b'0') < 10;
        *flag = u8::from(is_letter | is_digit | (byte == b'_') | (byte >= 0x80));
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080);
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight) >> 56)
}
