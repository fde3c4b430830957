//! Runs the real program in scratch folders.

mod convert;
mod duplicates;
mod eval;
mod locate;
#[cfg(unix)]
mod manual;
mod process;
mod scratch;
mod serve;
mod words;
