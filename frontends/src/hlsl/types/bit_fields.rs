//! Bit-fields ([Classes.Bitfield]).
//!
//! Those of one type that follow one another share a member as far as they fit. A `bool` lies in a `uint`.

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Member, Scalar, Symbol, Type};
use rustc_hash::FxHashMap;

use crate::hlsl::declarations::Declared;
use crate::hlsl::{Checker, Entity};

/// Where a bit-field lies in its member.
#[derive(Clone, Copy)]
pub struct Bits {
    pub offset: u8,
    pub width: u8,
    pub is_bool: bool,
    /// One without a name is only padding.
    pub is_named: bool,
}

/// For each `bool` that was read from a bit-field, the load of its bits, through which it can be assigned to.
pub type Flags = FxHashMap<ExprId, ExprId>;

/// The integer that holds a bit-field of this type.
fn word_of(ty: Type) -> Option<Scalar> {
    if ty == Type::BOOL {
        Some(Scalar::U32)
    } else {
        ty.scalar().filter(|scalar| ty.is_scalar() && scalar.is_integer())
    }
}

impl Checker<'_> {
    /// `: NAME` is a semantic, which would silently change the layout where a bit-field's width was meant.
    pub(super) fn warn_of_named_width(&mut self, declared: &Declared) {
        if let Some(name) = declared.qualifiers.decorations.text(Decoration::Semantic)
            && word_of(declared.spelled.ty).is_some()
            && let Some(Entity::Constant(_)) = self.find(name)
        {
            let name = self.text(name).to_owned();
            self.b
                .cx
                .warning(
                    "constant-as-semantic",
                    self.b.span,
                    format!("`{name}` is a semantic here, not the constant"),
                )
                .help(format!("for a bit-field's width, write `({name})`"));
        }
    }

    /// Puts a bit-field in the last of `members`, or else in a new one. `fields` are those so far, with their members.
    pub(super) fn add_bit_field(
        &mut self,
        fields: &mut Vec<(u32, Bits)>,
        members: &mut Vec<Member>,
        member: Member,
        width: u32,
    ) -> Option<Bits> {
        let (is_bool, is_named) = (member.ty == Type::BOOL, member.name != Symbol::EMPTY);
        let Some(word) =
            word_of(member.ty).filter(|word| (u32::from(is_named)..=word.bits()).contains(&width))
        else {
            self.error("a bit-field must be an integer or a `bool`, and have from one to all of its bits");
            members.push(member);
            return None;
        };
        let (ty, width, size) = (Type::of(word), width as u8, word.bits() as u8);
        // A width of zero takes no room, and closes the member before it.
        let open =
            fields.last().filter(|&&(index, last)| index as usize + 1 == members.len() && last.width > 0);
        let offset = match (open.map(|(_, last)| last.offset + last.width), members.last_mut()) {
            (None, _) if width == 0 => return None,
            (Some(used), Some(last)) if width == 0 || (last.ty == ty && used + width <= size) => {
                if last.name == Symbol::EMPTY {
                    last.name = member.name;
                }
                used
            }
            _ => {
                members.push(Member { ty, ..member });
                0
            }
        };
        let bits = Bits { offset, width, is_bool, is_named };
        fields.push((members.len() as u32 - 1, bits));
        Some(bits)
    }

    /// The bit-field that lies in `word`.
    pub fn bit_field(&mut self, word: ExprId, bits: Bits) -> ExprId {
        let field = self.b.bits(word, bits.offset, bits.width);
        if !bits.is_bool {
            return field;
        }
        let flag = self.b.convert(field, Type::BOOL);
        self.lang.flags.insert(flag, field);
        flag
    }

    /// Applies `change` to a copy of the `bool` in a bit-field, and writes that back.
    pub fn modify_flag(
        &mut self,
        bits: ExprId,
        change: impl FnOnce(&mut Self, ExprId) -> ExprId,
        steps: &mut Steps,
    ) -> ExprId {
        let Some(place) = self.writable(bits) else { return self.b.error() };
        let place = self.b.stabilize(place, steps);
        let old = self.b.load(place);
        let old = self.b.convert(old, Type::BOOL);
        let copy = self.b.local(Symbol::EMPTY, Type::BOOL, Some(old), steps);
        let [target, new] = [copy; 2].map(|copy| self.b.load(copy));
        let result = change(self, target);
        let (result, new) = (self.b.share(result, steps), self.b.convert(new, Type::U32));
        steps.push(self.b.assign(place, new));
        result
    }
}
