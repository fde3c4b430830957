//! Tests against repositories that the `git` program builds.

mod files;
mod history;
mod imports;
mod link;
mod scratch;
mod stored;
mod structure;
