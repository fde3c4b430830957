use std::cmp::Reverse;
use std::collections::BTreeMap;

use bugsift_core::{Error, Result};

use crate::{Model, Word};

/// Two words are linked if each is among this many nearest of the other.
const LINKS: usize = 10;
const MOST_ROUNDS: usize = 20;

impl Model {
    /// Groups of words that are alike: the largest group first, and in each the commonest word.
    ///
    /// Two words are linked if each is among the other's ten nearest and their similarity is at
    /// least `threshold`. Each word then joins the group that its links weigh most in, until none
    /// moves. Words that stay alone are left out.
    pub fn clusters(&self, threshold: f32) -> Result<Vec<Vec<Word<'_>>>> {
        if !(0.0..=1.0).contains(&threshold) {
            return Err(Error::parameter("threshold", "it must be from 0 to 1"));
        }
        let nearest = self.neighbour_table(LINKS)?;
        let links = nearest.filter_map(|word, other, score| {
            let is_mutual = nearest.row(other as usize).columns.contains(&(word as u32));
            (is_mutual && score >= threshold).then_some(score)
        });

        let mut group_of: Vec<u32> = self.words.ids().collect();
        for _ in 0..MOST_ROUNDS {
            let before = group_of.clone();
            for (word, links) in links.rows().enumerate() {
                let mut pull = BTreeMap::<u32, f32>::new();
                for (other, score) in links.iter() {
                    *pull.entry(group_of[other as usize]).or_default() += score;
                }
                if let Some((group, _)) = pull.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
                    group_of[word] = group;
                }
            }
            if group_of == before {
                break;
            }
        }

        let mut groups = vec![Vec::new(); group_of.len()];
        self.words().zip(group_of).for_each(|(word, group)| groups[group as usize].push(word));
        groups.retain(|group| group.len() > 1);
        groups.iter_mut().for_each(|group| group.sort_by_key(|word| Reverse(word.count)));
        groups.sort_by_key(|group| (Reverse(group.len()), group[0].term));
        Ok(groups)
    }
}
