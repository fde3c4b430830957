//! Reads a report once for all signals: its terms by section, the names that it drops, its frames.

use bugsift_core::{Analyzer, Interner, Query, Result};
use bugsift_index::{QueryTerm, Snapshot};
use bugsift_retrieve::Tf;
use bugsift_text::{Sections, split_identifier};
use foldhash::{HashMap, HashSet};

use crate::boilerplate::without_boilerplate;

/// Past this, a report is a pasted log.
pub(crate) const MOST_BYTES: usize = 1 << 17;
const MOST_TERMS: usize = 1000;
const MOST_NAMES: usize = 1500;
const MOST_FRAMES: usize = 400;
/// Authors state the problem first, and their versions and settings last.
const OPENING_TERMS: usize = 40;

/// One distinct term, and how often each part of the report uses it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub(crate) title: f32,
    pub(crate) prose: f32,
    /// The share of `prose` that is near its start.
    pub(crate) opening: f32,
    pub(crate) code: f32,
    pub(crate) trace: f32,
    /// In quotes of code within a sentence, or in the whole of a compound identifier.
    pub(crate) name: f32,
    /// In the type and message of an exception.
    pub(crate) error: f32,
    /// The weight that query expansion gave it.
    pub(crate) added: f32,
}

impl Usage {
    /// Stands in for that of a name that is no term.
    pub(crate) fn of(mention: &Mention) -> Self {
        let [title, prose, code] =
            [mention.in_title, mention.in_prose, mention.in_code].map(f32::from);
        Self { title, prose, code, name: mention.count + 2.0 * title, ..Self::default() }
    }

    /// Its weight in the report as a whole.
    pub(crate) fn weight(&self) -> f32 {
        let body = self.prose + 0.5 * self.opening + 0.6 * self.code + 0.3 * self.trace;
        Tf::Log.weight(body + self.added) + 2.0 * self.title.min(1.0)
    }
}

/// A word as it is spelled, which may name something in the code.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mention {
    pub(crate) in_title: bool,
    pub(crate) in_prose: bool,
    pub(crate) in_code: bool,
    /// In quotes of code within a sentence.
    pub(crate) is_quoted: bool,
    /// Compound, qualified, called, quoted or capitalised within a sentence, as an ordinary word is not.
    pub(crate) is_identifier: bool,
    /// The report's own example defines it.
    pub(crate) is_local: bool,
    pub(crate) is_called: bool,
    /// It ends a dotted name or a path.
    pub(crate) is_member: bool,
    pub(crate) is_imported: bool,
    /// As a keyword argument is.
    pub(crate) is_assigned: bool,
    pub(crate) count: f32,
    /// How many names the report had used when it last used this one.
    pub(crate) last_use: u32,
}

impl Mention {
    /// Whether a common word, spelled `name`, is written so that it must mean something in the code.
    pub(crate) fn is_code(&self, name: &str) -> bool {
        let is_used = self.is_quoted || self.is_member || self.is_called;
        self.is_identifier && (is_used || name.starts_with(char::is_uppercase))
    }

