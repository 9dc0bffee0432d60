//! Which parts of the typed tree are of which [`Forms`].

use super::{ExprKind, Function, Module, Node, Place, PlaceKind, VariableId};
use crate::options::Api;
use crate::spv::{Decoration, StorageClass};
use crate::{Contents, Context, Decorations, Forms, Op, Properties, Stage, Type, Variable};

fn only_if(condition: bool, forms: Forms) -> Forms {
    if condition { forms } else { Forms::empty() }
}

#[inline]
pub(super) fn of_expr(kind: ExprKind) -> Forms {
    match kind {
        ExprKind::Error => Forms::Error,
        ExprKind::Update { .. } => Forms::CompoundAssign,
        ExprKind::Equal { .. } => Forms::AggregateCompare,
        ExprKind::Initialize { .. } => Forms::StaticInitializer,
        ExprKind::Op { op: Op::LoadBytes | Op::StoreBytes, .. } => Forms::ByteAccess,
        ExprKind::Op { op: Op::AppendElement | Op::ConsumeElement, .. } => Forms::AppendConsume,
        ExprKind::Op { op: Op::TraceRay | Op::CallShader | Op::ReportHit | Op::DispatchMesh, .. } => {
            Forms::LoosePayload
        }
        ExprKind::Op { op, .. } => only_if(op.is(Properties::IMPLICIT_LOD), Forms::ImplicitLod),
        ExprKind::Call { .. } => Forms::Call,
        ExprKind::CopyOut { .. } => Forms::CopyOutArgument,
        _ => Forms::empty(),
    }
}

#[inline]
pub(super) fn of_place(cx: &Context, Place { kind, ty }: Place) -> Forms {
    match kind {
        // No variable need have the type of what a reference points to.
        PlaceKind::Pointee { .. } => of_declaration(cx, ty, &Decorations::default()),
        PlaceKind::This => Forms::ImplicitThis,
        PlaceKind::Components { .. } => Forms::SwizzledPlace,
        PlaceKind::Elements { .. } => Forms::MatrixSwizzle,
        PlaceKind::Bits { .. } => Forms::BitField,
        PlaceKind::Texel { .. } => Forms::TexelPlace,
        _ => Forms::empty(),
    }
}

/// The forms of a variable or of a function's result, wherever it stands.
pub(super) fn of_declaration(cx: &Context, ty: Type, decorations: &Decorations) -> Forms {
    let contents = cx.types.contents(ty);
    let is = |decoration, inside| decorations.has(decoration) || contents.intersects(inside);
    only_if(is(Decoration::RelaxedPrecision, Contents::RELAXED), Forms::RelaxedDeclaration)
        | only_if(is(Decoration::Precise, Contents::PRECISE), Forms::PreciseDeclaration)
        | only_if(decorations.has(Decoration::NonUniform), Forms::NonUniformVariable)
        | only_if(decorations.has(Decoration::Implicit), Forms::ImplicitArraySize)
}

fn is_captured(decorations: &Decorations) -> bool {
    decorations
        .iter()
        .any(|each| matches!(each.kind, Decoration::Offset | Decoration::XfbBuffer | Decoration::XfbStride))
}

pub(super) fn of_function(cx: &Context, function: &Function) -> Forms {
    of_declaration(cx, function.result, &function.decorations)
        | only_if(function.receiver.is_some(), Forms::ImplicitThis)
}

impl Module {
    /// The forms that it may contain: those noted for its nodes, and exactly those of its interface.
    pub fn possible_forms(&self, cx: &Context) -> Forms {
        self.forms | self.interface_forms(cx)
    }

    /// Notes the forms of a variable whose type or decorations have changed.
    pub fn note_declaration(&mut self, cx: &Context, variable: VariableId) {
        self.forms |= of_declaration(cx, self[variable].ty, &self[variable].decorations);
    }

