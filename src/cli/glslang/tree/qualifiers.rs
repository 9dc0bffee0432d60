//! The qualifiers that glslang shows for a variable, a member or a place.

use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Field, Mode, PlaceId, PlaceKind, VariableId};
use nanoshade_ir::{Contents, Decorations, Span, Stage, TypeKind};

use super::precision::Precision;
use super::{Printer, words};

/// All that is said of something before its type.
#[derive(Clone, Default)]
pub struct Qualifiers {
    pub storage: &'static str,
    pub precision: Precision,
    pub decorations: Decorations,
    /// The rules of the block that it is, or is in.
    pub rules: Option<Rules>,
    pub is_push_constant: bool,
}

impl Printer<'_> {
    fn declared(&self, storage: &'static str, decorations: &Decorations) -> Qualifiers {
        let precision = self.declared_precision(decorations);
        Qualifiers { storage, precision, decorations: decorations.clone(), ..Qualifiers::default() }
    }

    pub fn variable_qualifiers(&self, id: VariableId) -> Qualifiers {
        let (variable, types, stage) = (&self.module[id], &self.cx.types, self.cx.options.stage);
        let (name, class) = (&self.cx.symbols[variable.name], variable.class);
        let mut qualifiers = self.declared(words::storage(class), &variable.decorations);
        let is_value = class == StorageClass::Function;
        qualifiers.storage = match self.modes.get(&id) {
            _ if is_value && qualifiers.decorations.remove(Decoration::NonWritable) => "const (read only)",
            _ if name == "@this"
                || matches!(types.kind(variable.ty), TypeKind::Opaque { .. }) && !class.is_resource() =>
            {
                "temp"
            }
            Some(Mode::In | Mode::Reference) => "in",
            Some(Mode::Out) => "out",
            Some(Mode::InOut) => "inout",
            None => words::OWN_STORAGE.into_iter().find(|&own| own == name).unwrap_or(qualifiers.storage),
        };
        let block = types.innermost_struct(variable.ty).map(|id| &types[id]);
        let is_varying = !self.cx.options.is_hlsl()
            && matches!(
                (stage, class),
                (Some(Stage::Vertex), StorageClass::Output) | (Some(Stage::Fragment), StorageClass::Input)
            );
        let stated =
            [Decoration::Flat, Decoration::NoPerspective, Decoration::PerVertexKHR, Decoration::BuiltIn];
        if is_varying
            && !block.is_some_and(|block| block.decorations.has(Decoration::Block))
            && !stated.iter().any(|&kind| variable.decorations.has(kind))
        {
            qualifiers.decorations.add(Decoration::Smooth);
        }
        if (stage, class) == (Some(Stage::Geometry), StorageClass::Output)
            && !variable.decorations.has(Decoration::Stream)
        {
            qualifiers.decorations.set_number(Decoration::Stream, 0);
        }
        qualifiers.rules = block.and_then(|block| block.packing).map(Rules::new);
        Qualifiers { is_push_constant: class == StorageClass::PushConstant, ..qualifiers }
    }

    /// Those of a member, in something that has the qualifiers `outer`. A block hands its own down.
    pub fn member_qualifiers(&self, Field { owner, index }: Field, outer: &Qualifiers) -> Qualifiers {
        let (definition, types) = (&self.cx.types[owner], &self.cx.types);
        let member = &definition.members[index as usize];
        let plain = if self.cx.options.is_hlsl() { "temp" } else { "global" };
        let mut qualifiers = self.declared(plain, &member.decorations);
        let rules = definition.packing.map(Rules::new).or(outer.rules);
        if definition.decorations.has(Decoration::Block) {
            qualifiers.storage = outer.storage;
            qualifiers
                .decorations
                .inherit(&outer.decorations, |kind| words::QUALIFIERS.iter().any(|it| it.0 == kind));
            let placements = rules
                .filter(|_| self.names_its_packing(definition.span))
                .and_then(|rules| Layouts::default().members(self.cx, owner, rules).ok());
            if let Some(placements) = placements {
                qualifiers.decorations.set_number(Decoration::Offset, placements[index as usize].offset);
            }
        } else if types.innermost_struct(member.ty).is_none()
            && !types.contents(member.ty).contains(Contents::MATRIX)
        {
            return qualifiers;
        }
        Qualifiers { rules: rules.map(|rules| rules.within(member)), ..qualifiers }
    }

    /// Whether the qualifiers before the block name at `span` choose a packing. Only then does glslang show offsets.
    fn names_its_packing(&self, span: Span) -> bool {
        let Some((file, bytes)) = self.cx.sources.text(span) else { return false };
        let qualifiers = file.text.get(..bytes.start).and_then(|before| before.rsplit([';', '}']).next());
        ["std140", "std430", "scalar", "push_constant"]
            .iter()
            .any(|word| qualifiers.is_some_and(|it| it.contains(word)))
    }

    pub(super) fn place_qualifiers(&self, id: PlaceId) -> Qualifiers {
        let temporary =
            Qualifiers { storage: "temp", precision: self.place_precision(id), ..Qualifiers::default() };
        match self.module[id].kind {
            PlaceKind::Variable { variable } => self.variable_qualifiers(variable),
            PlaceKind::Member { base, field } => {
                // A member has the storage of its block, even if that is an element of an array.
                let root = self.module.root_variable(base).map(|root| self.variable_qualifiers(root).storage);
                let outer = Qualifiers { storage: root.unwrap_or("buffer"), ..self.place_qualifiers(base) };
                self.member_qualifiers(field, &outer)
            }
            PlaceKind::Index { base, .. }
                if self.module[base].ty.scalar().is_none() || self.module[base].ty.is_matrix() =>
            {
                Qualifiers { storage: "temp", ..self.place_qualifiers(base) }
            }
            PlaceKind::Index { base, index } if self.module.as_const(index).is_none() => {
                let mut qualifiers = Qualifiers { storage: "temp", ..self.place_qualifiers(base) };
                qualifiers.decorations.remove(Decoration::Smooth);
                qualifiers
            }
            _ => temporary,
        }
    }
}
