//! A buffer of instructions.

use std::ops::{Deref, DerefMut};

use nanoshade_ir::{Encoding, Op};
use smallvec::SmallVec;

/// The operands of one instruction.
pub(crate) type Words = SmallVec<[u32; 12]>;

/// One section of a module. It dereferences to its words.
#[derive(Default)]
pub(crate) struct Section {
    words: Vec<u32>,
    has_overflowed: bool,
}

impl Section {
    pub fn with_capacity(capacity: usize) -> Section {
        Section { words: Vec::with_capacity(capacity), has_overflowed: false }
    }

    /// Writes a whole instruction.
    pub fn write(&mut self, op: Op, operands: &[u32]) {
        let count = 1 + operands.len();
        self.has_overflowed |= count > u16::MAX.into();
        self.words.push((count as u32) << 16 | opcode(op));
        self.extend(operands);
    }

    /// Writes an instruction whose last operand is a string.
    pub fn write_text(&mut self, op: Op, operands: &[u32], text: &str) {
        let start = self.begin();
        self.extend(operands);
        self.words.extend(string(text));
        self.end(start, op);
    }

    /// Starts an instruction whose operands will be pushed one by one, and returns its position.
    #[inline]
    pub fn begin(&mut self) -> usize {
        self.words.push(0);
        self.words.len() - 1
    }

    /// Ends the instruction at `start`.
    #[inline]
    pub fn end(&mut self, start: usize, op: Op) {
        self.end_as(start, opcode(op));
    }

    /// Likewise, for an opcode that the grammar may not have.
    #[inline]
    pub fn end_as(&mut self, start: usize, opcode: u32) {
        let count = self.words.len() - start;
        self.has_overflowed |= count > u16::MAX.into();
        self.words[start] = (count as u32) << 16 | opcode;
    }

    #[inline]
    pub fn push(&mut self, word: u32) {
        self.words.push(word);
    }

    #[inline]
    pub fn extend(&mut self, words: &[u32]) {
        self.words.extend_from_slice(words);
    }

    /// Moves the instructions of `other` to `position`.
    pub fn insert(&mut self, position: usize, other: &mut Section) {
        if !other.is_empty() {
            self.words.splice(position..position, other.words.drain(..));
        }
    }

    /// Whether an instruction has had more words than its first can count.
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    pub fn into_words(self) -> Vec<u32> {
        self.words
    }
}

impl Deref for Section {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.words
    }
}

impl DerefMut for Section {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }
}

#[inline]
pub(crate) fn opcode(op: Op) -> u32 {
    match op.encoding() {
        Encoding::Core(opcode) => opcode.into(),
        Encoding::Extended { .. } => spirv::Op::ExtInst as u32,
        Encoding::Internal => panic!("no pass removed {op:?}"),
    }
}

/// A literal string: its bytes, then zeros to the end of a word. As in C, it ends at any zero that it holds.
pub(crate) fn string(text: &str) -> impl Iterator<Item = u32> {
    let (whole, rest) =
        text.as_bytes()[..memchr::memchr(0, text.as_bytes()).unwrap_or(text.len())].as_chunks();
    let last = rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
    whole.iter().map(|&bytes| u32::from_le_bytes(bytes)).chain([last])
}
