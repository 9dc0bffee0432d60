//! Reads qualifiers (4.3 to 4.11). `qualifiers.def` and `layouts.def` say what each does, and where it may stand.

use nanoshade_ir::hir::{self, QualifierKind};
use nanoshade_ir::spv::{Capability, Decoration, ExecutionMode, ImageFormat, Scope, StorageClass};
use nanoshade_ir::{Annotations, Decorations, List, Operand, Packing, Scalar, Symbol};

use super::sites::Sites;
use crate::check::Instruction;
use crate::glsl::{Checker, features, interface::layout};
use crate::table::{Table, include_table};

/// What a qualifier does.
#[derive(Clone, Copy)]
enum Effect {
    Storage(StorageClass),
    /// Storage that takes the place of `uniform` or `buffer`.
    Relocate(StorageClass),
    Coherent(Scope),
    Needs(Capability),
    /// Whether the precision is relaxed.
    Precision(bool),
    Flag(Decoration),
    /// A decoration that takes the qualifier's value.
    Number(Decoration),
    Mode(ExecutionMode),
    /// An execution mode that takes the qualifier's value.
    ModeNumber(ExecutionMode),
    Is(Setting),
    /// A setting that takes the qualifier's value.
    Has(Setting),
    Pack(Packing),
    /// An image format, and the scalar of its texels.
    Format(ImageFormat, Scalar),
    /// The byte where a heap block starts, which may be known only at run time.
    HeapOffset,
    /// Nothing that SPIR-V records.
    Nothing,
}

/// What qualifiers say to the checker alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Const,
    InOut,
    ByReference,
    Literal,
    BufferReference,
    BufferType,
    ReferenceAlignment,
    ConstantId,
    LocalSize(u8),
    LocalSizeId(u8),
    TileRate(u8),
    Views,
}

type Row = (Effect, Sites);

macro_rules! qualifier_table {
    ($name:literal) => {{
        #[allow(unused_imports)]
        use {Effect::*, Scalar::*, Setting::*};
        include_table!($name)
    }};
}

/// The union of some [`Sites`], for the tables.
macro_rules! on {
    ($($site:ident)*) => { Sites::empty()$(.union(Sites::$site))* };
}

static WORDS: Table<Row> = qualifier_table!("glsl_qualifiers");
static LAYOUTS: Table<Row> = qualifier_table!("glsl_layouts");

/// The qualifiers of one declaration.
#[derive(Clone, Default)]
pub struct Qualifiers {
    /// `in` is `Input`, even on a parameter.
    pub class: Option<StorageClass>,
    pub relocated: Option<StorageClass>,
    pub instruction: Option<Instruction>,
    pub is_relaxed: Option<bool>,
    pub decorations: Decorations,
    pub modes: Annotations<ExecutionMode>,
    pub settings: Annotations<Setting>,
    pub packing: Option<Packing>,
    pub format: Option<(ImageFormat, Scalar)>,
    pub heap_offset: Option<hir::ExprId>,
}

/// What declarations such as `layout(std430) buffer;` have said.
#[derive(Default)]
pub struct Defaults {
    pub uniform: Qualifiers,
    pub buffer: Qualifiers,
    pub shared: Qualifiers,
    pub output: Decorations,
}

impl Qualifiers {
    pub fn is(&self, setting: Setting) -> bool {
        self.settings.has(setting)
    }

    /// Adds a decoration, in place of any that it contradicts.
    pub fn decorate(&mut self, decoration: Decoration) {
        if let Decoration::RowMajor | Decoration::ColMajor = decoration {
            self.decorations.retain(|kind| kind != Decoration::RowMajor && kind != Decoration::ColMajor);
        }
        self.decorations.add(decoration);
        if decoration == Decoration::Volatile {
            self.decorations.add(Decoration::Coherent);
        }
    }
}

