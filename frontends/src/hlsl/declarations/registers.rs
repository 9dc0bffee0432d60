//! `register` and `packoffset`.

use nanoshade_ir::Operand;
use nanoshade_ir::hir::{self, ExprKind as Hir};
use nanoshade_ir::spv::Decoration;

use super::qualifiers::Qualifiers;
use crate::hlsl::Checker;

impl Checker<'_> {
    /// `register(profile, t3[1], space1)`, where any part may be left out.
    pub fn register(&mut self, arguments: &[hir::ExprId], to: &mut Qualifiers) {
        for (position, &argument) in arguments.iter().enumerate() {
            let (word, extra) = match self.hir[argument].kind {
                Hir::Index { base, index } => (base, self.count(index, "a register's index").unwrap_or(0)),
                _ => (argument, 0),
            };
            match self
                .numbered(word)
                .as_ref()
                .map(|(letters, number)| (&letters[..], number.saturating_add(extra)))
            {
                Some(("space", number)) => to.decorations.set_number(Decoration::Space, number),
                Some((letter @ ("b" | "c" | "i" | "s" | "t" | "u"), number)) => {
                    let operands = [Operand::Text(self.intern(letter)), Operand::Number(number)];
                    to.decorations.set(Decoration::Register, &operands);
                }
                _ if position == 0 && arguments.len() > 1 => {}
                _ => _ = self.error("expected a register, such as `t0`, or a space, such as `space1`"),
            }
        }
    }

    /// `packoffset(c2.y)`
    pub fn pack_offset(&mut self, arguments: &[hir::ExprId], to: &mut Qualifiers) {
        let offset = arguments.first().and_then(|&argument| {
            let (word, component) = match self.hir[argument].kind {
                Hir::Member { base, name } => {
                    (base, ["xyzw", "rgba"].iter().find_map(|set| set.find(self.text(name)))?)
                }
                _ => (argument, 0),
            };
            let (_, register) = self.numbered(word).filter(|(letters, _)| letters == "c")?;
            Some(register.checked_mul(16)? + 4 * component as u32)
        });
        match offset {
            Some(offset) => to.decorations.set_number(Decoration::Offset, offset),
            None => _ = self.error("expected an offset such as `c2` or `c2.y`"),
        }
    }

    /// The letters and the number of a word such as `t3` or `space1`.
    fn numbered(&self, word: hir::ExprId) -> Option<(String, u32)> {
        let Hir::Name { name } = self.hir[word].kind else { return None };
        let text = self.text(name);
        let (letters, digits) =
            text.split_at(text.find(|character: char| character.is_ascii_digit()).unwrap_or(text.len()));
        Some((letters.to_ascii_lowercase(), if digits.is_empty() { 0 } else { digits.parse().ok()? }))
    }
}
