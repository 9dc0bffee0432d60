//! Emits SSA that is given as text, and reads the result back with rspirv.

use nanoshade_ir::options::Version;
use nanoshade_ir::symbol::Predefined;
use nanoshade_ir::{Context, Level, Program, text};
use rspirv::binary::Disassemble;

/// The lines of the disassembly of `ssa` as SPIR-V 1.`minor`.
fn emit(minor: u8, ssa: &str) -> Vec<String> {
    let mut cx = Context::default();
    cx.options.spirv = Version::new(1, minor);
    let dump = text::header(&cx, Level::Ssa, "lower") + ssa;
    let mut dump = text::parse(&dump, &Predefined::NONE).unwrap();
    dump.program.verify(&dump.cx).unwrap();
    nanoshade_spirv_emit::PASS.run.apply(&mut dump.cx, &mut dump.program);
    let Program::Spirv(words) = dump.program else { panic!("`emit` gives words") };
    let text = rspirv::dr::load_words(words).unwrap().disassemble();
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// The operands of each instruction with this opcode.
fn operands<'a>(lines: &'a [String], opcode: &str) -> Vec<&'a str> {
    let after = |line: &'a String| line.split_once(opcode).map(|(_, rest)| rest);
    lines
        .iter()
        .filter_map(after)
        .filter(|rest| rest.is_empty() || rest.starts_with(' '))
        .map(str::trim)
        .collect()
}

/// A compute shader that declares `globals` and does nothing.
fn declaring(globals: &str) -> String {
    format!(
        "{globals}\nfunction &main :void\n  ^1\n    return _\nentry-point main compute &main !(LocalSize 1 1 1)\n"
    )
}

#[test]
fn an_image_takes_just_the_capabilities_of_its_use() {
    for (fields, expected) in [
        ("(dim Dim1D)", &["Sampled1D"][..]),
        ("(dim Dim1D) (storage true)", &["Image1D"]),
        ("(dim DimCube) (arrayed true)", &["SampledCubeArray"]),
        ("(dim DimCube) (arrayed true) (storage true)", &["ImageCubeArray"]),
        ("(multisampled true) (arrayed true)", &[]),
        ("(multisampled true) (arrayed true) (storage true)", &["StorageImageMultisample", "ImageMSArray"]),
    ] {
        let lines = emit(0, &declaring(&format!("$image UniformConstant :(image (image {fields}))")));
        assert_eq!(operands(&lines, "OpCapability")[1..], *expected, "{fields}");
    }
}

#[test]
fn types_that_spirv_cannot_tell_apart_are_declared_once() {
    let lines =
        emit(0, &declaring("$a UniformConstant :(sampler true)\n$b UniformConstant :(sampler false)"));
    assert_eq!(
        ["OpTypeSampler", "OpTypePointer", "OpVariable"].map(|op| operands(&lines, op).len()),
        [1, 1, 2]
    );
}

#[test]
fn storing_halves_needs_no_arithmetic_and_from_1_3_no_extension() {
    let ssa = declaring("$half Input :f16 !(Location 0)");
    assert_eq!(operands(&emit(0, &ssa), "OpCapability"), ["Shader", "StorageInputOutput16"]);
    assert_eq!(operands(&emit(0, &ssa), "OpExtension"), ["\"SPV_KHR_16bit_storage\""]);
    assert!(operands(&emit(3, &ssa), "OpExtension").is_empty());
    assert_eq!(operands(&emit(3, &declaring("$half Private :f16")), "OpCapability"), ["Shader", "Float16"]);
}

#[test]
fn a_cycle_of_buffer_references_is_declared_forward() {
    let lines = emit(
        5,
        &declaring(
            "struct Node !Block\n  next :(pointer PhysicalStorageBuffer Node) !(Offset 0)\n$head Private :(pointer PhysicalStorageBuffer Node)",
        ),
    );
    assert_eq!(operands(&lines, "OpTypeForwardPointer").len(), 1);
    assert_eq!(operands(&lines, "OpMemoryModel"), ["PhysicalStorageBuffer64 GLSL450"]);
    assert!(operands(&lines, "OpDecorate").iter().any(|each| each.ends_with("AliasedPointer")));
}

const COUNTING: &str = "
$total Workgroup :i32
$unused Workgroup :i32
function &main :void
  ^entry
    loop (^test 0) ^step ^done
  ^test (%i :i32)
    %more :bool SLessThan %i 10
    if %more ^stay ^leave ^body
  ^stay
    jump (^body)
  ^leave
    jump (^done %i)
  ^body
    %next :i32 IAdd %i 1
    jump (^step %next)
  ^step (%j :i32)
    back-edge (^test %j)
  ^done (%last :i32)
    Store $total %last
    return _
entry-point main compute &main !(LocalSize 1 1 1)
";

#[test]
fn a_loop_has_its_test_in_its_header_and_one_phi() {
    let lines = emit(0, COUNTING);
    let counts = ["OpLabel", "OpPhi", "OpSelectionMerge"].map(|op| operands(&lines, op).len());
    assert_eq!(counts, [5, 1, 0]);
    let next = lines.iter().find_map(|line| line.split_once(" = OpIAdd")).unwrap().0;
    assert_eq!(operands(&lines, "OpPhi")[0].split(' ').nth(3), Some(next));
}

#[test]
fn an_entry_point_lists_every_used_global_from_1_4_on() {
    let listed = |minor| operands(&emit(minor, COUNTING), "OpEntryPoint")[0].split(' ').skip(3).count();
    assert_eq!([listed(3), listed(4)], [0, 1]);
}
