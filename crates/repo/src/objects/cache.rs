use std::hash::Hash;

use foldhash::HashMap;

/// A cache of bounded size that forgets what went unused for a whole generation.
///
/// It approximates least-recently-used at the cost of a plain hash map.
pub(super) struct Generations<K, V> {
    young: HashMap<K, (V, usize)>,
    old: HashMap<K, (V, usize)>,
    young_bytes: usize,
    max_bytes: usize,
}

impl<K: Hash + Eq + Copy, V: Clone> Generations<K, V> {
    pub(super) fn new(max_bytes: usize) -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), young_bytes: 0, max_bytes }
    }

    pub(super) fn get(&mut self, key: K) -> Option<V> {
        if let Some((value, _)) = self.young.get(&key) {
            return Some(value.clone());
        }
        let (value, bytes) = self.old.remove(&key)?;
        self.put(key, value.clone(), bytes);
        Some(value)
    }

    pub(super) fn put(&mut self, key: K, value: V, bytes: usize) {
        if self.young_bytes > self.max_bytes / 2 {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            self.young_bytes = 0;
        }
        self.young_bytes += bytes + size_of::<(K, V)>();
        self.young.insert(key, (value, bytes));
    }
}
