//! A dense table that grows on demand. Most kernels use few registers, and should not pay to clear an element for each.

/// Maps every index to a value, which is the default until another is set.
pub(crate) struct GrowingTable<T>(Vec<T>);

impl<T: Copy + Default> GrowingTable<T> {
    /// A table that need not move while its indices stay below `capacity`.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    pub fn get(&self, index: usize) -> T {
        self.0.get(index).copied().unwrap_or_default()
    }

    pub fn get_mut(&mut self, index: usize) -> &mut T {
        if index >= self.0.len() {
            self.grow(index);
        }
        &mut self.0[index]
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.0.resize((index + 1).next_multiple_of(16), T::default());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_never_set_is_the_default() {
        let mut table = GrowingTable::with_capacity(4);
        *table.get_mut(32) = 7;
        assert_eq!([31, 32, 33, 1000].map(|index| table.get(index)), [0, 7, 0, 0]);
    }
}