    /// Takes in another spelling of the same word.
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.in_title |= other.in_title;
        self.in_prose |= other.in_prose;
        self.in_code |= other.in_code;
        self.is_quoted |= other.is_quoted;
        self.is_identifier |= other.is_identifier;
        self.is_local |= other.is_local;
        self.is_called |= other.is_called;
        self.is_member |= other.is_member;
        self.is_imported |= other.is_imported;
        self.is_assigned |= other.is_assigned;
        self.count += other.count;
        self.last_use = self.last_use.max(other.last_use);
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub(crate) path: Option<String>,
    pub(crate) function: Option<String>,
    pub(crate) line: Option<u32>,
    /// Which of the report's traces it is in.
    pub(crate) trace: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Clues {
    pub(crate) title: String,
    pub(crate) body: String,
    pub(crate) sections: Sections,
    terms: Interner,
    usages: Vec<Usage>,
    names: Interner,
    mentions: Vec<Mention>,
    /// How many times it uses any name.
    pub(crate) uses: u32,
    /// Dotted names and paths outside traces, such as `models.Model.save` and `src/io.c`.
    pub(crate) chains: Interner,
    /// Innermost first within each trace.
    pub(crate) frames: Vec<Frame>,
}

impl Clues {
    pub(crate) fn new(query: &Query, analyzer: &dyn Analyzer) -> Self {
        let start = |text: &str| text[..text.floor_char_boundary(MOST_BYTES)].to_owned();
        let (title, body) =
            (start(&query.report.title), without_boilerplate(&start(&query.report.body)));
        let sections = Sections::of(&body);
        let mut clues = Self::default();
        clues.count(analyzer, &title, |usage| usage.title += 1.0);
        let mut seen = 0;
        clues.count(analyzer, &sections.prose, |usage| {
            seen += 1;
            usage.prose += 1.0;
            usage.opening += f32::from(seen <= OPENING_TERMS);
        });
        clues.count(analyzer, &sections.code, |usage| usage.code += 1.0);
        sections
            .traces
            .iter()
            .for_each(|trace| clues.count(analyzer, trace, |usage| usage.trace += 1.0));
        for alternative in query.groups.iter().flat_map(|group| &group.alternatives) {
            clues.count(analyzer, &alternative.word, |usage| {
                usage.added += alternative.score.max(0.0)
            });
        }
        for (number, trace) in sections.parsed_traces().into_iter().enumerate() {
            for text in [trace.exception, trace.message].into_iter().flatten() {
                clues.count(analyzer, text, |usage| usage.error += 1.0);
                clues.mention(text, |mention| mention.in_code = true);
            }
            clues.frames.extend(trace.frames.iter().map(|frame| Frame {
                path: frame.path(),
                function: frame.function.map(str::to_owned),
                line: frame.line,
                trace: number,
            }));
        }
        clues.frames.truncate(MOST_FRAMES);

        clues.mention(&title, |mention| mention.in_title = true);
        for quote in title.lines().chain(body.lines()).flat_map(quotes) {
            clues.mention(quote, |mention| {
                (mention.is_quoted, mention.is_identifier) = (true, true)
            });
        }
        clues.mention(&sections.prose, |mention| mention.in_prose = true);
        clues.mention(&sections.code, |mention| mention.in_code = true);
        // Reading the markup drops the targets of links, which often point at the code.
        for link in body.split(['(', ')']).filter(|piece| piece.starts_with("http")) {
            clues.mention(link.split_whitespace().next().unwrap_or(link), |_| ());
        }
        let identifiers =
            clues.mentions().filter(|(_, mention)| mention.is_identifier && !mention.is_local);
        let wholes: Vec<_> = identifiers
            .filter_map(|(name, it)| Some((analyzer.terms(name).into_iter().next()?, *it)))
            .collect();
        for (whole, mention) in wholes {
            if let Some(term) = clues.terms.get(&whole) {
                clues.usages[term as usize].name +=
                    mention.count + 2.0 * f32::from(mention.in_title);
            }
        }
        Self { title, body, sections, ..clues }
    }

    /// The distinct terms, in the order of first use.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (&str, &Usage)> {
        self.terms.iter().zip(&self.usages)
    }

    pub(crate) fn usage(&self, term: &str) -> Option<&Usage> {
        self.terms.get(term).map(|term| &self.usages[term as usize])
    }

    /// The distinct words outside traces, in the order of first use.
    pub(crate) fn mentions(&self) -> impl Iterator<Item = (&str, &Mention)> {
        self.names.iter().zip(&self.mentions)
    }

    pub(crate) fn mention_of(&self, name: &str) -> Option<&Mention> {
        self.names.get(name).map(|name| &self.mentions[name as usize])
    }

    /// For each term, the first word or part of a word that gives it.
    pub(crate) fn spellings(&self, analyzer: &dyn Analyzer) -> HashMap<String, String> {
        let words =
            [&self.title, &self.body].into_iter().flat_map(|text| text.split(|c| !is_word(c)));
        let (mut seen, mut spellings) = (HashSet::default(), HashMap::default());
        for word in words.filter(|word| seen.insert(*word)).take(MOST_NAMES) {
            for form in [word].into_iter().chain(split_identifier(word)) {
                if let Some(term) = analyzer.terms(form).into_iter().next() {
                    spellings.entry(term).or_insert_with(|| form.to_owned());
                }
            }
        }
        spellings
    }

