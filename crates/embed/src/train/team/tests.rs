//! What several workers may touch, and that none of their work is lost.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const WORDS: u32 = 160;

/// Each input row holds its word's number and each output row its negative, in thousandths.
fn matrices() -> [Table; 2] {
    [1e-3, -1e-3].map(|unit| {
        let mut table = Table::new(WORDS as usize, 17).unwrap();
        (0..WORDS as usize).for_each(|word| table.numbers_mut(word).fill(unit * word as f32));
        table
    })
}

fn rows(matrices: &[Table; 2], word: u32) -> [&[[f32; 16]]; 2] {
    matrices.each_ref().map(|matrix| matrix.row(word as usize))
}

fn word_set(words: impl IntoIterator<Item = u32>) -> WordSet {
    let mut set = WordSet::new(WORDS as usize);
    set.assign(&Vec::from_iter(words));
    set
}

/// The words of each of several workers.
fn holdings() -> impl Strategy<Value = Vec<BTreeSet<u32>>> {
    prop::collection::vec(prop::collection::btree_set(0..WORDS, 0..60), 1..5)
}

fn holders(held: &[BTreeSet<u32>], word: u32) -> usize {
    held.iter().filter(|words| words.contains(&word)).count()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_row_is_lent_to_be_changed_only_if_one_worker_holds_it(held in holdings(), head in 0..9u32) {
        let (before, mut lent, mut overlap) = (matrices(), matrices(), word_set(0..WORDS));
        let sets: Vec<_> = held.iter().map(|words| word_set(words.clone())).collect();
        let leases = lend(&mut lent, &Vec::from_iter(&sets), head, &mut overlap);
        for (lease, words) in leases.iter().zip(&held) {
            for &word in words {
                prop_assert_eq!(lease.is_shared(word), word < head || holders(&held, word) > 1);
                let found = match lease.is_shared(word) {
                    true => lease.shared_rows(word).map(|row| row[1]),
                    false => lease.own_rows(word).map(|row| row[1].get()),
                };
                prop_assert_eq!(found, rows(&before, word).map(|row| row[1]));
            }
        }
    }

    #[test]
    fn an_undamped_merge_adds_every_change_once(held in holdings()) {
        let (before, mut after) = (matrices(), matrices());
        let change = |words: &BTreeSet<u32>| {
            let mut copies = Copies::new(0..WORDS, 17);
            let lacking = words.iter().filter(|&&word| copies.count(word as usize, 1));
            let lacks: Vec<_> = lacking.map(|&word| (word as usize, rows(&before, word))).collect();
            copies.fill(&lacks).unwrap();
            for row in words.iter().map(|&word| word as usize).flat_map(copies.cells()) {
                row[1].update(|line| line.map(|value| value + 1.0));
            }
            copies
        };
        let copies: Vec<_> = held.iter().map(change).collect();
        merge(&mut after, &Vec::from_iter(&copies), |_| [0.0; 2]);
        for word in 0..WORDS {
            for (old, new) in rows(&before, word).into_iter().zip(rows(&after, word)) {
                let gains = [new[0][0] - old[0][0], new[1][0] - old[1][0]];
                let expected = [0.0, holders(&held, word) as f32];
                approx::assert_abs_diff_eq!(gains[..], expected[..], epsilon = 1e-5);
            }
        }
    }
}

#[test]
fn a_lease_refuses_rows_that_another_could_reach() {
    let (mut matrices, mut overlap) = (matrices(), word_set([]));
    let sets = [word_set([0, 5, 6]), word_set([5, 7])];
    let lease = lend(&mut matrices, &sets.each_ref(), 1, &mut overlap).remove(0);
    let gives = |ask: &dyn Fn()| catch_unwind(AssertUnwindSafe(ask)).is_ok();
    let words = [0, 5, 6, 7, WORDS];
    let own = words.map(|word| gives(&|| _ = lease.own_rows(word)));
    let shared = words.map(|word| gives(&|| _ = lease.shared_rows(word)));
    assert_eq!(own, [false, false, true, false, false]);
    assert_eq!(shared, [true, true, false, false, false]);
}

#[test]
fn work_on_the_head_waits_for_its_merge_and_the_rest_does_not() {
    let settings = Settings { dimension: 17, sample: 0.0, ..Settings::default() };
    let mut team =
        Team::new(2, 10, &Vec::from_iter((0..WORDS).map(|_| Word::unnamed(9))), &settings);
    let (before, mut after) = (matrices(), matrices());
    let changed = |after: &[Table; 2]| {
        Vec::from_iter((0..WORDS).filter(|&word| rows(after, word) != rows(&before, word)))
    };
    let pieces = [0..4, 4..8].map(|range| [Piece { centres: range.clone(), reach: range }]);
    let shards = &[&pieces[0][..], &pieces[1][..]];
    for words in [&[1, 2, 50, 60, 1, 3, 50, 70], &[1, 4, 50, 80, 1, 4, 60, 90]] {
        team.train(&mut after, Round { words, shards, rate: 0.1, seed: 1 }).unwrap();
    }
    assert_eq!(changed(&after), [50, 60, 70, 80, 90]);
    team.merge_head(&mut after);
    assert_eq!(changed(&after), [1, 2, 3, 4, 50, 60, 70, 80, 90]);

    let merged = after.clone();
    team.merge_head(&mut after);
    assert!((0..WORDS).all(|word| rows(&after, word) == rows(&merged, word)));
}
