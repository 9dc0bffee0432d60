//! Bytes as a source of choices.

use nanoshade::Options;
use nanoshade::options::{Optimization, Version};

/// Once the bytes run out, every choice is the first.
#[derive(Default)]
pub(super) struct Choices<'a>(pub std::slice::Iter<'a, u8>);

impl Choices<'_> {
    pub fn below(&mut self, count: usize) -> usize {
        self.0.next().map_or(0, |&choice| usize::from(choice) % count)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn try_pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.pick(items))
    }

    /// The options that decide which passes run.
    pub fn options(&mut self) -> Options {
        Options {
            spirv: Version::new(1, self.pick(&[0, 3, 5])),
            optimization: self.pick(&[
                Optimization::Default,
                Optimization::Speed,
                Optimization::Speed,
                Optimization::Size,
            ]),
            ..Options::default()
        }
    }
}
