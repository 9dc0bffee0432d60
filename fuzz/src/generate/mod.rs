//! Makes a compute shader from a string of bytes: in GLSL, in HLSL or as [`ssa`].
//!
//! Each byte is one choice, and 0 is always the simplest, so fewer or smaller bytes give a smaller shader.
//! No choice depends on the language, so the two spellings compute the same.
//!
//! Nothing that a shader does is undefined, and every correct compiler gives exactly the same result:
//!
//! - divisors, shift counts and indices are masked into range, and every variable is initialised;
//! - a float in memory is a multiple of 1/4 of at most 64, so that no expression needs rounding;
//! - an expression changes at most one variable, once, and does not otherwise mention it;
//! - every loop has a counter.

mod choices;
mod expressions;
mod places;
mod ssa;
mod statements;
mod types;

use std::fmt;

use nanoshade::options::{Language, Optimization, Version};
use nanoshade::{Options, SourceFile, Stage};

use self::choices::Choices;
pub use self::ssa::ssa;
use self::types::{INT, Ty, UINT};

/// A generated shader. It reads the buffers at bindings 0 and 1, and writes those at 0 and 2.
#[derive(Clone, Debug)]
pub struct Shader {
    /// Its source.
    pub file: SourceFile,
    /// How to compile it.
    pub options: Options,
}

/// Its source, after a comment with the flags for it.
impl fmt::Display for Shader {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let optimization = match self.options.optimization {
            Optimization::Default => "",
            Optimization::Speed => " -O",
            Optimization::Size => " -Os",
        };
        write!(
            f,
            "// {} --target-env spirv{}{optimization}\n{}",
            self.file.name, self.options.spirv, self.file.text
        )
    }
}

/// The shader that these choices make.
pub fn shader(choices: &[u8], language: Language) -> Shader {
    let mut choices = Choices(choices.iter());
    let mut options = Options { language, stage: Some(Stage::Compute), ..choices.options() };
    let mut generator = Generator { choices, is_hlsl: language == Language::Hlsl, ..Generator::default() };
    (options.hlsl.native_16bit_types, options.hlsl.shader_model) = (true, Version::new(6, 2));
    generator.program();
    let name = generator.spell("generated.comp", "generated.comp.hlsl").into();
    Shader { file: SourceFile { name, text: generator.text.into() }, options }
}

#[derive(Default)]
struct Generator<'a> {
    choices: Choices<'a>,
    is_hlsl: bool,
    text: String,
    indent: usize,
    names: u32,
    /// The types of each struct's members.
    structs: Vec<Vec<Ty>>,
    /// The arrays and structs that may be used. A global of each is always in scope.
    aggregates: Vec<Ty>,
    functions: Vec<Function>,
    /// The function that is being written.
    function: Function,
    scope: Vec<Variable>,
    /// An `int` that is out of scope for one statement, so that an operand can change it.
    spare: Option<String>,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Ty,
    is_local: bool,
    is_writable: bool,
}

#[derive(Clone, Default)]
struct Function {
    name: String,
    result: Option<Ty>,
    /// Each with its qualifier.
    parameters: Vec<(&'static str, Ty)>,
    /// Whether it changes nothing but its own locals, and so may be called in any operand.
    is_pure: bool,
}

impl Generator<'_> {
    fn spell<T>(&self, glsl: T, hlsl: T) -> T {
        if self.is_hlsl { hlsl } else { glsl }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Writes a line, indented by the braces so far.
    fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        self.indent -= usize::from(line.starts_with('}'));
        self.text += &format!("{}{line}\n", "    ".repeat(self.indent));
        self.indent += usize::from(line.ends_with('{'));
    }

    fn add_variable(&mut self, name: &str, ty: &Ty, is_local: bool, is_writable: bool) {
        self.scope.push(Variable { name: name.into(), ty: ty.clone(), is_local, is_writable });
    }

