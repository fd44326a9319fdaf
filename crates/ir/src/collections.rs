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
///
/// It is a hash table with separate chaining. Nothing is ever removed, so the entries lie in one vector.
#[derive(Clone)]
pub struct Interner<Id> {
    /// For each bucket, the index of its newest entry.
    heads: Vec<u32>,
    entries: Vec<Entry<Id>>,
}

#[derive(Clone)]
struct Entry<Id> {
    hash: KeyHash,
    id: Id,
    /// The index of the next older entry in its bucket.
    next: u32,
}

/// The index that ends a chain of entries.
const NO_ENTRY: u32 = u32::MAX;

impl<Id> Default for Interner<Id> {
    fn default() -> Self {
        Self { heads: Vec::new(), entries: Vec::new() }
    }
}

impl<Id> std::fmt::Debug for Interner<Id> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Interner({} entries)", self.entries.len())
    }
}

/// The hash of an [`Interner`]'s key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct KeyHash(u32);

impl KeyHash {
    /// Hashes `key`.
    pub fn of(key: impl Hash) -> Self {
        // Fibonacci hashing: the top bits of the product, which choose the bucket, depend on all the others.
        let mixed = FxBuildHasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self((mixed >> 32) as u32)
    }

    /// Scales the hash to a number below `count`.
    #[inline]
    fn bucket(self, count: usize) -> usize {
        ((u64::from(self.0) * count as u64) >> 32) as usize
    }
}

impl<Id: Copy> Interner<Id> {
    /// The entry whose key is the one hashed. Of several it is the newest.
    #[inline]
    pub fn find(&mut self, hash: KeyHash, has_key: impl FnMut(Id) -> bool) -> Option<&mut Id> {
        let index = self.index_of(hash, has_key)?;
        Some(&mut self.entries[index].id)
    }

    /// The same, for a set whose entries never change, so that no two have one key.
    #[inline]
    pub fn find_unique(&self, hash: KeyHash, has_key: impl FnMut(Id) -> bool) -> Option<Id> {
        Some(self.entries[self.index_of(hash, has_key)?].id)
    }

    #[inline]
    fn index_of(&self, hash: KeyHash, mut has_key: impl FnMut(Id) -> bool) -> Option<usize> {
        let mut index = *self.heads.get(hash.bucket(self.heads.len()))? as usize;
        loop {
            let entry = self.entries.get(index)?;
            if entry.hash == hash && has_key(entry.id) {
                return Some(index);
            }
            index = entry.next as usize;
        }
    }

    /// Adds an id whose key is not in the set.
    #[inline]
    pub fn insert(&mut self, hash: KeyHash, id: Id) {
        if self.entries.len() == self.heads.len() {
            self.reserve((2 * self.entries.len()).max(32));
        }
        let bucket = hash.bucket(self.heads.len());
        let next = std::mem::replace(&mut self.heads[bucket], self.entries.len() as u32);
        self.entries.push(Entry { hash, id, next });
    }

    /// Makes room for `additional` more entries.
    pub fn reserve(&mut self, additional: usize) {
        let count = self.entries.len() + additional;
        if count <= self.heads.len() {
            return;
        }
        self.entries.reserve(additional);
        self.heads = vec![NO_ENTRY; count];
        for (entry, index) in self.entries.iter_mut().zip(0..) {
            entry.next = std::mem::replace(&mut self.heads[entry.hash.bucket(count)], index);
        }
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

#[cfg(test)]
mod tests {
    use super::{Interner, KeyHash};

    #[test]
    fn an_interner_keeps_its_entries_as_it_grows() {
        // Each hash serves four keys.
        let hash = |id: u32| KeyHash::of(id / 4);
        let mut interner = Interner::default();
        for id in 0..1000 {
            assert_eq!(interner.find(hash(id), |other| other == id), None);
            interner.insert(hash(id), id);
        }
        for id in 0..1000 {
            assert_eq!(interner.find(hash(id), |other| other == id).copied(), Some(id));
            assert_eq!(interner.find(hash(id), |_| true).copied(), Some(id | 3));
        }
    }
}