impl Checker<'_> {
    /// The storage that a list of qualifiers names. It decides the site, for which the rest are then read.
    pub fn storage_class(&self, qualifiers: List<hir::Qualifier>) -> Option<StorageClass> {
        self.hir[qualifiers].iter().find_map(|qualifier| {
            let QualifierKind::Word { name } = qualifier.kind else { return None };
            let rows = WORDS.get(name);
            match rows.iter().find(|(gate, _)| self.dialect.is_concerned(gate)).or(rows.first())? {
                &(_, (Effect::Storage(class), _)) => Some(class),
                _ => None,
            }
        })
    }

    /// Whether `name` is a qualifier here, and so cannot name anything else.
    pub fn is_qualifier(&self, name: Symbol) -> bool {
        WORDS.get(name).iter().any(|(gate, _)| self.dialect.allows(gate))
    }

    /// Whether a precision qualifier is a relaxed one.
    pub fn precision_word(&mut self, name: Symbol) -> bool {
        matches!(self.look_up(&WORDS, name), Some((Effect::Precision(true), _)))
    }

    #[inline]
    pub fn qualifiers(&mut self, list: List<hir::Qualifier>, site: Sites) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        if !list.is_empty() {
            self.read_qualifiers(list, site, &mut qualifiers);
        }
        qualifiers
    }

    fn read_qualifiers(&mut self, list: List<hir::Qualifier>, site: Sites, qualifiers: &mut Qualifiers) {
        let span = self.b.span;
        for qualifier in &self.hir[list] {
            self.b.span = qualifier.span;
            match qualifier.kind {
                QualifierKind::Word { name } => self.apply(&WORDS, name, None, site, qualifiers),
                QualifierKind::Layout { mut name, value } => {
                    if LAYOUTS.get(name).is_empty() {
                        name = self.b.cx.symbols.intern(&self.text(name).to_ascii_lowercase());
                    }
                    self.apply(&LAYOUTS, name, value, site, qualifiers);
                }
                QualifierKind::Applied { name, arguments } => {
                    self.spirv_qualifier(name, arguments, qualifiers)
                }
                QualifierKind::Attribute { .. } if site == Sites::RESULT => {}
                _ => _ = self.error(format!("this qualifier cannot stand on {}", site.description())),
            }
        }
        self.b.span = span;
        if list.len() > 1 && !self.dialect.allows(&features::ANY_QUALIFIER_ORDER) {
            self.check_order(list);
        }
    }

    /// Older versions want `precise`, `invariant`, interpolation, `centroid`, storage and precision in that order.
    fn check_order(&mut self, list: List<hir::Qualifier>) {
        let rank = |qualifier: &hir::Qualifier| {
            let QualifierKind::Word { name } = qualifier.kind else { return None };
            Some(match WORDS.get(name).first()?.1.0 {
                Effect::Flag(Decoration::Precise) => 0,
                Effect::Flag(Decoration::Invariant) => 1,
                Effect::Flag(Decoration::Flat | Decoration::Smooth | Decoration::NoPerspective) => 2,
                Effect::Flag(Decoration::Centroid | Decoration::Sample | Decoration::Patch)
                | Effect::Is(Setting::Const) => 3,
                Effect::Storage(_) | Effect::Is(Setting::InOut) => 4,
                Effect::Precision(_) => 5,
                _ => return None,
            })
        };
        if !self.hir[list].iter().filter_map(rank).is_sorted() {
            self.require(&features::ANY_QUALIFIER_ORDER, "this order of qualifiers");
        }
    }

    fn apply(
        &mut self,
        table: &Table<Row>,
        name: Symbol,
        value: Option<hir::ExprId>,
        site: Sites,
        to: &mut Qualifiers,
    ) {
        // A bindless image can be anywhere that a value can.
        let is_bindless = self.dialect.allows(&features::BINDLESS);
        let fits = |(effect, sites): &Row| {
            sites.intersects(site) || is_bindless && matches!(effect, Effect::Format(..))
        };
        let Some(&(effect, _)) = self.look_up_where(table, name, fits) else {
            if table.get(name).is_empty() {
                return self.unknown(
                    name,
                    "is not a known qualifier",
                    &self.names_in(table).collect::<Vec<_>>(),
                );
            }
            self.error_about(name, &format!("cannot stand on {}", site.description()));
            return;
        };
        let takes_value =
            matches!(effect, Effect::Number(_) | Effect::ModeNumber(_) | Effect::Has(_) | Effect::HeapOffset);
        if takes_value != value.is_some() {
            self.error_about(name, if takes_value { "needs a value" } else { "takes no value" });
            return;
        }
        let number = value
            .filter(|_| !matches!(effect, Effect::HeapOffset))
            .map(|value| [Operand::Number(self.count(value, "a layout qualifier's value").unwrap_or(1))]);
        let operands = number.as_ref().map_or(&[][..], |number| number);
        match effect {
            Effect::Storage(class) => match to.class.replace(class) {
                Some(earlier) if site == Sites::PARAMETER && earlier != class => {
                    to.settings.add(Setting::InOut)
                }
                Some(_) => _ = self.error_about(name, "is a second storage qualifier"),
                None => {}
            },
            Effect::Precision(is_relaxed) => {
                if to.is_relaxed.replace(is_relaxed).is_some() {
                    self.error_about(name, "is a second precision qualifier");
                }
                self.note_precision_qualifier();
            }
            Effect::Relocate(class) => to.relocated = Some(class),
            Effect::Needs(capability) => self.need(capability),
            Effect::Coherent(_) | Effect::Flag(Decoration::Coherent)
                if to.decorations.has(Decoration::CoherentWithin)
                    || to.decorations.has(Decoration::Coherent) && matches!(effect, Effect::Coherent(_)) =>
            {
                _ = self.error_about(name, "is a second kind of coherence")
            }
            Effect::Coherent(scope) => {
                to.decorate(Decoration::Coherent);
                to.decorations.set_number(Decoration::CoherentWithin, scope.0);
            }
            Effect::Flag(decoration) => to.decorate(decoration),
            Effect::Number(Decoration::DescriptorSet) if !self.dialect.is_vulkan() => {
                _ = self.check(operands == [Operand::Number(0)], "only Vulkan has a `set` other than 0")
            }
            Effect::Number(decoration) => to.decorations.set(decoration, operands),
            // Within one declaration, the last of several rivals holds (4.4).
            Effect::Mode(mode) | Effect::ModeNumber(mode) => {
                to.modes.retain(|other| !layout::are_rivals(mode, other));
                to.modes.set(mode, operands)
            }
            Effect::Is(setting) | Effect::Has(setting) => to.settings.set(setting, operands),
            Effect::Pack(packing) => to.packing = Some(packing),
            Effect::Format(format, texel) => to.format = Some((format, texel)),
            Effect::HeapOffset => to.heap_offset = value,
            Effect::Nothing => {}
        }
    }

    /// A declaration of just qualifiers, such as `layout(triangles) in;`.
    pub fn default_qualifiers(&mut self, list: List<hir::Qualifier>) {
        let class = self.storage_class(list);
        let site = Sites::of(
            class,
            [Sites::IN_DEFAULT, Sites::OUT_DEFAULT, Sites::BLOCK_DEFAULT, Sites::BLOCK_DEFAULT],
        );
        let given = self.qualifiers(list, site);
        self.check(self.function.is_none(), "default qualifiers must be declared outside any function");
        let defaults = match class {
            Some(StorageClass::Input | StorageClass::Output) => return self.stage_layout(&given),
            Some(StorageClass::Uniform) => &mut self.lang.defaults.uniform,
            Some(StorageClass::StorageBuffer) => &mut self.lang.defaults.buffer,
            Some(StorageClass::Workgroup) => &mut self.lang.defaults.shared,
            // These have had their effect.
            None if given.decorations.is_empty() && given.packing.is_none() => return,
            _ => {
                self.error("qualifiers alone need `in`, `out`, `uniform` or `buffer`");
                return;
            }
        };
        defaults.packing = given.packing.or(defaults.packing);
        given.decorations.iter().for_each(|decoration| defaults.decorate(decoration.kind));
    }
}
