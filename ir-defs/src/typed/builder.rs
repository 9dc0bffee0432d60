//! Makes well-typed nodes, for the checker and for passes alike.

use smallvec::SmallVec;

use super::{
    Expr, ExprId, ExprKind, Field, Function, FunctionId, Module, Place, PlaceId, PlaceKind, Stmt, StmtId,
    StmtKind, Swizzle, Temp, VariableId, forms,
};
use crate::spv::StorageClass;
use crate::{
    Const, Context, Flags, Forms, List, Op, Scalar, Shape, Span, Symbol, Type, TypeKind, Variable, fold,
};

/// Expressions to evaluate ahead of a result; see [`Builder::sequence`].
pub type Steps = SmallVec<[ExprId; 4]>;

/// Adds nodes to a module, folding constants and noting forms as it goes.
pub struct Builder<'a> {
    /// The compile.
    pub cx: &'a mut Context,
    /// The module.
    pub module: &'a mut Module,
    /// The location that new nodes get.
    pub span: Span,
}

impl<'a> Builder<'a> {
    /// A builder whose nodes have no location until `span` is set.
    pub fn new(cx: &'a mut Context, module: &'a mut Module) -> Builder<'a> {
        Builder { cx, module, span: Span::NONE }
    }

    /// Replaces each expression of the module for which `rewrite` gives another, innermost first.
    pub fn rewrite_exprs(&mut self, rewrite: impl FnMut(&mut Self, Expr) -> Option<ExprId>) {
        self.rewrite_each(self.module.expr_ids(), rewrite);
    }

    /// Likewise, but passes quickly over the kinds that are not `wanted`.
    pub fn rewrite_exprs_where(
        &mut self,
        wanted: impl Fn(&Module, &ExprKind) -> bool,
        rewrite: impl FnMut(&mut Self, Expr) -> Option<ExprId>,
    ) {
        let mut ids = Vec::new();
        self.module
            .exprs
            .iter()
            .filter(|(_, expr)| wanted(self.module, &expr.kind))
            .for_each(|(id, _)| ids.push(id));
        self.rewrite_each(ids, rewrite);
    }

    fn rewrite_each(
        &mut self,
        ids: impl IntoIterator<Item = ExprId>,
        mut rewrite: impl FnMut(&mut Self, Expr) -> Option<ExprId>,
    ) {
        for id in ids {
            let expr = self.module[id];
            // Most of a large shader is uncalled code, which is errors by now.
            if let ExprKind::Error = expr.kind {
                continue;
            }
            self.span = expr.span;
            if let Some(replacement) = rewrite(self, expr) {
                self.module[id] = self.module[replacement];
            }
        }
    }

    /// The type of `expr`.
    #[inline]
    pub fn ty(&self, expr: ExprId) -> Type {
        self.module[expr].ty
    }

    /// Adds a variable. A global must also be listed in [`Module::globals`], and a local be declared.
    pub fn variable(&mut self, variable: Variable) -> VariableId {
        self.module.forms |= forms::of_declaration(self.cx, variable.ty, &variable.decorations);
        self.module.variables.alloc(variable)
    }

    /// Adds a variable to the end of the interface table.
    pub fn global(&mut self, variable: Variable) -> VariableId {
        let id = self.variable(variable);
        self.module.globals.push(id);
        id
    }

    /// Declares a new local among `steps`.
    pub fn local(&mut self, name: Symbol, ty: Type, value: Option<ExprId>, steps: &mut Steps) -> PlaceId {
        let variable = self.variable(Variable::new(name, ty, StorageClass::Function, self.span));
        steps.push(self.expr(ExprKind::Declare { variable, value }, Type::VOID));
        self.whole(variable)
    }

    /// Adds a function.
    pub fn function(&mut self, function: Function) -> FunctionId {
        self.module.forms |= forms::of_function(self.cx, &function);
        self.module.functions.alloc(function)
    }

    /// Adds a statement.
    pub fn stmt(&mut self, kind: StmtKind) -> StmtId {
        self.module.stmts.alloc(Stmt { kind, span: self.span })
    }

    /// A statement that evaluates `expr`.
    pub fn evaluate(&mut self, expr: ExprId) -> StmtId {
        self.stmt(StmtKind::Do { expr })
    }

    /// A block of these statements.
    pub fn block(&mut self, body: impl IntoIterator<Item = StmtId>) -> StmtId {
        let body = self.module.stmt_lists.add(body);
        self.stmt(StmtKind::Block { body })
    }

    /// Adds an expression as it is.
    #[inline(always)]
    pub fn expr(&mut self, kind: ExprKind, ty: Type) -> ExprId {
        self.module.forms |= forms::of_expr(kind);
        self.module.exprs.alloc(Expr { kind, ty, flags: Flags::empty(), span: self.span })
    }

    /// An expression that stands for an error that has been reported.
    pub fn error(&mut self) -> ExprId {
        self.expr(ExprKind::Error, Type::ERROR)
    }

    /// A `void` expression that does nothing.
    pub fn nothing(&mut self) -> ExprId {
        self.expr(ExprKind::Sequence { steps: List::EMPTY }, Type::VOID)
    }

    /// A constant.
    #[inline]
    pub fn constant(&mut self, value: Const) -> ExprId {
        self.expr(ExprKind::Const { value }, self.cx.constants.ty(value))
    }

    /// A constant of the numeric or parametric type `ty`, with `value` in every component.
    pub fn number(&mut self, ty: Type, value: f64) -> ExprId {
        if let TypeKind::Parametric { scalar, .. } = self.cx.types.kind(ty) {
            let scalar = self.number(Type::of(scalar), value);
            return self.fill(ty, scalar);
        }
        let value = self.cx.constants.number(ty, value);
        self.constant(value)
    }

    /// An operand that SPIR-V holds in the instruction itself.
    pub fn literal(&mut self, number: u32) -> ExprId {
        self.constant(Const::literal(number))
    }

    /// `op` applied to `operands`, or the constant that it gives.
    pub fn op(&mut self, op: Op, ty: Type, operands: &[ExprId]) -> ExprId {
        if operands.iter().all(|&operand| self.module.as_const(operand).is_some())
            && op.is_pure()
            && let Some(value) = self.fold(op, ty, operands)
        {
            return self.expr(ExprKind::Const { value }, ty);
        }
        let operands = self.module.expr_lists.add(operands.iter().copied());
        self.expr(ExprKind::Op { op, operands }, ty)
    }

    #[inline(never)]
    fn fold(&mut self, op: Op, ty: Type, operands: &[ExprId]) -> Option<Const> {
        let mut constants = SmallVec::<[Const; 4]>::new();
        for &operand in operands {
            constants.push(self.module.as_const(operand)?);
        }
        fold::evaluate(self.cx, op, ty, &constants)
    }

    /// A composite of these parts. A vector may also be made of smaller vectors.
    pub fn construct(&mut self, ty: Type, parts: &[ExprId]) -> ExprId {
        match *parts {
            [only] if self.ty(only) == ty => only,
            _ => self.op(Op::CompositeConstruct, ty, parts),
        }
    }

    /// Component, column, element or member `index` of `base`. If that is a load, so is the result.
    pub fn part(&mut self, base: ExprId, index: u32) -> ExprId {
        if let Some(place) = self.module.as_load(base) {
            let place = self.part_place(place, index);
            return self.load(place);
        }
        if let ExprKind::Swizzle { .. } = self.module[base].kind {
            return self.swizzle(base, Swizzle::new([index as u8]));
        }
        let ty = self.cx.types.part(self.ty(base), index).unwrap_or(Type::ERROR);
        let index = self.literal(index);
        self.op(Op::CompositeExtract, ty, &[base, index])
    }

    /// Some components of a vector or a scalar. A single one is a scalar.
    pub fn swizzle(&mut self, base: ExprId, components: Swizzle) -> ExprId {
        let Expr { kind, ty: base_ty, .. } = self.module[base];
        let ty = base_ty.with_shape(Shape::of_size(components.len() as u8));
        let indices = || components.iter().map(|&index| Const::literal(index.into()));
        let folded = match (kind, &*components) {
            _ if ty == base_ty && components.iter().copied().eq(0..components.len() as u8) => return base,
            (ExprKind::Swizzle { base, components: inner }, _) => {
                return self.swizzle(base, inner.then(components));
            }
            (ExprKind::Const { value }, _) if base_ty.is_scalar() => Some(self.cx.constants.splat(ty, value)),
            (_, &[index]) => return self.part(base, index.into()),
            (ExprKind::Const { value }, _) => {
                let operands: SmallVec<[Const; 6]> = [value, value].into_iter().chain(indices()).collect();
                fold::evaluate(self.cx, Op::VectorShuffle, ty, &operands)
            }
            _ => None,
        };
        self.expr(
            folded.map_or(ExprKind::Swizzle { base, components }, |value| ExprKind::Const { value }),
            ty,
        )
    }

    /// What `place` holds.
    #[inline]
    pub fn load(&mut self, place: PlaceId) -> ExprId {
        self.expr(ExprKind::Load { place }, self.module[place].ty)
    }

    /// A pointer to `place`.
    pub fn address(&mut self, place: PlaceId) -> ExprId {
        let ty = self.cx.types.pointer(self.module.class_of(self.cx, place), self.module[place].ty);
        self.expr(ExprKind::Address { place }, ty)
    }

    /// Stores `value`, which has the type of `place`.
    pub fn assign(&mut self, place: PlaceId, value: ExprId) -> ExprId {
        self.expr(ExprKind::Assign { place, value }, self.module[place].ty)
    }

    /// Calls a function.
    pub fn call(&mut self, function: FunctionId, arguments: &[ExprId]) -> ExprId {
        let arguments = self.module.expr_lists.add(arguments.iter().copied());
        if self.module[function].body.is_none() {
            self.module.forms |= Forms::ForwardCall;
            self.module.called_ahead.push(function);
        }
        self.expr(ExprKind::Call { function, arguments }, self.module[function].result)
    }

    /// Evaluates `steps`, and then `result`.
    pub fn sequence(&mut self, mut steps: Steps, result: ExprId) -> ExprId {
        if steps.is_empty() {
            return result;
        }
        steps.push(result);
        let steps = self.module.expr_lists.add(steps.iter().copied());
        self.expr(ExprKind::Sequence { steps }, self.ty(result))
    }

    /// Evaluates `steps`, and gives nothing.
    pub fn effects(&mut self, steps: Steps) -> ExprId {
        let nothing = self.nothing();
        self.sequence(steps, nothing)
    }

    /// `expr` as something that cannot be assigned to.
    pub fn as_value(&mut self, expr: ExprId) -> ExprId {
        if !matches!(self.module[expr].kind, ExprKind::Load { .. } | ExprKind::Swizzle { .. }) {
            return expr;
        }
        let steps = self.module.expr_lists.add([expr]);
        self.expr(ExprKind::Sequence { steps }, self.ty(expr))
    }

    /// Evaluates `value` among `steps`, and returns an expression for it that may be used any number of times.
    pub fn share(&mut self, value: ExprId, steps: &mut Steps) -> ExprId {
        if let ExprKind::Const { .. } | ExprKind::Temp { .. } | ExprKind::Function { .. } | ExprKind::Error =
            self.module[value].kind
        {
            return value;
        }
        let temp = Temp(self.module.temp_count);
        self.module.temp_count += 1;
        steps.push(self.expr(ExprKind::Let { temp, value }, Type::VOID));
        self.expr(ExprKind::Temp { temp }, self.ty(value))
    }

    /// Evaluates the indices of `place` among `steps`, and returns the same memory as a place that may be used
    /// any number of times.
    pub fn stabilize(&mut self, place: PlaceId, steps: &mut Steps) -> PlaceId {
        let Place { mut kind, ty } = self.module[place];
        match &mut kind {
            PlaceKind::Variable { .. } | PlaceKind::This => return place,
            &mut PlaceKind::Copy { value } => return self.local(Symbol::EMPTY, ty, Some(value), steps),
            PlaceKind::Member { base, .. }
            | PlaceKind::Components { base, .. }
            | PlaceKind::Elements { base, .. }
            | PlaceKind::Bits { base, .. } => *base = self.stabilize(*base, steps),
            PlaceKind::Index { base, index } => {
                (*base, *index) = (self.stabilize(*base, steps), self.share(*index, steps))
            }
            PlaceKind::Pointee { pointer } => *pointer = self.share(*pointer, steps),
            PlaceKind::Texel { image, coordinate } => {
                (*image, *coordinate) = (self.share(*image, steps), self.share(*coordinate, steps))
            }
        }
        self.place_of_type(kind, ty)
    }

    /// The part of `root` that `place` is of its own root.
    pub fn rebase(&mut self, place: PlaceId, root: PlaceId) -> PlaceId {
        let mut kind = self.module[place].kind;
        let Some(base) = kind.base_mut() else { return root };
        *base = self.rebase(*base, root);
        self.place(kind)
    }

    /// Adds a place of any kind but `This`, which implies no type.
    pub fn place(&mut self, kind: PlaceKind) -> PlaceId {
        self.place_of_type(kind, self.module.place_type(self.cx, kind).unwrap_or(Type::ERROR))
    }

    /// Adds a place as it is.
    #[inline(always)]
    pub fn place_of_type(&mut self, kind: PlaceKind, ty: Type) -> PlaceId {
        self.module.forms |= forms::of_place(self.cx, Place { kind, ty });
        self.module.places.alloc(Place { kind, ty })
    }

    /// The whole of a variable.
    #[inline]
    pub fn whole(&mut self, variable: VariableId) -> PlaceId {
        self.place_of_type(PlaceKind::Variable { variable }, self.module[variable].ty)
    }

    /// Component, column, element or member `index` of `base`.
    pub fn part_place(&mut self, base: PlaceId, index: u32) -> PlaceId {
        match self.module[base].kind {
            PlaceKind::Components { base, components } => {
                return self.part_place(base, components[index as usize].into());
            }
            PlaceKind::Elements { base, columns, rows } => {
                let column = self.part_place(base, columns[index as usize].into());
                return self.part_place(column, rows[index as usize].into());
            }
            _ => {}
        }
        let whole = self.module[base].ty;
        let kind = match self.cx.types.as_struct(whole) {
            Some(owner) => PlaceKind::Member { base, field: Field { owner, index } },
            None => {
                let index = self.cx.constants.scalar(Scalar::I32, index.into());
                PlaceKind::Index { base, index: self.constant(index) }
            }
        };
        self.place_of_type(kind, self.cx.types.part(whole, index).unwrap_or(Type::ERROR))
    }

    /// The memory that `expr` reads, if it is a load or a swizzle of a loaded vector.
    pub fn as_place(&mut self, expr: ExprId) -> Option<PlaceId> {
        let ExprKind::Swizzle { base, components } = self.module[expr].kind else {
            return self.module.as_load(expr);
        };
        let base = self.module.as_load(base).filter(|&base| !self.module[base].ty.is_scalar())?;
        Some(self.place(match self.module[base].kind {
            PlaceKind::Elements { base, columns, rows } => {
                PlaceKind::Elements { base, columns: columns.then(components), rows: rows.then(components) }
            }
            _ => PlaceKind::Components { base, components },
        }))
    }

    /// The memory that `expr` loads, or else a copy of its value.
    pub fn in_memory(&mut self, expr: ExprId) -> PlaceId {
        match self.module.as_load(expr) {
            Some(place) if !matches!(self.module[place].kind, PlaceKind::Elements { .. }) => place,
            _ => self.place(PlaceKind::Copy { value: expr }),
        }
    }

    /// The memory that `pointer` points to.
    pub fn pointee(&mut self, pointer: ExprId) -> PlaceId {
        match self.module[pointer].kind {
            ExprKind::Address { place } => place,
            _ => self.place(PlaceKind::Pointee { pointer }),
        }
    }
}
