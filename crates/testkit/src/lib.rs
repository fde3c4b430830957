//! What the tests of several crates share. It is not published.
//!
//! A test program that uses this crate runs under a memory cap, so a length that is trusted after
//! damage aborts the test instead of passing on a large machine.

mod damage;
mod folder;
mod pool;

use std::alloc::System;

use cap::Cap;
pub use damage::{assert_damage_is_caught, assert_newer_version_is_named, for_each_damage};
pub use folder::{Folder, START};
pub use pool::holding_the_pool;

const MOST_HEAP_BYTES: usize = 256 << 20;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, MOST_HEAP_BYTES);
