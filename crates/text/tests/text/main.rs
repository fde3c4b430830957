//! The crate through its public interface.

mod markup;
mod pipeline;
mod properties;
mod reference;
mod synonyms;
mod traces;
