//! Runs the real program in scratch folders.

mod duplicates;
mod eval;
mod locate;
mod process;
mod scratch;
mod serve;
mod words;
