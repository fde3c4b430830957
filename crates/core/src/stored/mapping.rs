//! The one place where a file is mapped.
//!
//! Contract: a mapped file must not change. bugsift never writes to a stored file; it renames a new
//! one over it, which leaves existing maps intact. Another program that truncates or edits the file
//! in place breaks the contract.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;

pub(super) fn map(path: &Path) -> io::Result<Mmap> {
    let file = File::open(path)?;
    if file.metadata()?.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // SAFETY: stored files are replaced and never modified; see the module's contract.
    unsafe { Mmap::map(&file) }
}
