//! Instrumentation: it counts how often each block runs, in a new buffer at set 7, binding 0.
//!
//! `cargo run --example count_blocks -- run shader.comp`

use nanoshade::Pipeline;
use nanoshade::ir::spv::{Decoration, Scope, StorageClass};
use nanoshade::ir::ssa::{GlobalId, Module};
use nanoshade::ir::{Context, Decorations, Member, Op, Pass, Run, Span, Struct, Type, Variable};

const COUNT_BLOCKS: Pass =
    Pass::new("count-blocks", "Counts how often each block runs.", Run::Ssa(count_blocks));

fn count_blocks(cx: &mut Context, module: &mut Module) {
    let total = module.reachable_functions().iter().map(|&id| module[id].walk().count() as u32).sum();
    let (counters, mut number) = (add_counters(cx, module, total), 0);
    module.edit_all(cx, |b| {
        for block in b.function.walk().collect::<Vec<_>>() {
            // The builder adds to the end of a block, before its terminator.
            (b.block, b.span) = (block, b.function[block].span);
            let [zero, one, device, index] =
                [0, 1, Scope::Device.0, number].map(|it| b.cx.constants.u32(it).into());
            let counter = b.access(counters.into(), &[zero, index], Type::U32);
            b.inst(Op::AtomicIAdd, Type::U32, &[counter, device, zero, one]);
            number += 1;
        }
    });
}

/// `layout(set = 7, binding = 0) buffer Profile { uint counts[length]; } profile;`
fn add_counters(cx: &mut Context, module: &mut Module, length: u32) -> GlobalId {
    let [block_name, member_name, name] =
        ["Profile", "counts", "profile"].map(|name| cx.symbols.intern(name));
    let ty = cx.array_of(Type::U32, length);
    let members =
        vec![Member { name: member_name, ty, decorations: Decorations::default(), span: Span::NONE }];
    let mut block = Struct { name: block_name, members, ..Struct::default() };
    block.decorations.add(Decoration::Block);
    let mut variable =
        Variable::new(name, cx.types.add_struct(block), StorageClass::StorageBuffer, Span::NONE);
    variable.decorations.set_number(Decoration::DescriptorSet, 7);
    variable.decorations.set_number(Decoration::Binding, 0);
    module.add_global(cx, variable)
}

fn pipeline() -> Pipeline {
    Pipeline::default().insert_after("lower", COUNT_BLOCKS).expect("a place for the pass")
}

fn main() -> std::process::ExitCode {
    nanoshade::cli::main(pipeline())
}

#[test]
fn the_blocks_of_a_loop_are_counted() {
    use nanoshade::interpreter::{self, Setup};
    use nanoshade::{Compiler, Options, SourceFile, Stage};

    let text = "#version 450
        layout(local_size_x = 2) in;
        void main() { int i = 0; do { i++; } while (i < 5); }";
    let options = Options { stage: Some(Stage::Compute), ..Options::default() };
    let pipeline = pipeline().up_to(nanoshade::ir::Level::Ssa);
    let mut compiler = Compiler { pipeline, verifies_each: true, ..Compiler::default() };
    let done = compiler.compile(SourceFile { name: "a.comp".into(), text: text.into() }, options);

    let zeros =
        Setup { given: &|buffer| Setup::default().zero(&done.cx, buffer.ty).ok(), ..Setup::default() };
    let outcome = interpreter::run(&done.cx, &done.program, zeros).unwrap();
    // The entry, the body, the test and the end, for two invocations.
    assert_eq!(outcome.globals[0].1.to_string(), "[[2, 10, 10, 2]]");
}
