//! What glslang prints of the source: its tree under `-i`, and its active variables under `-q`.
//!
//! Each compiles the inputs again as far as it needs, so a command that asks for neither pays nothing.

use nanoshade_ir::typed::{ExprKind, FunctionId, Module, Node};
use rustc_hash::FxHashSet;

use super::{query, tree};
use crate::cli::{Command, Personality, Result, linking, output};
use crate::{Compiler, Options};

/// Does what the command asks, and then prints those listings.
pub fn run(command: &Command, personality: &Personality) -> Result<bool> {
    let succeeded = command.run(personality)?;
    if !(command.lists_tree || command.query.is_wanted) {
        return Ok(succeeded);
    }
    let (stages, includes) = (command.stages(personality)?, command.includes());
    let (pipeline, _) = linking::link(command, personality, &stages)?;
    let compile = |files: &[&str], last_pass, adjust| {
        let (pipeline, stop_after) = (pipeline.clone(), Some(last_pass));
        let compiler = Compiler { pipeline, includes: &includes, stop_after, ..Compiler::default() };
        command.compile_with(personality, compiler, files, adjust)
    };
    // glslang's HLSL front end makes the entry point's interface itself.
    let last_pass = |input: &str, in_glsl| {
        Ok::<_, String>(if (personality.options_for)(command, input)?.is_hlsl() {
            "assign-locations"
        } else {
            in_glsl
        })
    };
    if command.lists_tree {
        let alone: fn(&mut Options) = |options| options.is_whole_stage = false;
        for input in &command.inputs {
            let unit = compile(&[input], last_pass(input, "gather-loose-uniforms")?, alone)?;
            output::to_stderr(&(tree::print(&unit, false) + "\n"));
        }
        for files in stages.iter().filter(|_| command.links_inputs) {
            let linked = compile(files, last_pass(files[0], "size-implicit-arrays")?, |_| {})?;
            let stage = linked.cx.options.stage.map_or("", |stage| stage.description());
            output::to_stderr(&format!("\nLinked {stage} stage:\n\n\n{}\n", tree::print(&linked, true)));
        }
    }
    if command.query.is_wanted && succeeded {
        let last_pass =
            if command.options.targets_spirv { "assign-bindings" } else { "assign-uniform-locations" };
        let linked =
            stages.iter().map(|files| compile(files, last_pass, |_| {})).collect::<Result<Vec<_>>>()?;
        output::to_stdout(&query::print(&linked, command.query)?);
    }
    Ok(succeeded)
}

/// The functions that the entry point reaches, in the order of their declarations.
pub fn reached_functions(module: &Module) -> Vec<FunctionId> {
    let mut pending: Vec<_> = module.initializers.iter().copied().map(Node::Expr).collect();
    let mut reached: FxHashSet<_> = module.entry_points.iter().map(|entry| entry.function).collect();
    pending
        .extend(module.entry_points.iter().filter_map(|entry| module[entry.function].body).map(Node::Stmt));
    while let Some(node) = pending.pop() {
        module.children(node, |child| pending.push(child));
        if let Node::Expr(id) = node
            && let ExprKind::Call { function, .. } | ExprKind::Function { function } = module[id].kind
            && reached.insert(function)
        {
            pending.extend(module[function].body.map(Node::Stmt));
        }
    }
    module.functions.iter().map(|(id, _)| id).filter(|id| reached.contains(id)).collect()
}
