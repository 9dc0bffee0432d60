//! Runs the initialisers of globals at the start of each entry point.
//!
//! ```text
//! float scale = 2.0 * u.x;        =>   float scale;
//! void main() { draw(); }              void main() { scale = 2.0 * u.x; draw(); }
//! ```
//!
//! Several entry points share the code through a function, `@initialize`.

use nanoshade_ir::typed::{Builder, Function, Module};
use nanoshade_ir::{Context, Forms, Pass, Run, Span, Type};

/// The pass.
pub const PASS: Pass = Pass::new(
    "hoist-global-initializers",
    "Runs the initialisers of globals before the entry point.",
    Run::Typed(run),
)
.removes(Forms::GlobalInitializer)
.introduces(Forms::Call);

fn run(cx: &mut Context, module: &mut Module) {
    let initializers = std::mem::take(&mut module.initializers);
    if initializers.is_empty() {
        return;
    }
    let mut b = Builder::new(cx, module);
    let statements: Vec<_> = initializers.into_iter().map(|initializer| b.evaluate(initializer)).collect();
    let initialize = b.block(statements);
    let shared = (b.module.entry_points.len() > 1).then(|| {
        let name = b.cx.symbols.intern("@initialize");
        b.function(Function { body: Some(initialize), ..Function::new(name, Type::VOID, Span::NONE) })
    });
    for index in 0..b.module.entry_points.len() {
        let entry = b.module.entry_points[index].function;
        b.span = b.module[entry].span;
        let prologue = shared.map_or(initialize, |shared| {
            let call = b.call(shared, &[]);
            b.evaluate(call)
        });
        b.module[entry].body = Some(b.block([prologue].into_iter().chain(b.module[entry].body)));
    }
}
