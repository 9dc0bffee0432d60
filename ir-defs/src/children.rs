//! The traversal of HIR and the typed tree. The macros that define their nodes derive it from these impls.

use std::ops::Index;

use crate::spv::SelectionControl;
use crate::{Annotations, Const, List, Op, Scalar, Symbol, Type, hir, typed};

/// A node of a module `M`, or a field of one, which may refer to further nodes `N`.
pub(crate) trait Children<M, N> {
    /// Visits those, in order.
    fn children(&self, _module: &M, _visit: &mut impl FnMut(N)) {}
}

macro_rules! leaves {
    ($($ty:ty),*) => {$(impl<M, N> Children<M, N> for $ty {})*};
}

leaves!(bool, u8, u32, u64, f64, Const, Op, Scalar, SelectionControl, String, Symbol, Type);
leaves!(hir::GlslVersion, typed::Field, typed::FunctionId, typed::Swizzle, typed::Temp, typed::VariableId);

impl<M, N, K> Children<M, N> for Annotations<K> {}

macro_rules! nodes {
    ($ir:ident: $($id:ident => $variant:ident),*) => {$(
        impl Children<$ir::Module, $ir::Node> for $ir::$id {
            fn children(&self, _: &$ir::Module, visit: &mut impl FnMut($ir::Node)) {
                visit($ir::Node::$variant(*self));
            }
        }
    )*};
}

nodes!(hir: ExprId => Expr, StmtId => Stmt);
nodes!(typed: ExprId => Expr, StmtId => Stmt, PlaceId => Place);

impl Children<hir::Module, hir::Node> for hir::Qualifier {
    fn children(&self, module: &hir::Module, visit: &mut impl FnMut(hir::Node)) {
        self.kind.children(module, visit);
    }
}

impl<M, N, T: Children<M, N>> Children<M, N> for Option<T> {
    fn children(&self, module: &M, visit: &mut impl FnMut(N)) {
        self.iter().for_each(|value| value.children(module, visit));
    }
}

impl<M, N, T: Children<M, N>> Children<M, N> for Vec<T> {
    fn children(&self, module: &M, visit: &mut impl FnMut(N)) {
        self.iter().for_each(|item| item.children(module, visit));
    }
}

impl<M: Index<List<T>, Output = [T]>, N, T: Children<M, N>> Children<M, N> for List<T> {
    fn children(&self, module: &M, visit: &mut impl FnMut(N)) {
        module[*self].iter().for_each(|item| item.children(module, visit));
    }
}