    /// Exactly the forms that [`Module::forms`] must cover.
    pub(super) fn node_forms(&self, cx: &Context) -> Forms {
        let of_variable = |variable: &Variable| of_declaration(cx, variable.ty, &variable.decorations);
        let of_node = |node| match node {
            Node::Expr(id) if let ExprKind::Declare { variable, .. } = self[id].kind => {
                of_variable(&self[variable])
            }
            Node::Expr(id) => of_expr(self[id].kind),
            Node::Place(id) => of_place(cx, self[id]),
            Node::Stmt(_) => Forms::empty(),
        };
        let parameters = self.functions.values().flat_map(|function| &function.parameters);
        let variables = parameters.map(|parameter| parameter.variable).chain(self.globals.iter().copied());
        (self.roots().flat_map(|root| self.walk(root)).map(of_node))
            .chain(variables.map(|variable| of_variable(&self[variable])))
            .chain(self.functions.values().map(|function| of_function(cx, function)))
            .collect()
    }

    pub(super) fn interface_forms(&self, cx: &Context) -> Forms {
        let mut forms = only_if(!self.initializers.is_empty(), Forms::GlobalInitializer);
        for entry_point in &self.entry_points {
            let Function { parameters, result, .. } = &self[entry_point.function];
            forms |= only_if(!parameters.is_empty() || *result != Type::VOID, Forms::EntryParameter);
        }
        self.globals.iter().fold(forms, |forms, &global| forms | self.global_forms(cx, &self[global]))
    }

    /// The forms of one entry of the interface table.
    pub fn global_forms(&self, cx: &Context, global: &Variable) -> Forms {
        let has = |decoration| global.decorations.has(decoration);
        let block = cx.types.as_struct(cx.types.innermost(global.ty)).map(|id| &cx.types[id]);
        let is_block = block.is_some_and(|block| block.decorations.has(Decoration::Block));
        let members = || block.into_iter().flat_map(|block| &block.members);

        if global.class.is_resource() {
            let is_handle = cx.types.contents(global.ty).contains(Contents::HANDLE);
            if global.class == StorageClass::UniformConstant && !is_handle {
                return Forms::LooseUniform;
            }
            let needs_set = cx.options.api == Api::Vulkan && !has(Decoration::DescriptorSet);
            let is_unbound = needs_set || !has(Decoration::Binding);
            return only_if(
                is_unbound && !has(Decoration::BuiltIn) && !has(Decoration::InHeap),
                Forms::UnboundResource,
            );
        } else if !global.class.is_stage_io() {
            return Forms::empty();
        } else if members().any(|member| member.decorations.has(Decoration::BuiltIn)) && is_block {
            return Forms::BuiltinBlock;
        }
        let has_located_member = members().any(|member| member.decorations.has(Decoration::Location));
        let is_located = has(Decoration::Location)
            || is_block && cx.options.is_hlsl()
            || has_located_member
            || has(Decoration::PerTaskNV) && !cx.options.auto_locations;
        let is_interpolated = global.class == StorageClass::Input
            && !is_block
            && !(has(Decoration::Flat)
                || has(Decoration::PerVertexKHR)
                || has(Decoration::ExplicitInterpAMD))
            && self.entry_points.iter().any(|entry_point| entry_point.stage == Stage::Fragment);
        // A `bool` builtin is never interpolated, and must not say so.
        let discrete =
            if has(Decoration::BuiltIn) { Contents::DISCRETE } else { Contents::DISCRETE | Contents::BOOL };
        only_if(cx.options.is_hlsl() && block.is_some() && !is_block, Forms::IoStruct)
            | only_if(is_block && has_located_member && has(Decoration::Location), Forms::LocatedTwice)
            | only_if(has(Decoration::Semantic), Forms::Semantic)
            | only_if(
                !cx.options.is_hlsl()
                    && !has(Decoration::PerTaskNV)
                    && (is_captured(&global.decorations)
                        || members().any(|member| is_captured(&member.decorations))),
                Forms::TransformFeedback,
            )
            | only_if(!is_located && !has(Decoration::BuiltIn), Forms::UnlocatedIo)
            | only_if(
                is_interpolated && cx.types.contents(global.ty).intersects(discrete),
                Forms::IntegerInputNotFlat,
            )
    }
}
