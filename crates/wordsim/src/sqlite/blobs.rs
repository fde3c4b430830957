//! Rows of numbers as blobs. Decoding gives `None` for bytes that no writer would have left.

use bugsift_math::SparseRow;
use unsigned_varint::{decode, encode};

/// Unsigned LEB128 integers.
pub(super) fn encode_numbers(numbers: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let mut blob = Vec::new();
    for number in numbers {
        blob.extend(encode::u32(number, &mut encode::u32_buffer()));
    }
    blob
}

pub(super) fn decode_numbers(mut blob: &[u8]) -> Option<Vec<u32>> {
    let mut numbers = Vec::with_capacity(blob.len());
    while !blob.is_empty() {
        let (number, rest) = decode::u32(blob).ok()?;
        numbers.push(number);
        blob = rest;
    }
    Some(numbers)
}

/// For each entry, how many columns it skips and then its count.
pub(super) fn encode_counts(row: SparseRow<'_, u32>) -> Vec<u8> {
    let mut next = 0;
    encode_numbers(
        row.iter()
            .flat_map(|(column, count)| [column - std::mem::replace(&mut next, column + 1), count]),
    )
}

/// The columns, which rise and are below `width`, and their counts.
pub(super) fn decode_counts(blob: &[u8], width: usize) -> Option<(Vec<u32>, Vec<u32>)> {
    let numbers = decode_numbers(blob)?;
    let (entries, []) = numbers.as_chunks::<2>() else { return None };
    let mut next = 0u32;
    let entries = entries.iter().map(|&[skipped, count]| {
        let column = next.checked_add(skipped).filter(|&column| (column as usize) < width)?;
        next = column.checked_add(1)?;
        (count > 0).then_some((column, count))
    });
    entries.collect()
}

/// Little-endian floats.
pub(super) fn encode_vector(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// At most `rank` parts of a vector of length 1.
pub(super) fn decode_vector(blob: &[u8], rank: usize) -> Option<Vec<f32>> {
    let (values, []) = blob.as_chunks::<4>() else { return None };
    let values: Vec<_> = values.iter().copied().map(f32::from_le_bytes).collect();
    (values.len() <= rank && values.iter().all(|value| value.abs() <= 1.0)).then_some(values)
}
