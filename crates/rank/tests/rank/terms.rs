use bugsift_core::Progress;
use bugsift_rank::learn::{TermExample, TermMatches, TermNet, TermWeights};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const CANDIDATES: usize = 6;

/// Each of eight terms is held by one candidate. Only the one whose first fact is set tells the answer.
fn examples(seed: u64, count: usize) -> Vec<TermExample> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let example = |_| {
        let holders: [usize; 8] = std::array::from_fn(|_| random.random_range(0..CANDIDATES));
        let terms = holders.iter().enumerate().map(|(term, &holder)| {
            let facts = [f32::from(term == 0), random.random(), f32::NAN];
            (facts, (0..CANDIDATES).map(|row| [f32::from(row == holder), 0.0]).collect())
        });
        let matches = TermMatches::new(CANDIDATES, terms).unwrap();
        let labels = (0..CANDIDATES).map(|row| row == holders[0]).collect();
        TermExample { matches, labels, weight: 1.0 }
    };
    (0..count).map(example).collect()
}

fn fit(examples: &[TermExample]) -> bugsift_core::Result<TermWeights> {
    let net = TermNet { units: 4, passes: 6, rate: 0.1, ..TermNet::default() };
    net.fit(examples, &Progress::default())
}

#[test]
fn the_term_that_tells_outweighs_all_others() {
    let weights = fit(&examples(1, 200)).unwrap();
    for TermExample { matches, labels, .. } in examples(2, 50) {
        let scores = &weights.scores(&matches).unwrap()[0];
        let best = (0..CANDIDATES).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap();
        assert!(labels[best]);
        assert_eq!(weights.scores(&matches.select(&[best])).unwrap()[0], [scores[best]]);
        let by_term = weights.by_term(&matches).unwrap();
        assert!((by_term.iter().sum::<f32>() / scores.iter().sum::<f32>() - 1.0).abs() < 1e-4);
    }
}

#[test]
fn threads_do_not_change_the_weights() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&examples(1, 70)).unwrap())
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let mut examples = examples(1, 4);
    let weights = fit(&examples).unwrap();
    let json = serde_json::to_string(&weights).unwrap();
    assert_eq!(serde_json::from_str::<TermWeights>(&json).unwrap(), weights);
    assert!(serde_json::from_str::<TermWeights>(&json.replace("units\":4", "units\":5")).is_err());
    let json = serde_json::to_string(&examples[0].matches).unwrap();
    let fewer = json.replace("candidates\":6", "candidates\":0");
    assert!(serde_json::from_str::<TermMatches>(&fewer).is_err());

    assert!(TermMatches::new(2, [([0.0], vec![[1.0]])]).is_err());
    let other = TermMatches::new(1, [([0.0], vec![[1.0]])]).unwrap();
    assert!(weights.scores(&other).unwrap_err().to_string().contains("facts and ways"));
    examples[1].labels.push(false);
    assert!(fit(&examples).unwrap_err().to_string().contains("each candidate"));
}
