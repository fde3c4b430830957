//! The writes since the last checkpoint.
//!
//! A log is a header and then records, each a length, a checksum and a [`Change`] as JSON. The
//! header gives the length that is known to be synced. A bad record before that point is damage;
//! one after it is a write that was cut short and never acknowledged. Its version is the manifest's.

use std::borrow::Cow;
use std::fs::{File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bugsift_core::stored::write_atomically;
use bugsift_core::{Error, Report, Result};
use serde::{Deserialize, Serialize};

/// A length and a checksum, which start the file and each record.
const FRAME_BYTES: usize = 12;
/// Opening a store analyses its log again, so these bound the time that it takes.
const MOST_RECORDS: usize = 256;
const MOST_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change<'a> {
    Put(Box<Cow<'a, Report>>),
    Delete(Cow<'a, str>),
}

/// What a log file holds.
pub(crate) struct Contents {
    pub(crate) changes: Vec<Change<'static>>,
    length: u64,
}

impl Contents {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let header = bytes.first_chunk().filter(|header| **header == frame(length_in(header), &[]));
        let synced = length_in(header.ok_or_else(|| Error::corrupt(path, "its header is wrong"))?);
        let (mut changes, mut end) = (Vec::new(), FRAME_BYTES);
        while let Some(payload) = first_record(&bytes[end..]) {
            let change = serde_json::from_slice(payload);
            changes.push(change.map_err(|error| Error::corrupt(path, error.to_string()))?);
            end += FRAME_BYTES + payload.len();
        }
        if (end as u64) < synced {
            return Err(Error::corrupt(path, format!("the record at byte {end} is cut or wrong")));
        }
        Ok(Self { changes, length: end as u64 })
    }
}

/// A log that is open for appending.
#[derive(Debug)]
pub(crate) struct Log {
    path: PathBuf,
    file: File,
    length: u64,
    records: usize,
}

impl Log {
    pub(crate) fn create(path: PathBuf) -> Result<Self> {
        let length = FRAME_BYTES as u64;
        write_atomically(&path, |file| file.write_all(&frame(length, &[])))?;
        Self::resume(path, &Contents { changes: Vec::new(), length })
    }

    /// Opens the log that `contents` were read from, and drops anything after them.
    pub(crate) fn resume(path: PathBuf, contents: &Contents) -> Result<Self> {
        let file = OpenOptions::new().write(true).open(&path).map_err(Error::io(&path))?;
        // A killed writer may have left a whole record that is not yet on the disk.
        file.set_len(contents.length).and_then(|()| file.sync_data()).map_err(Error::io(&path))?;
        Ok(Self { path, file, length: contents.length, records: contents.changes.len() })
    }

    pub(crate) fn is_full(&self) -> bool {
        self.records >= MOST_RECORDS || self.length >= MOST_BYTES
    }

    /// Returns once `change` is on the disk.
    pub(crate) fn append(&mut self, change: &Change<'_>) -> Result<()> {
        let payload = serde_json::to_vec(change).map_err(Error::other)?;
        let record = [&frame(payload.len() as u64, &payload)[..], &payload].concat();
        if let Err(error) = self.write_at(self.length, &record).and_then(|()| self.file.sync_data())
        {
            // If this fails too, the next opening either drops the record or finds it whole.
            let _ = self.file.set_len(self.length);
            return Err(Error::io(&self.path)(error));
        }
        self.length += record.len() as u64;
        self.records += 1;
        // The header may lag, since records after its length are read too. So it needs no sync of
        // its own, and its failure does not undo the write.
        let _ = self.write_at(0, &frame(self.length, &[]));
        Ok(())
    }

    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(bytes)
    }
}

fn frame(length: u64, payload: &[u8]) -> [u8; FRAME_BYTES] {
    let mut frame = [0; FRAME_BYTES];
    frame[..8].copy_from_slice(&length.to_le_bytes());
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&frame[..8]);
    checksum.update(payload);
    frame[8..].copy_from_slice(&checksum.finalize().to_le_bytes());
    frame
}

fn length_in(frame: &[u8; FRAME_BYTES]) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| frame[byte]))
}

fn first_record(bytes: &[u8]) -> Option<&[u8]> {
    let (head, rest) = bytes.split_first_chunk()?;
    let payload = rest.get(..usize::try_from(length_in(head)).ok()?)?;
    (*head == frame(payload.len() as u64, payload)).then_some(payload)
}
