//! Times indexing and whole-report BM25 queries beside tantivy, on one thread.
//!
//! It prints one JSON line for each engine and input. On `text`, each engine uses its own analyzer.
//! On `terms`, both get bugsift's terms, already analysed, which compares the indexes alone.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bugsift_core::{Analyzer, Report, Whitespace};
use bugsift_retrieve::{Bm25, Index, Pipeline, Retriever};
use clap::Parser;
use tantivy::collector::{MultiCollector, TopDocs};
use tantivy::query::BooleanQuery;
use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{
    Language, LowerCaser, SimpleTokenizer, Stemmer, StopWordFilter, TextAnalyzer,
    WhitespaceTokenizer,
};
use tantivy::{IndexWriter, Term, doc};

const TOP: usize = 20;

#[derive(Parser)]
struct Options {
    /// A file of reports.
    set: PathBuf,
    /// How many of the last reports are queries.
    #[arg(long, default_value_t = 500)]
    queries: usize,
    /// How often each engine runs. Its best figures are printed.
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Runs only this engine.
    #[arg(long, value_parser = ["bugsift", "tantivy"])]
    engine: Option<String>,
}

/// Searches for the report with this number, and says whether it is among the results.
type Search<'a> = Box<dyn FnMut(usize) -> Result<bool> + 'a>;

fn bugsift(reports: &[Report], analyzer: impl Analyzer + 'static) -> Result<Search<'_>> {
    let model = Bm25::default().fit(&Index::of_reports(reports, analyzer)?.snapshot()?)?;
    Ok(Box::new(move |number| {
        let report = &reports[number];
        Ok(model.retrieve(&report.into(), TOP)?.ids().any(|id| id == report.id))
    }))
}

/// One field in memory, with frequencies but no positions and nothing stored: tantivy's least work.
fn tantivy(reports: &[Report], mut analyzer: TextAnalyzer) -> Result<Search<'_>> {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("words")
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    let field =
        schema.add_text_field("text", TextOptions::default().set_indexing_options(indexing));
    let index = tantivy::Index::create_in_ram(schema.build());
    index.tokenizers().register("words", analyzer.clone());
    let mut writer: IndexWriter = index.writer_with_num_threads(1, 1 << 30)?;
    for report in reports {
        writer.add_document(doc!(field => report.text()))?;
    }
    writer.commit()?;
    let searcher = index.reader()?.searcher();
    Ok(Box::new(move |number| {
        let mut terms = BTreeSet::new();
        analyzer.token_stream(&reports[number].text()).process(&mut |token| {
            if !terms.contains(&token.text) {
                terms.insert(token.text.clone());
            }
        });
        let terms = terms.iter().map(|term| Term::from_field_text(field, term)).collect();
        let query = BooleanQuery::new_multiterms_query(terms);
        // Alone, `TopDocs` prunes by block-max WAND, which is several times slower on queries this
        // long. In a `MultiCollector` it scores every match.
        let mut collectors = MultiCollector::new();
        let best = collectors.add_collector(TopDocs::with_limit(TOP).order_by_score());
        let hits = best.extract(&mut searcher.search(&query, &collectors)?);
        Ok(hits.iter().any(|(_, address)| address.doc_id as usize == number))
    }))
}

fn english() -> Result<TextAnalyzer> {
    let stop_words = StopWordFilter::new(Language::English).context("no English stop words")?;
    let words = TextAnalyzer::builder(SimpleTokenizer::default()).filter(LowerCaser);
    Ok(words.filter(stop_words).filter(Stemmer::new(Language::English)).build())
}

fn analysed(reports: &[Report]) -> Vec<Report> {
    let pipeline = Pipeline::default();
    let terms = |text: &str| pipeline.terms(text).join(" ");
    reports.iter().map(|raw| Report::new(&raw.id, terms(&raw.title), terms(&raw.body))).collect()
}

fn main() -> Result<()> {
    let options = Options::parse();
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let texts = bugsift_reports::read(&options.set)?;
    let terms = analysed(&texts);
    let queries = texts.len().saturating_sub(options.queries)..texts.len();
    ensure!(!queries.is_empty() && options.rounds > 0, "there is nothing to time");

    let engines: [(_, _, &dyn Fn() -> _); 4] = [
        ("bugsift", "text", &|| bugsift(&texts, Pipeline::default())),
        ("tantivy", "text", &|| tantivy(&texts, english()?)),
        ("bugsift", "terms", &|| bugsift(&terms, Whitespace)),
        ("tantivy", "terms", &|| tantivy(&terms, WhitespaceTokenizer::default().into())),
    ];
    for (engine, input, build) in engines {
        if options.engine.as_ref().is_some_and(|only| only != engine) {
            continue;
        }
        let (mut index_s, mut median, mut mean) = (f64::MAX, f64::MAX, f64::MAX);
        let mut found = 0;
        for _ in 0..options.rounds {
            let start = Instant::now();
            let mut search = build()?;
            index_s = index_s.min(start.elapsed().as_secs_f64());
            let mut times = Vec::new();
            for number in queries.clone() {
                let start = Instant::now();
                found += usize::from(search(number)?);
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
            times.sort_by(f64::total_cmp);
            median = median.min(times[times.len() / 2]);
            mean = mean.min(times.iter().sum::<f64>() / times.len() as f64);
        }
        let line = serde_json::json!({
            "engine": engine, "input": input, "index_s": index_s,
            "query_ms_median": median, "query_ms_mean": mean,
            "finds_itself": found as f64 / (options.rounds * queries.len()) as f64,
        });
        println!("{line}");
    }
    Ok(())
}
