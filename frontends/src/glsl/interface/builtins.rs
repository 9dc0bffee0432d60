//! Builtin variables and constants (7). A variable joins the module when it is first used.

use nanoshade_ir::spv::{BuiltIn, Decoration, StorageClass};
use nanoshade_ir::typed::{ExprId, VariableId};
use nanoshade_ir::{Decorations, Member, Op, Scalar, Shape, Struct, Symbol, Type, Variable};
use rustc_hash::FxHashMap;

use super::stage_io::MAX_MESH_VIEWS;
use crate::check::Language;
use crate::glsl::{Checker, Glsl};
use crate::sym;
use crate::table::{Table, include_table};

/// What a builtin name stands for.
#[derive(Clone, Copy)]
enum Builtin {
    Variable(StorageClass, Description),
    /// An array of the block with this name, one for each vertex or primitive.
    Blocks(StorageClass, Symbol),
    /// A uniform of the struct with this name, or an array of this many.
    State(Symbol, u32),
    /// A constant. If it is a limit, options can change it.
    Constant(Scalar, i64),
    Constants([i32; 3]),
    /// A value of the builtin struct with this name, whose one member tells its values apart.
    Enumerant(Symbol, u32),
    WorkgroupSize,
    /// Another builtin.
    Alias(Symbol),
    /// The result of a builtin function.
    Computed(Symbol),
    /// A keyword that is a whole statement.
    Statement(Op),
}

/// The type and the decorations of a builtin variable or member.
#[derive(Clone, Copy)]
struct Description {
    element: Type,
    /// `Some(0)` for an array without a size.
    length: Option<u32>,
    builtin: Option<BuiltIn>,
    decoration: Option<Decoration>,
    /// Whether it is an array of the rest, with an element for each view.
    is_per_view: bool,
    is_relaxed: bool,
}

impl Description {
    const fn array(self, length: u32) -> Description {
        Description { length: Some(length), ..self }
    }

    const fn mediump(self) -> Description {
        Description { is_relaxed: true, ..self }
    }

    const fn per_view(self) -> Description {
        Description { is_per_view: true, ..self }
    }

    const fn with(self, decoration: Decoration) -> Description {
        Description { decoration: Some(decoration), ..self }
    }
}

mod prelude {
    pub(super) use super::Builtin::*;
    pub(super) use super::Scalar::*;
    use super::*;

    pub const IN: StorageClass = StorageClass::Input;
    pub const OUT: StorageClass = StorageClass::Output;
    pub const COLOR: Description = Description {
        element: Type::vector(F32, 4),
        length: None,
        builtin: None,
        decoration: Some(Decoration::Location),
        is_per_view: false,
        is_relaxed: false,
    };

    pub const UNIFORM: StorageClass = StorageClass::UniformConstant;
    pub const VEC4: Type = Type::vector(F32, 4);

    pub const fn square(size: u8) -> Type {
        Type::numeric(F32, Shape::Matrix { columns: size, rows: size })
    }

    pub const fn plain(element: Type) -> Description {
        Description { element, decoration: None, ..COLOR }
    }

    pub const fn vector(scalar: Scalar, size: u8, builtin: BuiltIn) -> Description {
        Description { element: Type::vector(scalar, size), builtin: Some(builtin), ..plain(VEC4) }
    }

    pub const fn scalar(scalar: Scalar, builtin: BuiltIn) -> Description {
        vector(scalar, 1, builtin)
    }

    pub const fn matrix(columns: u8, rows: u8, builtin: BuiltIn) -> Description {
        Description {
            element: Type::numeric(F32, Shape::Matrix { columns, rows }),
            builtin: Some(builtin),
            ..plain(VEC4)
        }
    }
}

static VARIABLES: Table<Builtin> = {
    use prelude::*;
    include_table!("glsl_variables")
};

