use bugsift_core::{Neighbour, Result, WordSimilarity};
use bugsift_index::{Postings, TermId};
use bugsift_math::TopK;

use super::AssociationModel;
use super::panel::{LANES, Panel};
use crate::by_term::term_of_word;

impl WordSimilarity for AssociationModel {
    fn similarity(&self, a: &str, b: &str) -> Result<Option<f32>> {
        let snapshot = &self.snapshot;
        let (Some(a), Some(b)) = (term_of_word(snapshot, a)?, term_of_word(snapshot, b)?) else {
            return Ok(None);
        };
        let (mut first, mut second) = (Postings::default(), Postings::default());
        snapshot.read_postings(a, &mut first)?;
        snapshot.read_postings(b, &mut second)?;
        let mut holds_first = vec![false; snapshot.len()];
        first.positions().iter().for_each(|&position| holds_first[position as usize] = true);
        let both = second.positions().iter().filter(|&&at| holds_first[at as usize]).count();
        Ok(Some(self.measure(both as u32, first.len() as u32, second.len() as u32)))
    }

    /// Only words of positive similarity are listed. Ties go to the word that was used first.
    fn neighbours(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        Ok(self.neighbours_of_each(&[word], top)?.concat())
    }

    fn neighbours_of_each(&self, words: &[&str], top: usize) -> Result<Vec<Vec<Neighbour>>> {
        let mut known = Vec::new();
        for (place, word) in words.iter().enumerate() {
            known.extend(term_of_word(&self.snapshot, word)?.map(|term| (place, term)));
        }
        let mut lists = vec![Vec::new(); words.len()];
        let mut panel = Panel::new(self);
        for batch in known.chunks(LANES) {
            panel.measure(batch.iter().map(|&(_, term)| term), |_, _, _| ())?;
            for (lane, &(place, own)) in batch.iter().enumerate() {
                lists[place] = self.closest(&panel, lane, own, top)?;
            }
        }
        Ok(lists)
    }
}

impl AssociationModel {
    fn closest(
        &self,
        panel: &Panel<'_>,
        lane: usize,
        own: TermId,
        top: usize,
    ) -> Result<Vec<Neighbour>> {
        let terms = self.snapshot.term_statistics()?.terms();
        let mut best = TopK::new(top.min(terms.len()));
        for (place, &term) in (0..).zip(terms) {
            let similarity = panel.similarity(lane, term);
            if similarity > 0.0 && term != own {
                best.push(place, similarity);
            }
        }
        let spell = |(place, score): (u32, f32)| {
            Ok(Neighbour::new(self.snapshot.spelling(terms[place as usize])?, score))
        };
        best.into_sorted().into_iter().map(spell).collect()
    }
}
