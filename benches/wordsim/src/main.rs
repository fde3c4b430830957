//! Measures `bugsift-wordsim`. `RAYON_NUM_THREADS` sets the threads.

mod accuracy;
mod speed;

use anyhow::{Result, bail};

const USAGE: &str = "usage: bench-wordsim COMMAND
  accuracy POSTS PAIRS   Recall@10 of known synonyms, by setting
  tokens POSTS OUT       write the terms that `neighbours` and scipy_peer.py both read
  neighbours TOKENS      time counting, PPMI and every word's top 100
  build CORPUS DB        time a database of posts, or of gzipped text (*.txt.gz)
  lookups DB             time single questions
  dictionary DB          print the synonyms mined from a database";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["accuracy", posts, pairs] => accuracy::table(posts, pairs),
        ["tokens", posts, out] => speed::write_tokens(posts, out),
        ["neighbours", tokens] => speed::neighbours(tokens),
        ["build", corpus, database] => speed::build(corpus, database),
        ["lookups", database] => speed::lookups(database),
        ["dictionary", database] => {
            print!("{}", bugsift_wordsim::Model::open(database)?.mine_synonyms()?);
            Ok(())
        }
        _ => bail!(USAGE),
    }
}
