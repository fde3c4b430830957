use xxhash_rust::xxh3::xxh3_64;

use super::{Array, Reader, Writer};
use crate::Result;

/// An immutable list of strings that is read in place from a stored file.
#[derive(Clone, Debug)]
pub struct Strings {
    text: Array<u8>,
    bounds: Array<u64>,
}

impl Strings {
    /// The string at `index`.
    pub fn get(&self, index: usize) -> Result<&str> {
        str::from_utf8(self.bytes(index)?).map_err(|_| self.text.damage("a string is not UTF-8"))
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Result<&str>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// How many strings it holds.
    pub fn len(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds it to a file, as sections whose names start with `name`.
    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        writer.array(&format!("{name}.text"), self.text.all()?)?;
        writer.array(&format!("{name}.bounds"), self.bounds.all()?)
    }

    /// Opens what [`write`](Self::write) stored.
    pub fn read(reader: &Reader, name: &str) -> Result<Self> {
        Ok(Self {
            text: reader.array(&format!("{name}.text"))?,
            bounds: reader.array(&format!("{name}.bounds"))?,
        })
    }

    #[inline]
    fn bytes(&self, index: usize) -> Result<&[u8]> {
        self.text.slice(self.bounds.span(index)?)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let (mut text, mut bounds) = (Vec::new(), vec![0]);
        for string in strings {
            text.extend_from_slice(string.as_ref().as_bytes());
            bounds.push(text.len() as u64);
        }
        Self { text: text.into(), bounds: bounds.into() }
    }
}

/// [`Strings`] with a stored hash table, so that a string's position is found without loading them.
#[derive(Clone, Debug)]
pub struct StringTable {
    strings: Strings,
    /// Open addressing over a power of two; a bucket holds a position or `EMPTY`.
    buckets: Array<u32>,
}

const EMPTY: u32 = u32::MAX;

impl StringTable {
    /// Builds the table. A string that repeats is found at its last position.
    pub fn new(strings: Strings) -> Result<Self> {
        let mut buckets = vec![EMPTY; (2 * strings.len() + 1).next_power_of_two()];
        for position in 0..strings.len() {
            let string = strings.bytes(position)?;
            for bucket in probe(string, buckets.len()) {
                if buckets[bucket] == EMPTY || strings.bytes(buckets[bucket] as usize)? == string {
                    buckets[bucket] = position as u32;
                    break;
                }
            }
        }
        Ok(Self { strings, buckets: buckets.into() })
    }

    /// The position of `string`.
    pub fn find(&self, string: &str) -> Result<Option<u32>> {
        for bucket in probe(string.as_bytes(), self.buckets.len()) {
            let position = self.buckets.get(bucket)?;
            if position == EMPTY {
                break;
            }
            if self.strings.bytes(position as usize)? == string.as_bytes() {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// The strings.
    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    /// Adds it to a file, as sections whose names start with `name`.
    pub fn write(&self, writer: &mut Writer, name: &str) -> Result<()> {
        self.strings.write(writer, name)?;
        writer.array(&format!("{name}.buckets"), self.buckets.all()?)
    }

    /// Opens what [`write`](Self::write) stored.
    pub fn read(reader: &Reader, name: &str) -> Result<Self> {
        Ok(Self {
            strings: Strings::read(reader, name)?,
            buckets: reader.array(&format!("{name}.buckets"))?,
        })
    }
}

/// The buckets to try for `string`. XXH3 is a fixed specification, so its values can be stored.
fn probe(string: &[u8], buckets: usize) -> impl Iterator<Item = usize> + use<> {
    let start = xxh3_64(string) as usize;
    (0..buckets).map(move |step| start.wrapping_add(step) & (buckets - 1))
}
