//! The components that a swizzle picks.

/// From one to four components of a vector, in any order. It dereferences to their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle {
    indices: [u8; 4],
    len: u8,
}

impl Swizzle {
    /// These components.
    ///
    /// # Panics
    /// If there are more than four.
    pub fn new(components: impl IntoIterator<Item = u8>) -> Swizzle {
        let mut swizzle = Swizzle { indices: [0; 4], len: 0 };
        for index in components {
            swizzle.indices[usize::from(swizzle.len)] = index;
            swizzle.len += 1;
        }
        swizzle
    }

    /// The components that `outer` picks of those that this picks.
    pub fn then(self, outer: Swizzle) -> Swizzle {
        Swizzle::new(outer.iter().map(|&index| self[usize::from(index)]))
    }
}

impl std::ops::Deref for Swizzle {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.indices[..self.len.into()]
    }
}
