//! The numbers by which a bucket is ranked.

macro_rules! signals {
    ($($(#[$doc:meta])* $signal:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Signal {
            $($(#[$doc])* $signal,)*
        }

        impl Signal {
            pub(super) const ALL: &[Self] = &[$(Self::$signal),*];

            /// The key of its weight, and what an explanation calls it.
            pub(super) fn name(self) -> &'static str {
                match self {
                    $(Self::$signal => $name,)*
                }
            }
        }
    };
}

signals! {
    /// BM25F, over the best.
    Search = "search score",
    /// The cosines of TF-IDF vectors.
    Words = "words",
    Title = "title words",
    Body = "body words",
    Opening = "opening words",
    /// The share of one title's weight that is anywhere in the other report.
    QueryTitle = "query's title covered",
    ReportTitle = "report's title covered",
    /// The shared words, each over the number of reports that have it.
    Rare = "rare words",
    /// The cosine of the openings' word vectors.
    Topic = "topic",
    TitleTopic = "title topic",
    /// The cosines of the lists in the sketches.
    Letters = "title letters",
    Lines = "identical lines",
    Frames = "stack frames",
    TopFrames = "innermost frames",
    Calls = "calls in the trace",
    Tags = "tags",
    /// The share of the query's weight that is in earlier comments.
    Comments = "comments",
    NewInComments = "only in comments",

    /// For each field, the rarity of an equal value, and -1 for different values.
    SameProduct = "same product",
    OtherProduct = "other product",
    SameComponent = "same component",
    OtherComponent = "other component",
    SameVersion = "same version",
    OtherVersion = "other version",

    /// Minus the logs of the reports and of the days between the two.
    Recency = "recency",
    Days = "recency in days",
    Votes = "votes",
    Length = "length",

    /// The log of the number of reports in the bucket.
    Size = "bucket size",
    /// The search scores of the bucket's other reports.
    Support = "rest of the bucket",

}

/// A value for each signal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Signals([f32; Signal::ALL.len()]);

impl Signals {
    pub(super) fn new() -> Self {
        Self([0.0; Signal::ALL.len()])
    }

    /// A bucket is as close, by each signal, as its closest report.
    pub(super) fn raise_to(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = own.max(other));
    }
}

impl std::ops::Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl std::ops::IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}
