/// How often two words occur, apart and together, and the measures of association that follow.
///
/// Every measure but [`pmi`](Self::pmi) is finite. A word that is in every context, or in none,
/// carries no evidence, so its similarities are 0.
///
/// ```
/// // Of 8 files, 4 hold one word, 2 hold the other, and 2 hold both.
/// let pair = bugsift_math::Cooccurrence::new(2.0, 4.0, 2.0, 8.0);
/// assert!((pair.pmi() - 2f64.ln()).abs() < 1e-12);
/// assert!((pair.normalized_pmi() - 0.5).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cooccurrence {
    ln_both: f64,
    ln_first: f64,
    ln_second: f64,
    ln_total: f64,
}

impl Cooccurrence {
    /// Of `total` contexts, `first` hold one word, `second` the other, and `both` the two.
    #[inline]
    pub fn new(both: f64, first: f64, second: f64, total: f64) -> Self {
        Self::from_logs(both.ln(), first.ln(), second.ln(), total.ln())
    }

    /// The same from the counts' natural logarithms, for loops that keep those in a table.
    #[inline]
    pub fn from_logs(ln_both: f64, ln_first: f64, ln_second: f64, ln_total: f64) -> Self {
        Self { ln_both, ln_first, ln_second, ln_total }
    }

    /// Pointwise mutual information, `ln(P(a,b) / (P(a)·P(b)))`; `-∞` for words that never meet.
    #[inline]
    pub fn pmi(self) -> f64 {
        if !self.meet() {
            return f64::NEG_INFINITY;
        }
        self.ln_both + self.ln_total - self.ln_first - self.ln_second
    }

    /// [`pmi`](Self::pmi), or 0 where that is negative.
    #[inline]
    pub fn positive_pmi(self) -> f64 {
        self.pmi().max(0.0)
    }

    /// `ln(P(a)·P(b)) / ln P(a,b) − 1`: from −1 (never together) to 1 (never apart).
    #[inline]
    pub fn normalized_pmi(self) -> f64 {
        match (self.is_evidence(), self.meet()) {
            (false, _) => 0.0,
            (true, false) => -1.0,
            (true, true) => self.pmi() / (self.ln_total - self.ln_both),
        }
    }

    /// `exp(−2·NGD)` of the normalised Google distance: from 0 (never together) to 1 (never apart).
    #[inline]
    pub fn ngd_similarity(self) -> f64 {
        if !(self.is_evidence() && self.meet()) {
            return 0.0;
        }
        let distance = (self.ln_first.max(self.ln_second) - self.ln_both)
            / (self.ln_total - self.ln_first.min(self.ln_second));
        (-2.0 * distance).exp()
    }

    #[inline]
    fn meet(self) -> bool {
        self.ln_both > f64::NEG_INFINITY
    }

    #[inline]
    fn is_evidence(self) -> bool {
        let is_partial = |ln_count| f64::NEG_INFINITY < ln_count && ln_count < self.ln_total;
        is_partial(self.ln_first) && is_partial(self.ln_second)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn measures_match_a_worked_example() {
        let pair = Cooccurrence::new(2.0, 8.0, 4.0, 32.0);
        assert_relative_eq!(pair.positive_pmi(), 2f64.ln(), epsilon = 1e-12);
        assert_relative_eq!(pair.normalized_pmi(), 5.0 / 4.0 - 1.0, epsilon = 1e-12);
        assert_relative_eq!(pair.ngd_similarity(), (-4f64 / 3.0).exp(), epsilon = 1e-12);
    }

    #[test]
    fn the_undefined_cases_are_finite() {
        let measures = |both, first, second| {
            let pair = Cooccurrence::new(both, first, second, 4.0);
            [pair.positive_pmi(), pair.normalized_pmi(), pair.ngd_similarity()]
        };
        assert_eq!(measures(4.0, 4.0, 4.0), [0.0; 3]);
        assert_eq!(measures(0.0, 0.0, 2.0), [0.0; 3]);
        assert_eq!(measures(0.0, 1.0, 2.0), [0.0, -1.0, 0.0]);
    }
}
