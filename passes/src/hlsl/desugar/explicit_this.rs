//! Makes the object of a member function its first parameter.
//!
//! ```text
//! float Light::range() { return this.radius; }   =>   float range(ref Light @this) { return @this.radius; }
//! ```

use nanoshade_ir::spv::StorageClass;
use nanoshade_ir::typed::{Builder, Mode, Module, Node, Parameter, PlaceKind};
use nanoshade_ir::{Context, Forms, Pass, Run, Variable};

/// The pass.
pub const PASS: Pass =
    super::pass("explicit-this", "Passes a member function its object as `@this`.", Run::Typed(run))
        .removes(Forms::ImplicitThis);

fn run(cx: &mut Context, module: &mut Module) {
    let mut b = Builder::new(cx, module);
    let name = b.cx.symbols.intern("@this");
    for id in b.module.functions.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(ty) = b.module[id].receiver.take() else { continue };
        let variable = b.variable(Variable::new(name, ty, StorageClass::Function, b.module[id].span));
        b.module[id].parameters.insert(0, Parameter { mode: Mode::Reference, variable });
        let mut uses = Vec::new();
        b.module.visit(b.module[id].body.map(Node::Stmt), |node| match node {
            Node::Place(place) if let PlaceKind::This = b.module[place].kind => uses.push(place),
            _ => {}
        });
        uses.into_iter().for_each(|place| b.module[place].kind = PlaceKind::Variable { variable });
    }
}
