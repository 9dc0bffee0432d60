//! Gives resources the sets and bindings that the options name for them, whatever the source says.
//!
//! ```text
//! Texture2D albedo : register(t0, space1);   =>   [[vk::binding(7, 2)]] Texture2D albedo;
//!     with t0 of space 1 at binding 7 of set 2
//! ```
//!
//! Once one register is given a binding, every resource must be.

use nanoshade_ir::options::{Bindable, Rebinding};
use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::Module;
use nanoshade_ir::{Context, Forms, Operand, Pass, Run, Variable};

/// The pass.
pub const PASS: Pass =
    super::pass("rebind-resources", "Binds resources where the options say.", Run::Typed(run))
        .needs_absent(Forms::LooseUniform)
        .only_if(|options| options.is_hlsl() && !options.hlsl.bindings.is_empty());

fn run(cx: &mut Context, module: &mut Module) {
    let is_by_register =
        cx.options.hlsl.bindings.iter().any(|each| matches!(each.resource, Bindable::Register { .. }));
    for &id in &module.globals {
        let variable = &mut module.variables[id];
        match cx.options.hlsl.bindings.iter().rfind(|each| is_meant(cx, &each.resource, variable)) {
            _ if !variable.class.is_resource() => {}
            Some(&Rebinding { set, binding, .. }) => {
                variable.decorations.remove(Decoration::Register);
                variable.decorations.set_number(Decoration::DescriptorSet, set);
                variable.decorations.set_number(Decoration::Binding, binding);
            }
            None if is_by_register && !variable.decorations.has(Decoration::Binding) => {
                let name = &cx.symbols[variable.name];
                cx.error(variable.span, format!("the options bind registers, but give `{name}` no binding"));
            }
            None => {}
        }
    }
}

fn is_meant(cx: &Context, resource: &Bindable, variable: &Variable) -> bool {
    let block = cx.types.as_struct(variable.ty).map(|id| &cx.symbols[cx.types[id].name]);
    let is_register = |name: &str| {
        matches!(variable.decorations.get(Decoration::Register), Some(&[Operand::Text(letter), Operand::Number(number)])
            if name.eq_ignore_ascii_case(&format!("{}{number}", &cx.symbols[letter])))
    };
    match resource {
        Bindable::Globals => matches!(block, Some("$Global" | "type.$Globals")),
        Bindable::Heap { kind } => variable.decorations.number(Decoration::Heap) == Some(*kind),
        Bindable::Named { name } => {
            cx.symbols[variable.name] == **name || block == Some(name) || is_register(name)
        }
        Bindable::Register { register, space } => {
            let own_space =
                variable.decorations.number(Decoration::Space).unwrap_or(cx.options.hlsl.default_set);
            is_register(register) && own_space == *space
        }
    }
}
