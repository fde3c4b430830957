//! Makes a large tracker out of the real ones.
//!
//! Each report joins the first half of one real report's title and body to the second half of
//! another's. Every 20,000 reports count as a new product, whose identifiers get a suffix of their
//! own, so the vocabulary keeps growing. One report in twenty is marked a duplicate, and repeats an
//! earlier one with a third of its words dropped.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::Result;
use bugsift_dedup::{Report, Timestamp};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::sets::Data;

/// `zookeeper` is kept for the queries.
const SOURCES: [&str; 3] = ["hadoop", "activemq", "rust"];
const PRODUCT_SIZE: usize = 20_000;
const FIRST_SECOND: i64 = 1_200_000_000;
const SECONDS_APART: i64 = 300;

pub(crate) fn run(data: &Data, count: usize, out: &Path) -> Result<()> {
    let sources = SOURCES.iter().map(|set| data.reports(set)).collect::<Result<Vec<_>>>()?.concat();
    let mut file = BufWriter::new(File::create(out)?);
    for first in (0..count).step_by(PRODUCT_SIZE) {
        let batch = (first..count.min(first + PRODUCT_SIZE)).map(|number| report(&sources, number));
        bugsift_reports::write(&mut file, &batch.collect::<Result<Vec<_>>>()?)?;
    }
    Ok(())
}

fn report(sources: &[Report], number: usize) -> Result<Report> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(!(number as u64));
    let mut report = original(sources, number);
    if number % 20 == 19 {
        let target = number - 1 - 20 * random.random_range(0..=(number / 20).min(500));
        report = original(sources, target);
        for text in [&mut report.title, &mut report.body] {
            let words = text.split_inclusive(' ').enumerate();
            let kept = words.filter(|&(place, _)| place == 0 || random.random_range(0..3) > 0);
            *text = kept.map(|(_, word)| word).collect();
        }
        report.duplicate_of = Some(target.to_string());
    }
    let created = Timestamp::from_second(FIRST_SECOND + SECONDS_APART * number as i64)?;
    Ok(Report { id: number.to_string(), created: Some(created), ..report })
}

fn original(sources: &[Report], number: usize) -> Report {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(number as u64);
    let [first, second] = [(); 2].map(|()| &sources[random.random_range(0..sources.len())]);
    let product = number / PRODUCT_SIZE;
    let suffix = format!("X{}{}", letter(product), letter(product / 26));
    let join = |a: &str, b: &str| rename(&[halves(a).0, halves(b).1].join(" "), &suffix);
    let mut report =
        Report::new("", join(&first.title, &second.title), join(&first.body, &second.body));
    (report.tags, report.fields) = (first.tags.clone(), first.fields.clone());
    report.fields.insert("product".to_owned(), suffix);
    report
}

fn letter(number: usize) -> char {
    char::from(b'a' + (number % 26) as u8)
}

/// The text, cut at the first space after its middle.
fn halves(text: &str) -> (&str, &str) {
    let middle = text.floor_char_boundary(text.len() / 2);
    text.split_at(text[middle..].find(' ').map_or(text.len(), |space| middle + space))
}

/// Adds `suffix` to every word in camel case.
fn rename(text: &str, suffix: &str) -> String {
    let mut renamed = String::with_capacity(text.len() + text.len() / 8);
    let (mut is_camel, mut previous) = (false, ' ');
    for next in text.chars().chain(['\n']) {
        if is_camel && !next.is_alphanumeric() {
            renamed.push_str(suffix);
            is_camel = false;
        }
        is_camel |= previous.is_lowercase() && next.is_uppercase();
        renamed.push(next);
        previous = next;
    }
    renamed.trim().to_owned()
}
