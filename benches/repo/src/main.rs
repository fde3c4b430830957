//! Measures `bugsift-repo` on real clones, beside the `git` program where that does the same job.

mod links;
mod speed;
mod structure;

use anyhow::{Result, bail};

const USAGE: &str = "usage: bench-repo speed CHECKOUT | structure CLONE... | links SET CLONE GLOB";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["speed", checkout] => speed::measure(checkout),
        ["structure", ref clones @ ..] => structure::measure(clones),
        ["links", set, clone, glob] => links::measure(set, clone, glob),
        _ => bail!(USAGE),
    }
}
