//! One sort for the whole compiler. The standard library's is compiled anew for each type of key, at up to 10 KB.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// Sorting that costs little code.
pub trait Sort<T> {
    /// Sorts stably by `key`, which it works out once for each item.
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Sort<T> for [T] {
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() > 1 {
            let keys: Vec<K> = self.iter().map(key).collect();
            sort(keys.len(), &|a, b| keys[a].cmp(&keys[b]), &mut |a, b| self.swap(a, b));
        }
    }
}

/// `compare` takes the positions that items had before any `swap`.
#[inline(never)]
fn sort(count: usize, compare: &dyn Fn(usize, usize) -> Ordering, swap: &mut dyn FnMut(usize, usize)) {
    let mut sources: SmallVec<[u32; 32]> = (0..count as u32).collect();
    sources.sort_unstable_by(|&a, &b| compare(a as usize, b as usize).then(a.cmp(&b)));
    // Each cycle of the permutation is followed once, and marked as done on the way.
    for start in 0..count {
        let mut position = start;
        loop {
            let source = std::mem::replace(&mut sources[position], position as u32) as usize;
            if source == start || source == position {
                break;
            }
            swap(position, source);
            position = source;
        }
    }
}

#[test]
fn it_agrees_with_the_standard_stable_sort() {
    for count in 0..100u32 {
        let mut items: Vec<_> =
            (0..count).map(|index| (index.wrapping_mul(2_654_435_761) >> 28, index)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        items.order_by(|item| item.0);
        assert_eq!(items, expected);
    }
}