/// The members of each builtin block.
static MEMBERS: Table<(Symbol, Description)> = {
    use prelude::*;
    include_table!("glsl_members")
};

/// The builtin variables that the shader has mentioned, and whether it has used each.
pub type Declared = FxHashMap<Symbol, (VariableId, bool)>;

impl Checker<'_> {
    /// The value of a builtin name.
    pub fn builtin_value(&mut self, name: Symbol) -> Option<ExprId> {
        let variable = match self.lang.builtins.get(&name) {
            Some(&(variable, _)) => variable,
            None => match *self.look_up(&VARIABLES, name)? {
                Builtin::Constant(scalar, value) => {
                    let value = self.b.cx.options.limit(&self.text(name)["gl_".len()..], value);
                    return Some(self.scalar(scalar, value as u64));
                }
                Builtin::Constants(values) => {
                    let parts = [0, 1, 2].map(|axis| {
                        let name = format!("{}{}", &self.text(name)["gl_".len()..], ["X", "Y", "Z"][axis]);
                        self.scalar(Scalar::I32, self.b.cx.options.limit(&name, values[axis].into()) as u64)
                    });
                    return Some(self.b.construct(Type::vector(Scalar::I32, 3), &parts));
                }
                Builtin::Enumerant(name, number) => {
                    let (ty, number) = (self.builtin_struct(name), self.scalar(Scalar::U32, number.into()));
                    return Some(self.b.construct(ty, &[number]));
                }
                Builtin::WorkgroupSize => return Some(self.workgroup_size()),
                Builtin::Alias(other) => return self.builtin_value(other),
                Builtin::Computed(function) => {
                    return Some(self.call_builtin(Glsl::functions(), function, &[]));
                }
                Builtin::Statement(op) => return Some(self.b.op(op, Type::VOID, &[])),
                _ if !self.is_builtin(name) => return Some(self.b.error()),
                builtin => {
                    self.check_not_left_out(name, builtin);
                    self.builtin_variable(name, builtin)?
                }
            },
        };
        if self.lang.builtins.insert(name, (variable, true)).is_none_or(|(_, is_used)| !is_used) {
            self.b.module[variable].ty = self.with_vertex_count(&self.b.module[variable].clone());
            self.b.module.globals.push(variable);
        }
        let place = self.b.whole(variable);
        Some(self.b.load(place))
    }

    /// A redeclaration of `gl_PerVertex` takes away the members that it does not list (7.1.7).
    fn check_not_left_out(&mut self, name: Symbol, builtin: Builtin) {
        if let Builtin::Variable(StorageClass::Output, Description { builtin: Some(builtin), .. }) = builtin
            && matches!(
                builtin,
                BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance
            )
            && self.lang.block_names.contains(&(sym::gl_PerVertex, StorageClass::Output))
        {
            self.error_about(name, "is not among the members with which `gl_PerVertex` was redeclared");
        }
    }

    /// Makes the variable of a builtin, which is not yet part of the interface.
    fn builtin_variable(&mut self, name: Symbol, builtin: Builtin) -> Option<VariableId> {
        let (class, (ty, decorations)) = match builtin {
            Builtin::Variable(class, description) => (class, self.described(description)),
            Builtin::State(name, length) => {
                let state = self.builtin_struct(name);
                (
                    StorageClass::UniformConstant,
                    (
                        if length == 0 { state } else { self.b.cx.array_of(state, length) },
                        Decorations::default(),
                    ),
                )
            }
            Builtin::Blocks(class, block) => {
                let members = self.builtin_members(block);
                (class, self.builtin_blocks(block, members))
            }
            _ => return None,
        };
        let mut variable = Variable { decorations, ..Variable::new(name, ty, class, self.b.span) };
        self.mark_unsized(&mut variable);
        Some(self.b.variable(variable))
    }

    fn described(
        &mut self,
        Description { element, length, builtin, decoration, is_per_view, is_relaxed }: Description,
    ) -> (Type, Decorations) {
        let mut decorations = Decorations::default();
        builtin.into_iter().for_each(|builtin| decorations.set_number(Decoration::BuiltIn, builtin.0));
        match decoration {
            Some(Decoration::Location) => decorations.set_number(Decoration::Location, 0),
            Some(decoration) => decorations.add(decoration),
            None => {}
        }
        if is_relaxed {
            self.apply_precision(Some(true), element, &mut decorations);
        }
        let ty = match length {
            None => element,
            Some(0) if builtin == Some(BuiltIn::SampleMask) && self.dialect.is_es() => self
                .b
                .cx
                .array_of(element, (self.b.cx.options.limit("MaxSamples", 4) as u32).div_ceil(32).max(1)),
            Some(0) => self.b.cx.types.array(element, None),
            Some(length) => self.b.cx.array_of(element, length),
        };
        if !is_per_view {
            return (ty, decorations);
        }
        decorations.add(Decoration::PerViewNV);
        (self.b.cx.array_of(ty, MAX_MESH_VIEWS), decorations)
    }

    pub fn builtin_struct(&mut self, name: Symbol) -> Type {
        if let Some(&(_, ty)) = self.lang.structs.iter().find(|(known, _)| *known == name) {
            return ty;
        }
        let members = self.builtin_members(name);
        let ty = self.b.cx.types.add_struct(Struct { name, members, ..Struct::default() });
        self.lang.structs.push_mut((name, ty)).1
    }

    pub(super) fn builtin_members(&mut self, block: Symbol) -> Vec<Member> {
        let mut members = Vec::new();
        for &(gate, (name, description)) in MEMBERS.get(block) {
            // An extension may be enabled after the block's first use, so `require_member` asks for it.
            let may_exist = self.dialect.allows(&gate)
                || self.dialect.is_concerned(&gate) && gate.extensions.iter().next().is_some();
            if may_exist && members.iter().all(|member: &Member| member.name != name) {
                let (ty, decorations) = self.described(description);
                members.push(Member { name, ty, decorations, span: self.b.span });
            }
        }
        members
    }

    /// Reports a member of a builtin block that does not exist here.
    pub fn require_member(&mut self, block: Symbol, member: Symbol) {
        let mut gates = MEMBERS
            .get(block)
            .iter()
            .filter(|(_, (name, _))| *name == member)
            .map(|(gate, _)| gate)
            .peekable();
        if let Some(&first) = gates.peek()
            && !gates.any(|gate| self.dialect.allows(gate))
        {
            self.require(first, &format!("`{}`", self.text(member)));
        }
    }

    /// An array of a builtin block, and what its members have in common.
    pub(super) fn builtin_blocks(&mut self, name: Symbol, members: Vec<Member>) -> (Type, Decorations) {
        let (mut block, mut decorations) =
            (Struct { name, members, ..Struct::default() }, Decorations::default());
        block.decorations.add(Decoration::Block);
        block.members.iter().take(1).for_each(|first| {
            decorations.inherit(&first.decorations, |kind| kind == Decoration::PerPrimitiveEXT)
        });
        let block = self.b.cx.types.add_struct(block);
        (self.b.cx.types.array(block, None), decorations)
    }

    pub fn is_builtin(&self, name: Symbol) -> bool {
        VARIABLES.get(name).iter().any(|(gate, _)| self.dialect.allows(gate))
    }

    /// The variable of a builtin that is about to be redeclared, and whether it has been used.
    pub(super) fn redeclarable(&mut self, name: Symbol) -> Option<(VariableId, bool)> {
        if let Some(&known) = self.lang.builtins.get(&name) {
            return Some(known);
        }
        let builtin = *self.look_up(&VARIABLES, name)?;
        let variable = self.builtin_variable(name, builtin)?;
        self.lang.builtins.insert(name, (variable, false));
        Some((variable, false))
    }
}
