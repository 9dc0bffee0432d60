//! Reads debug information back as a debugger would, and holds it to the source.

use std::collections::HashMap;

use nanoshade::options::{DebugInfo, Language, Optimization};
use nanoshade::{Options, Stage};

/// Both languages take all but its first and last lines. Each builtin is called in one place.
const BODY: &str = "
float leaf(float angle) {
    float sine = sin(angle);
    return sine;
}
float work(float x) {
    float total = cos(x);
    if (x > 1.0) {
        float inner = exp(x);
        total += leaf(inner);
    }
    return total;
}
";

/// A module's assembly, as the words of each instruction.
struct Module {
    instructions: Vec<Vec<String>>,
    definitions: HashMap<String, usize>,
}

/// What is in force at an instruction.
#[derive(Debug, Default, PartialEq)]
struct Position {
    line: String,
    /// From the innermost: the line of each block, then the function's name.
    scopes: Vec<String>,
    /// The line of each call that it has been inlined at, from the innermost.
    calls: Vec<String>,
}

impl Module {
    fn of(language: Language, optimization: Optimization, debug_info: DebugInfo) -> Module {
        let source = match language {
            Language::Glsl => format!(
                "#version 450{BODY}layout(location = 0) in float x; layout(location = 0) out float y; \
                 void main() {{ y = work(x); }}"
            ),
            Language::Hlsl => format!("{BODY}float main(float x : X) : SV_Target {{ return work(x); }}"),
        };
        let options = Options {
            language,
            optimization,
            debug_info,
            stage: Some(Stage::Fragment),
            ..Options::default()
        };
        let compilation = nanoshade::compile("a", &source, options);
        assert!(compilation.succeeded());
        let words =
            |line: &str| line.split_whitespace().map(|word| word.trim_matches('"').to_owned()).collect();
        let instructions: Vec<Vec<String>> = compilation.text().lines().map(words).collect();
        let definitions = (0..).zip(&instructions).map(|(index, words)| (words[0].clone(), index)).collect();
        Module { instructions, definitions }
    }

    /// The name and the operands of the extended instruction `id`.
    fn extended(&self, id: &str) -> &[String] {
        &self.instructions[self.definitions[id]][5..]
    }

    /// The number or the string that `id` is.
    fn value(&self, id: &str) -> String {
        self.instructions[self.definitions[id]].last().unwrap().clone()
    }

    fn scopes(&self, id: &str) -> Vec<String> {
        match self.extended(id) {
            [op, _, line, _, parent] if op == "DebugLexicalBlock" => {
                [vec![self.value(line)], self.scopes(parent)].concat()
            }
            function => vec![self.value(&function[1])],
        }
    }

    fn calls(&self, id: Option<&String>) -> Vec<String> {
        let call = id.map(|id| self.extended(id));
        call.map_or(Vec::new(), |call| [vec![self.value(&call[1])], self.calls(call.get(3))].concat())
    }

    /// Where the one instruction that has `word` is.
    fn position(&self, word: &str) -> Position {
        let mut position = Position::default();
        for words in self.instructions.iter().take_while(|words| words.iter().all(|each| each != word)) {
            match words.get(5..).unwrap_or_default() {
                _ if words.iter().any(|each| each == "OpLabel") => position = Position::default(),
                _ if words[0] == "OpLine" => position.line = words[2].clone(),
                [op, _, line, ..] if op == "DebugLine" => position.line = self.value(line),
                [op, scope, call @ ..] if op == "DebugScope" => {
                    (position.scopes, position.calls) = (self.scopes(scope), self.calls(call.first()));
                }
                _ => {}
            }
        }
        position
    }

    /// The line and the scopes of a local, and the instruction that gives it its first value.
    fn local(&self, name: &str) -> (String, Vec<String>, String) {
        let is_it = |words: &&Vec<String>| {
            words.get(5).is_some_and(|op| op == "DebugLocalVariable") && self.value(&words[6]) == name
        };
        let local = self.instructions.iter().find(is_it).expect(name);
        let binding = self.instructions.iter().find(|words| words.get(6) == Some(&local[0])).expect(name);
        let value = match binding[5].as_str() {
            "DebugDeclare" => {
                &self.instructions.iter().find(|it| it[0] == "OpStore" && it[1] == binding[7]).unwrap()[2]
            }
            _ => &binding[7],
        };
        (self.value(&local[9]), self.scopes(&local[11]), self.extended(value)[0].clone())
    }
}

fn every_module(debug_info: DebugInfo) -> impl Iterator<Item = (Module, bool)> {
    let levels = [Optimization::Default, Optimization::Speed];
    let cases =
        [Language::Glsl, Language::Hlsl].into_iter().flat_map(move |it| levels.map(|level| (it, level)));
    cases.map(move |(language, level)| {
        (Module::of(language, level, debug_info), language == Language::Hlsl || level == Optimization::Speed)
    })
}

#[test]
fn each_instruction_has_the_line_of_its_source() {
    for (module, _) in every_module(DebugInfo::Lines).chain(every_module(DebugInfo::Full)) {
        assert_eq!(["Sin", "Cos", "Exp"].map(|word| module.position(word).line), ["3", "7", "9"]);
    }
}

#[test]
fn each_instruction_is_in_its_block_and_under_its_calls() {
    for (module, is_inlined) in every_module(DebugInfo::Full) {
        let [sin, cos, exp] = ["Sin", "Cos", "Exp"].map(|word| module.position(word));
        assert_eq!([sin.scopes, cos.scopes, exp.scopes], [&["leaf"][..], &["work"], &["8", "work"]]);
        assert_eq!(
            sin.calls.iter().take(2).collect::<Vec<_>>(),
            if is_inlined { &["10", "14"][..] } else { &[] }
        );
    }
}

#[test]
fn each_local_is_declared_in_its_place_and_holds_its_value() {
    for (module, _) in every_module(DebugInfo::Full) {
        let expected = [
            ("sine", "3", &["leaf"][..], "Sin"),
            ("total", "7", &["work"], "Cos"),
            ("inner", "9", &["8", "work"], "Exp"),
        ];
        for (name, line, scopes, value) in expected {
            let local = module.local(name);
            assert_eq!((&*local.0, &*local.2), (line, value), "{name}");
            assert_eq!(local.1, scopes, "{name}");
        }
    }
}

#[test]
fn a_local_that_is_optimised_away_asks_nothing_of_the_device() {
    let source = "#version 450\nvoid main() { double unused = 1; }";
    let (debug_info, optimization) = (DebugInfo::Full, Optimization::Speed);
    let options = Options { debug_info, optimization, stage: Some(Stage::Compute), ..Options::default() };
    let text = nanoshade::compile("a.comp", source, options).text();
    assert!(text.contains("DebugFunction") && !text.contains("Float64"), "{text}");
}
