//! Recall@10 of known synonyms, both ways.

use anyhow::{Context, Result, ensure};
use bugsift_wordsim::{Builder, KnownPairs, Model, Neighbour, Report, Settings, TagWeights};

type Pair<'a> = (&'a str, &'a str);

/// Prints a row for each setting. Odd pairs of the file are for tuning, and even ones are held out.
pub(crate) fn table(posts: &str, pairs: &str) -> Result<()> {
    let posts = bugsift_reports::read(posts)?;
    let pairs = std::fs::read_to_string(pairs)?;
    let pairs =
        pairs.lines().skip(1).map(|line| line.split_once('\t').context("expected two columns"));
    let pairs: Vec<Pair<'_>> = pairs.collect::<Result<_>>()?;
    ensure!(pairs.len() > 1, "expected a header and at least two pairs");
    let halves =
        [0, 1].map(|first| pairs.iter().copied().skip(first).step_by(2).collect::<Vec<_>>());

    // Only these words' neighbours are needed, so none are found in advance.
    let default = Settings { neighbours: 0, ..Settings::default() };
    let plain = Settings { weights: Some(TagWeights::EQUAL), ..default.clone() };
    let original = Settings { neighbours: 0, ..Settings::sewordsim() };
    let untagged: Vec<_> =
        posts.iter().map(|post| Report { tags: Vec::new(), ..post.clone() }).collect();
    println!("| Setting | α, β | Held out | With spelling | Tuning half | With spelling |");
    for (name, settings, posts, uses_pairs) in [
        ("Default", default.clone(), &posts, false),
        ("Equal weights", plain.clone(), &posts, false),
        ("Weights from known pairs", default, &posts, true),
        (
            "Equal weights, no smoothing",
            Settings { smoothing: 1.0, ..plain.clone() },
            &posts,
            false,
        ),
        ("Equal weights, no discount", Settings { discount: 0.0, ..plain.clone() }, &posts, false),
        (
            "Equal weights, SVD of rank 300",
            Settings { svd_rank: Some(300), ..plain.clone() },
            &posts,
            false,
        ),
        ("Tags removed from the posts", plain, &untagged, false),
        ("SEWordSim", original.clone(), &posts, false),
        (
            "SEWordSim, equal weights",
            Settings { weights: Some(TagWeights::EQUAL), ..original },
            &posts,
            false,
        ),
    ] {
        let mut builder = Builder::new(settings)?;
        builder.add_reports(posts)?;
        if uses_pairs {
            builder.tune(&KnownPairs::new(halves[0].iter().copied()))?;
        }
        let model = builder.fit()?;
        let TagWeights { alpha, beta, .. } = model.training().context("no training")?.weights;
        print!("| {name} | {alpha:.2}, {beta:.2} |");
        for half in halves.iter().rev() {
            let by_use = recall(&model, half, Model::top)?;
            print!(" {by_use:.3} | {:.3} |", recall(&model, half, Model::synonyms)?);
        }
        println!();
    }
    Ok(())
}

/// An unknown word is a miss.
fn recall(
    model: &Model,
    pairs: &[Pair<'_>],
    rank: impl Fn(&Model, &str, usize) -> bugsift_wordsim::Result<Option<Vec<Neighbour>>>,
) -> Result<f64> {
    let mut hits = 0;
    for (word, partner) in pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        let best = rank(model, word, 10)?.unwrap_or_default();
        hits +=
            usize::from(best.iter().any(|found| model.stem(&found.word) == model.stem(partner)));
    }
    Ok(hits as f64 / (2 * pairs.len()) as f64)
}