    /// The terms that `snapshot` knows.
    pub(crate) fn terms_in(&self, snapshot: &Snapshot) -> Result<Terms> {
        let known =
            self.terms().map(|(term, usage)| Ok(snapshot.term_id(term)?.map(|id| (id, *usage))));
        known.filter_map(Result::transpose).collect::<Result<_>>().map(Terms)
    }

    fn count(&mut self, analyzer: &dyn Analyzer, text: &str, mut note: impl FnMut(&mut Usage)) {
        analyzer.analyze(text, &mut |term| {
            if let Some(usage) = entry(&mut self.terms, &mut self.usages, term, MOST_TERMS) {
                note(usage);
            }
        });
    }

    fn mention(&mut self, text: &str, note: impl Fn(&mut Mention)) {
        let is_link = |c: char| matches!(c, '.' | ':' | '#' | '/' | '\\' | '-' | '$');
        let (mut previous, mut is_mid_sentence) = ("", false);
        for piece in text.split_inclusive(|c| !is_word(c) && !is_link(c)) {
            let chain = piece.trim_matches(|c| !is_word(c));
            let is_qualified = chain.contains(['.', ':', '#', '/', '\\']);
            if is_qualified && self.chains.len() < MOST_NAMES {
                self.chains.intern(chain);
            }
            let is_url = chain.contains("://");
            let is_defined =
                matches!(previous, "class" | "def" | "fn" | "func" | "function" | "struct");
            // A single letter is a variable, unless it is a capital that is called, as in `Q(…)`.
            let is_name = |name: &&str| {
                name.len() > 1 || (name.starts_with(char::is_uppercase) && piece.ends_with('('))
            };
            for name in chain.split(|c| !is_word(c)).filter(is_name).filter(|_| !is_url) {
                let Some(mention) = entry(&mut self.names, &mut self.mentions, name, MOST_NAMES)
                else {
                    continue;
                };
                let is_compound = name.contains('_') || split_identifier(name).nth(1).is_some();
                let is_capitalised = name.starts_with(char::is_uppercase) && is_mid_sentence;
                mention.is_identifier |=
                    is_compound || is_qualified || is_capitalised || piece.ends_with('(');
                mention.is_local |=
                    is_defined && mention.count == 0.0 && piece.ends_with(['(', ':']);
                let is_last = chain.ends_with(name);
                mention.is_called |= is_last && piece.ends_with('(');
                mention.is_assigned |= is_last && piece.ends_with('=');
                mention.is_member |= is_qualified && is_last;
                mention.is_imported |= previous == "import";
                mention.count += 1.0;
                self.uses += 1;
                mention.last_use = self.uses;
                note(mention);
            }
            is_mid_sentence =
                piece.strip_suffix(' ').is_some_and(|word| word.ends_with(char::is_lowercase));
            previous = if chain.is_empty() { previous } else { chain };
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The item for `key`, which is added unless there are `most` already.
fn entry<'a, T: Default>(
    keys: &mut Interner,
    items: &'a mut Vec<T>,
    key: &str,
    most: usize,
) -> Option<&'a mut T> {
    let at = if keys.len() < most { keys.intern(key) } else { keys.get(key)? };
    items.resize_with(keys.len(), T::default);
    Some(&mut items[at as usize])
}

/// What `line` quotes between backticks, or between Jira's double braces.
fn quotes(line: &str) -> impl Iterator<Item = &str> {
    let line = if line.contains("```") { "" } else { line };
    let in_braces = line.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    line.split('`').skip(1).step_by(2).chain(in_braces)
}

/// A report's terms as one index numbers them.
#[derive(Clone, Debug)]
pub(crate) struct Terms(pub(crate) Vec<(bugsift_index::TermId, Usage)>);

impl Terms {
    /// A query of the terms to which `weight` gives any.
    pub(crate) fn by(&self, weight: impl Fn(&Usage) -> f32) -> Vec<QueryTerm> {
        let weighted =
            self.0.iter().map(|(term, usage)| QueryTerm { term: *term, weight: weight(usage) });
        weighted.filter(|term| term.weight > 0.0).collect()
    }

    /// The same, with repeats counting by their logarithm.
    pub(crate) fn damped(&self, count: impl Fn(&Usage) -> f32) -> Vec<QueryTerm> {
        self.by(|usage| Tf::Log.weight(count(usage)))
    }
}
