//! The only hash containers in the compiler, and a counting sort.
//!
//! Output must never follow a hash. [`Lookup`] and [`Interner`] cannot be iterated at all, and
//! [`OrderedMap`] iterates in the order of insertion. Clippy bans every other kind.
#![allow(clippy::disallowed_types)]

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

/// A map that iterates in the order of insertion.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, FxBuildHasher>;

/// A map that answers questions about one key at a time.
#[derive(Clone)]
pub struct Lookup<K, V>(hashbrown::HashMap<K, V, FxBuildHasher>);

impl<K, V> Default for Lookup<K, V> {
    fn default() -> Self {
        Self(hashbrown::HashMap::default())
    }
}

impl<K, V> std::fmt::Debug for Lookup<K, V> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Lookup({} entries)", self.0.len())
    }
}

impl<K: Hash + Eq, V> Lookup<K, V> {
    /// The value stored under `key`.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.0.get(key)
    }

    /// The same, to change.
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.0.get_mut(key)
    }

    /// The value stored under `key`, which `make` supplies if there is none.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.0.entry(key).or_insert_with(make)
    }

    /// Stores `value` and returns the one that it replaces.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.0.insert(key, value)
    }

    /// Takes out the value stored under `key`.
    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.0.remove(key)
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Forgets every entry and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// A set of ids whose keys are stored elsewhere, such as instructions by what they compute (*hash consing*).
#[derive(Clone)]
pub struct Interner<Id>(hashbrown::HashTable<(u32, Id)>);

impl<Id> Default for Interner<Id> {
    fn default() -> Self {
        Self(hashbrown::HashTable::new())
    }
}

impl<Id> std::fmt::Debug for Interner<Id> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Interner({} entries)", self.0.len())
    }
}

/// The hash of an [`Interner`]'s key.
#[derive(Clone, Copy)]
pub struct KeyHash(u32);

impl KeyHash {
    /// Hashes `key`.
    pub fn of(key: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one(key) as u32)
    }

    /// The table reads both the top and the bottom bits of a 64-bit hash.
    fn widened(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

impl<Id: Copy + Ord> Interner<Id> {
    /// The entry whose key is the one hashed. Of several it is the least, for their order depends on the host.
    #[inline]
    pub fn find(&mut self, hash: KeyHash, mut has_key: impl FnMut(Id) -> bool) -> Option<&mut Id> {
        let candidates = self.0.iter_hash_mut(hash.widened());
        candidates.filter(|(stored, id)| *stored == hash.0 && has_key(*id)).map(|(_, id)| id).min()
    }

    /// The same, for a set in which no two entries have one key. The search can stop at the first.
    #[inline]
    pub fn find_unique(&self, hash: KeyHash, mut has_key: impl FnMut(Id) -> bool) -> Option<Id> {
        self.0.find(hash.widened(), |&(stored, id)| stored == hash.0 && has_key(id)).map(|&(_, id)| id)
    }

    /// Adds an id whose key is not in the set.
    pub fn insert(&mut self, hash: KeyHash, id: Id) {
        self.0.insert_unique(hash.widened(), (hash.0, id), |&(stored, _)| KeyHash(stored).widened());
    }

    /// Makes room for `additional` more entries.
    pub fn reserve(&mut self, additional: usize) {
        self.0.reserve(additional, |&(stored, _)| KeyHash(stored).widened());
    }
}

/// A stable counting sort by keys below `count`. Also gives where each key starts, and where the last ends.
pub fn group_by<'a, T: Copy + 'a>(
    items: impl IntoIterator<Item = &'a T, IntoIter: DoubleEndedIterator + Clone>,
    count: usize,
    key: impl Fn(&T) -> usize,
) -> (Vec<u32>, Vec<T>) {
    let items = items.into_iter();
    let mut starts = vec![0; count + 1];
    for item in items.clone() {
        starts[key(item)] += 1;
    }
    // After this, each entry is where its key ends. Placing the items from the back moves it to where the key starts.
    for index in 1..=count {
        starts[index] += starts[index - 1];
    }
    let mut sorted = match items.clone().next() {
        Some(&first) => vec![first; starts[count] as usize],
        None => Vec::new(),
    };
    for item in items.rev() {
        let start = &mut starts[key(item)];
        *start -= 1;
        sorted[*start as usize] = *item;
    }
    (starts, sorted)
}
