//! Decorations, execution modes and hints: a SPIR-V enumerant with operands.

use smallvec::SmallVec;

use crate::spv::Decoration;
use crate::{Const, Symbol};

/// An operand of an [`Annotation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A literal number or an enumerant.
    Number(u32),
    /// A constant, referred to by its id.
    Id(Const),
    /// A literal string.
    Text(Symbol),
}

/// An enumerant of kind `K` with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Annotation<K> {
    /// The enumerant.
    pub kind: K,
    /// Its operands.
    pub operands: SmallVec<[Operand; 2]>,
}

/// A set of annotations with at most one of each kind, in the order that they were first set.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Annotations<K>(SmallVec<[Annotation<K>; 1]>);

/// What is said of a variable, a struct or a member beyond its type.
pub type Decorations = Annotations<Decoration>;

impl<K: Copy + PartialEq> Annotations<K> {
    /// The operands of `kind`, if it is present.
    #[inline]
    pub fn get(&self, kind: K) -> Option<&[Operand]> {
        self.0.iter().find(|each| each.kind == kind).map(|each| &each.operands[..])
    }

    /// Whether `kind` is present.
    #[inline]
    pub fn has(&self, kind: K) -> bool {
        self.get(kind).is_some()
    }

    /// The first operand of `kind`, if that is a number.
    pub fn number(&self, kind: K) -> Option<u32> {
        let &[Operand::Number(number), ..] = self.get(kind)? else { return None };
        Some(number)
    }

    /// The first operand of `kind`, if that is text.
    pub fn text(&self, kind: K) -> Option<Symbol> {
        let &[Operand::Text(text), ..] = self.get(kind)? else { return None };
        Some(text)
    }

    /// Adds `kind`, or replaces its operands.
    pub fn set(&mut self, kind: K, operands: &[Operand]) {
        match self.0.iter_mut().find(|each| each.kind == kind) {
            Some(present) => present.operands = operands.into(),
            None => self.0.push(Annotation { kind, operands: operands.into() }),
        }
    }

    /// Adds a `kind` that takes no operands.
    pub fn add(&mut self, kind: K) {
        self.set(kind, &[]);
    }

    /// Adds or replaces a `kind` that takes one number.
    pub fn set_number(&mut self, kind: K, number: u32) {
        self.set(kind, &[Operand::Number(number)]);
    }

    /// Adds those of `outer` whose kinds are absent and that `wanted` accepts.
    pub fn inherit(&mut self, outer: &Annotations<K>, wanted: impl Fn(K) -> bool) {
        for annotation in outer.iter() {
            if wanted(annotation.kind) && !self.has(annotation.kind) {
                self.0.push(annotation.clone());
            }
        }
    }

    /// Removes `kind`, and says whether it was present.
    pub fn remove(&mut self, kind: K) -> bool {
        let before = self.0.len();
        self.retain(|each| each != kind);
        self.0.len() < before
    }

    /// Keeps only the kinds that `wanted` accepts.
    pub fn retain(&mut self, wanted: impl Fn(K) -> bool) {
        self.0.retain(|each| wanted(each.kind));
    }

    /// All of them.
    pub fn iter(&self) -> std::slice::Iter<'_, Annotation<K>> {
        self.0.iter()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Clone> Clone for Annotations<K> {
    /// Most sets are empty.
    #[inline]
    fn clone(&self) -> Self {
        Annotations(if self.0.is_empty() { SmallVec::new() } else { self.0.clone() })
    }
}

impl<K> Default for Annotations<K> {
    fn default() -> Self {
        Annotations(SmallVec::new())
    }
}

impl<K: Copy + PartialEq> FromIterator<Annotation<K>> for Annotations<K> {
    fn from_iter<I: IntoIterator<Item = Annotation<K>>>(annotations: I) -> Self {
        let mut set = Annotations::default();
        annotations.into_iter().for_each(|each| set.set(each.kind, &each.operands));
        set
    }
}

bitflags::bitflags! {
    /// The decorations that an expression or an instruction can have.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// It may be computed with 16 bits.
        const RelaxedPrecision = 1 << 0;
        /// It must be computed as written.
        const NoContraction = 1 << 1;
        /// It may differ between invocations, and selects a resource.
        const NonUniform = 1 << 2;
        /// It converts to an 8-bit float, and gives the largest finite one where that would overflow.
        const Saturated = 1 << 3;
        /// It converts a cooperative matrix, and transposes it too.
        const Transposed = 1 << 4;
        /// It points to the weights of Qualcomm's weighted sampling.
        const WeightTexture = 1 << 5;
        /// It points to a texture that Qualcomm's block matching compares.
        const BlockMatchTexture = 1 << 6;
        /// Likewise, to its sampler.
        const BlockMatchSampler = 1 << 7;
    }
}

impl Flags {
    /// The decorations that these stand for.
    pub fn decorations(self) -> impl Iterator<Item = Decoration> {
        const IN_ORDER: [Decoration; 8] = [
            Decoration::RelaxedPrecision,
            Decoration::NoContraction,
            Decoration::NonUniform,
            Decoration::SaturatedToLargestFloat8NormalConversionEXT,
            Decoration::CooperativeMatrixTransposeEXT,
            Decoration::WeightTextureQCOM,
            Decoration::BlockMatchTextureQCOM,
            Decoration::BlockMatchSamplerQCOM,
        ];
        self.iter().map(|flag| IN_ORDER[flag.bits().trailing_zeros() as usize])
    }
}
