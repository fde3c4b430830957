//! The crate through its public interface.

mod markup;
mod reference;
mod traces;
