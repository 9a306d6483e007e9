//! Remembers the latest ids of requests or events, in bounded memory.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
};

use parking_lot::Mutex;

/// At least so many are kept. That is over five minutes of them at 100 a second.
const KEPT: usize = 1 << 15;

#[derive(Default)]
pub(super) struct RecentIds {
    hasher: RandomState,
    /// The hashes of the newer ids, and of the older ones.
    ids: Mutex<[HashSet<u64>; 2]>,
}

impl RecentIds {
    pub fn insert(&self, id: &str) {
        let [newer, older] = &mut *self.ids.lock();
        if newer.len() == KEPT {
            *older = std::mem::take(newer);
        }
        newer.insert(self.hasher.hash_one(id));
    }

    pub fn contains(&self, id: &str) -> bool {
        self.ids.lock().iter().any(|ids| ids.contains(&self.hasher.hash_one(id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_latest_ids_and_forgets_old_ones() {
        let ids = RecentIds::default();
        (0..=2 * KEPT).for_each(|id| ids.insert(&id.to_string()));
        assert_eq!([KEPT - 1, KEPT, 2 * KEPT].map(|id| ids.contains(&id.to_string())), [false, true, true]);
    }
}
