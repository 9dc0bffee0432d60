//! One web page that shows a shader after each pass that changed it.

use nanoshade_ir::{Level, Program, text};
use serde_json::{Value, json};

use super::{cfg, diff};
use crate::{Compilation, Step};

const PAGE: &str = include_str!("explorer.html");
const SCRIPT: &str = include_str!("explorer.js");

/// Collects the steps of a compile, to make a page of them.
#[derive(Default)]
pub struct Explorer {
    stages: Vec<Value>,
    /// The passes that changed nothing, or did not run.
    idle: Vec<&'static str>,
    /// The last program in one of the IRs: its level, the header of its dump, and its text.
    last: Option<(Level, String, String)>,
}

impl Explorer {
    /// Records one pass.
    pub fn observe(&mut self, step: &Step) {
        let (level, name) = (step.program.level(), step.pass.name);
        let Some(text) = text::print(step.cx, step.program) else { return };
        let before = self.last.take().filter(|(earlier, ..)| *earlier == level).map(|(.., text)| text);
        let header = text::header(step.cx, level, name);
        if before.as_ref() == Some(&text) {
            self.idle.push(name);
        } else {
            let lines = diff::marked_lines(before.as_ref().unwrap_or(&text), &text);
            let lines: Vec<_> = lines.iter().map(|(mark, line)| format!("{mark}{line}")).collect();
            self.stages.push(json!({
                "name": name,
                "summary": step.pass.summary,
                "level": format!("{level:?}"),
                "microseconds": step.time.map(|time| time.as_micros() as u64),
                "lines": lines,
                "graphs": cfg::graphs(&header, &text).iter().map(graph).collect::<Vec<_>>(),
            }));
        }
        self.last = Some((level, header, text));
    }

    /// The page, which needs no other file.
    pub fn page(&self, compilation: &Compilation) -> String {
        let files =
            compilation.cx.sources.files().map(|file| json!({ "name": *file.name, "text": *file.text }));
        let messages: String =
            compilation.messages().map(|message| compilation.render(message, false)).collect();
        let data = json!({
            "files": files.collect::<Vec<_>>(),
            "messages": messages,
            "stages": self.stages,
            "idle": self.idle,
            "spirv": compilation.words().map(|_| compilation.text()),
            "origins": compilation.words().and_then(|_| self.origins()),
        });
        // The script shows text only as text, and without `<` nothing in the data can end its element.
        let data = data.to_string().replace('<', "\\u003c");
        format!("{PAGE}<script>\nconst data = {data};\n{SCRIPT}</script>\n")
    }

    /// The file and the line of each instruction of the SPIR-V's functions.
    fn origins(&self) -> Option<Vec<Value>> {
        let (_, header, text) = self.last.as_ref()?;
        let text::Dump { mut cx, program: Program::Ssa(module), .. } =
            crate::parse_dump(&[&**header, text].concat()).ok()?
        else {
            return None;
        };
        let spans = nanoshade_spirv_emit::origins(&mut cx, &module);
        Some(
            spans
                .into_iter()
                .map(|span| json!(cx.sources.locate(span).map(|it| (it.file, it.line))))
                .collect(),
        )
    }
}

fn graph(graph: &cfg::Graph) -> Value {
    let block = |it: &cfg::Block| {
        json!({
            "number": it.number,
            "first": it.first_line,
            "count": it.lines.len(),
            "successors": it.successors,
            "row": it.row,
            "column": it.column,
        })
    };
    json!({ "heading": graph.heading, "blocks": graph.blocks.iter().map(block).collect::<Vec<_>>() })
}
