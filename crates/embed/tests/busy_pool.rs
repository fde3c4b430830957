//! A program of its own, since it blocks rayon's global pool.

use bugsift_embed::{Settings, Trainer, Whitespace};
use bugsift_testkit::holding_the_pool;

#[test]
fn texts_may_come_from_the_threads_of_the_pool() {
    rayon::ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
    // Long words make several batches of few tokens.
    let line = ["a", "b"].map(|letter| letter.repeat(500)).join(" ");
    let texts = holding_the_pool(std::iter::repeat_n(line, 10_000));
    let trainer = Trainer::new(Settings { epochs: Some(1), ..Settings::default() });
    let model = trainer.analyzer(Whitespace).train(texts).unwrap();
    assert_eq!(model.training().unwrap().tokens, 20_000);
}
