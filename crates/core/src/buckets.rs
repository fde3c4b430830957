use foldhash::HashMap;

use crate::Report;

/// Groups of reports that duplicate links join, each rooted at its earliest report.
///
/// Reports are added oldest first and known by their position. Chains, cycles and links to newer
/// reports all end in one bucket. A link takes effect only once both of its reports are added, so
/// an evaluation that adds each report after querying with it sees only links among earlier ones.
///
/// ```
/// use bugsift_core::Buckets;
///
/// let mut buckets = Buckets::new();
/// buckets.push("1", Some("3"));
/// buckets.push("2", Some("3"));
/// assert_eq!(buckets.root_id("2"), Some("2"));
/// buckets.push("3", None);
/// assert_eq!(buckets.root_id("2"), Some("1"));
/// assert_eq!(buckets.size(0), 3);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Buckets {
    entries: Vec<Entry>,
    positions: HashMap<Box<str>, u32>,
    /// The reports that link to each id that has not been added.
    waiting: HashMap<Box<str>, Vec<u32>>,
}

#[derive(Clone, Debug)]
struct Entry {
    id: Box<str>,
    /// The member whose entry holds the bucket's `root` and `size`.
    leader: u32,
    /// The next member, in a ring.
    next: u32,
    root: u32,
    size: u32,
}

impl Buckets {
    /// No reports yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The buckets of `reports`, which are oldest first.
    pub fn of<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Self {
        let mut buckets = Self::new();
        for report in reports {
            buckets.add(report);
        }
        buckets
    }

    /// Adds the next report and returns its position.
    pub fn add(&mut self, report: &Report) -> usize {
        self.push(&report.id, report.duplicate_targets())
    }

    /// Adds the next report by its id and links, and returns its position.
    ///
    /// A repeated id takes a new position in the bucket of its first use.
    pub fn push<'a>(&mut self, id: &str, targets: impl IntoIterator<Item = &'a str>) -> usize {
        let new = u32::try_from(self.entries.len()).expect("fewer than 2^32 reports");
        self.entries.push(Entry { id: id.into(), leader: new, next: new, root: new, size: 1 });
        let first = *self.positions.entry(id.into()).or_insert(new);
        self.join(first, new);
        for earlier in self.waiting.remove(id).unwrap_or_default() {
            self.join(earlier, new);
        }
        for target in targets {
            match self.positions.get(target) {
                Some(&target) => self.join(target, new),
                None => self.waiting.entry(target.into()).or_default().push(new),
            }
        }
        new as usize
    }

    /// How many reports have been added.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether no report has been added.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The position of the report `id`.
    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).map(|&position| position as usize)
    }

    /// The id of the report at `position`. Like the methods below, it panics past the end.
    pub fn id(&self, position: usize) -> &str {
        &self.entries[position].id
    }

    /// The position of the earliest report in the bucket of the one at `position`.
    pub fn root(&self, position: usize) -> usize {
        self.leader(position).root as usize
    }

    /// How many reports are in the bucket of the one at `position`.
    pub fn size(&self, position: usize) -> usize {
        self.leader(position).size as usize
    }

    /// The positions in the bucket of the report at `position`: itself, then the rest in no order.
    pub fn members(&self, position: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(position), |&member| Some(self.entries[member].next as usize))
            .take(self.size(position))
    }

    /// The id of the earliest report in the bucket of the report `id`, if that has been added.
    pub fn root_id(&self, id: &str) -> Option<&str> {
        self.position(id).map(|position| self.id(self.root(position)))
    }

    fn leader(&self, position: usize) -> &Entry {
        &self.entries[self.entries[position].leader as usize]
    }

    /// Relabels the smaller bucket, which keeps look-ups constant and all joins O(n log n).
    fn join(&mut self, a: u32, b: u32) {
        let mut leaders = [a, b].map(|member| self.entries[member as usize].leader as usize);
        leaders.sort_by_key(|&leader| self.entries[leader].size);
        let [small, large] = leaders;
        if small == large {
            return;
        }
        let Entry { next, root, size, .. } = self.entries[small];
        let mut member = small;
        for _ in 0..size {
            self.entries[member].leader = large as u32;
            member = self.entries[member].next as usize;
        }
        let joined = &mut self.entries[large];
        joined.root = joined.root.min(root);
        joined.size += size;
        self.entries[small].next = std::mem::replace(&mut self.entries[large].next, next);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Roots by spreading the smallest position along links until nothing changes.
    fn naive_roots(links: &[Option<usize>]) -> Vec<usize> {
        let mut roots: Vec<usize> = (0..links.len()).collect();
        for _ in links {
            for (from, to) in links.iter().enumerate() {
                if let Some(to) = to.filter(|&to| to < links.len()) {
                    let root = roots[from].min(roots[to]);
                    (roots[from], roots[to]) = (root, root);
                }
            }
        }
        roots
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_prefix_has_the_buckets_of_its_own_links(
            links in prop::collection::vec(prop::option::of(0..16_usize), 0..14),
        ) {
            let mut buckets = Buckets::new();
            for (new, link) in links.iter().enumerate() {
                buckets.push(&new.to_string(), link.map(|to| to.to_string()).as_deref());
                let roots = naive_roots(&links[..=new]);
                for (position, &root) in roots.iter().enumerate() {
                    prop_assert_eq!(buckets.root(position), root);
                    let mut members: Vec<_> = buckets.members(position).collect();
                    members.sort_unstable();
                    let expected: Vec<_> = (0..=new).filter(|&m| roots[m] == root).collect();
                    prop_assert_eq!(members, expected);
                }
            }
        }
    }

    #[test]
    fn several_targets_share_one_bucket() {
        let mut buckets = Buckets::new();
        buckets.push("a", None);
        buckets.push("b", ["c", "a"]);
        buckets.push("c", None);
        assert_eq!(buckets.root_id("c"), Some("a"));
    }

    #[test]
    fn links_to_a_missing_report_join_nothing() {
        let mut buckets = Buckets::new();
        buckets.push("a", Some("gone"));
        buckets.push("b", Some("gone"));
        assert_eq!(buckets.root_id("b"), Some("b"));
    }
}