    fn program(&mut self) {
        if !self.is_hlsl {
            self.line("#version 450");
            self.line("#extension GL_EXT_shader_explicit_arithmetic_types : require");
            self.line("#extension GL_EXT_scalar_block_layout : require");
        }
        let data = self.aggregates();
        self.buffers(&data);
        for id in 0..self.choices.below(3) {
            let (name, value) = (self.name("k"), self.choices.below(9));
            let qualifier =
                self.spell(format!("layout(constant_id = {id})"), format!("[[vk::constant_id({id})]]"));
            self.line(format!("{qualifier} const int {name} = {value};"));
            self.add_variable(&name, &INT, false, false);
        }
        self.line(self.spell("uint hash = 0u;", "static uint hash = 0u;"));
        for ty in self.aggregates.clone().into_iter().chain([UINT, self.any_type()]) {
            let (name, value) = (self.name("g"), self.initializer(&ty, |g, ty| g.constant(ty)));
            self.line(format!("{}{} = {value};", self.spell("", "static "), self.declaration(&ty, &name)));
            self.add_variable(&name, &ty, false, true);
        }
        for _ in 0..self.choices.below(5) {
            self.function();
        }
        self.line(self.spell("layout(local_size_x = 1) in;", "[numthreads(1, 1, 1)]"));
        self.function = Function::default();
        self.line("void main() {");
        for _ in 0..4 {
            self.statements(Default::default());
        }
        for variable in self.scope.clone() {
            self.observe(&variable);
        }
        self.line("result[0] = hash;");
        self.line("}");
    }

    fn buffers(&mut self, data: &Ty) {
        let name = self.type_name(data);
        let layout = self.choices.pick(&["std430", "std140", "scalar"]);
        let order = self.choices.pick(&["column_major", "row_major"]);
        self.line(self.spell(
            format!(
                "layout(binding = 0, {layout}, {order}) buffer Data {{ {name} data[]; }};\n\
                 layout(binding = 1, {order}) uniform Settings {{ {name} value; }} settings;\n\
                 layout(binding = 2) buffer Result {{ uint result[]; }};"
            ),
            format!(
                "[[vk::binding(0)]] RWStructuredBuffer<{name}> data;\n\
                 struct Settings {{ {name} value; }};\n\
                 [[vk::binding(1)]] ConstantBuffer<Settings> settings;\n\
                 [[vk::binding(2)]] RWStructuredBuffer<uint> result;"
            ),
        ));
        self.add_variable("data[0]", data, false, true);
        self.add_variable("data[1]", data, false, true);
        self.add_variable("settings.value", data, false, false);
    }

    fn function(&mut self) {
        let is_pure = self.choices.one_in(2);
        let result = Some(self.any_type()).filter(|ty| !matches!(ty, Ty::Array(..)));
        let mut function = Function { name: self.name("f"), result, parameters: Vec::new(), is_pure };
        let (outer, mut parameters) = (self.scope.len(), Vec::new());
        for _ in 0..self.choices.below(4) {
            let qualifier = if is_pure { "in" } else { self.choices.pick(&["in", "inout", "out"]) };
            function.parameters.push((qualifier, self.any_type()));
            parameters.push(self.name("p"));
        }
        let declare = |((qualifier, ty), name): (&(&str, Ty), &String)| {
            format!("{qualifier} {}", self.declaration(ty, name))
        };
        let list: Vec<_> = function.parameters.iter().zip(&parameters).map(declare).collect();
        let result = function.result.as_ref().map_or("void".into(), |ty| self.type_name(ty));
        self.line(format!("{result} {}({}) {{", function.name, list.join(", ")));
        self.function = function.clone();
        for ((qualifier, ty), name) in function.parameters.iter().zip(&parameters) {
            if *qualifier == "out" {
                let value = self.storable(ty, 1);
                self.line(format!("{name} = {value};"));
            }
            self.add_variable(name, ty, true, true);
        }
        self.statements(Default::default());
        self.leave();
        self.line("}");
        self.scope.truncate(outer);
        self.functions.push(function);
    }
}
