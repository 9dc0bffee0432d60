//! Lists the builtin functions, for tests and tools.

use nanoshade_ir::options::Options;
use nanoshade_ir::typed::{self, Builder};
use nanoshade_ir::{Context, Stage, hir};

use super::{Checker, Glsl};
use crate::check::Language;
use crate::check::builtin::Passing;
use crate::gate::{Dialect, Extensions, Targets};
use crate::{Extension, PREDEFINED};

/// One row of the table of GLSL's builtin functions.
pub struct BuiltinFunction {
    /// Its name.
    pub name: String,
    /// The stages that have it.
    pub stages: Vec<Stage>,
    /// The extensions of which any one gives it.
    pub extensions: Vec<String>,
    /// How each parameter is passed: `in`, `const`, `out`, or `ref` for a place in memory.
    pub passing: Vec<&'static str>,
    /// Whether further arguments may follow.
    pub is_variadic: bool,
    /// The result and the parameter types of each overload. There are none if the row is generic or variadic.
    pub overloads: Vec<(String, Vec<String>)>,
}

/// Every builtin function that a GLSL shader can call.
pub fn glsl_functions() -> Vec<BuiltinFunction> {
    let (mut cx, mut module) = (Context::new(Options::default(), &PREDEFINED), typed::Module::default());
    // Of the two names of an acceleration structure, this picks the newer.
    let (hir, target, enabled) =
        (hir::Module::default(), Targets::all(), Extensions::of(&[Extension::EXT_ray_tracing]));
    let dialect = Dialect { version: 460, profile: hir::Profile::Core, stage: None, target, enabled };
    let mut c = Checker::new(Builder::new(&mut cx, &mut module), &hir, dialect, Glsl::default());
    let (table, (images, opaques)) = (Glsl::functions(), c.handle_types());
    let mut functions = Vec::new();
    for (name, gate, signature) in table.signatures.iter() {
        let passing = |&(passing, _): &_| match passing {
            Passing::Value => "in",
            Passing::Constant | Passing::Offset => "const",
            Passing::Out => "out",
            Passing::Reference => "ref",
        };
        let overloads = c.overloads_of(table, signature, &images, &opaques);
        let spell = |&ty: &_| c.spell_type(ty);
        functions.push(BuiltinFunction {
            name: c.text(name).into(),
            stages: Stage::all().filter(|&stage| gate.stages >> stage as u16 & 1 != 0).collect(),
            extensions: gate.extensions.iter().map(|extension| c.text(extension.name()).into()).collect(),
            passing: table.parameters_of(signature).iter().map(passing).collect(),
            is_variadic: signature.is_variadic,
            overloads: overloads
                .iter()
                .map(|(result, parameters)| (spell(result), parameters.iter().map(spell).collect()))
                .collect(),
        });
    }
    // No shader can call these by name.
    functions.retain(|function| !function.name.starts_with("__") && function.name != "discard");
    functions
}
