//! Compiles the headings of tables to `Condition`s.

const STAGES: [&str; 14] = [
    "vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rint", "rahit", "rchit",
    "rmiss", "rcall",
];

/// Each distinct condition, as Rust.
#[derive(Default)]
pub struct Gates(Vec<String>);

impl Gates {
    /// The number of each alternative of a heading.
    pub fn numbers(&mut self, heading: &str) -> Vec<usize> {
        let number = |alternative| {
            let code = condition(alternative);
            self.0.iter().position(|known| *known == code).unwrap_or_else(|| {
                self.0.push(code);
                self.0.len() - 1
            })
        };
        heading.split('|').map(number).collect()
    }

    pub fn generate(&self) -> String {
        format!("[{}]", self.0.join(",\n"))
    }
}

fn condition(text: &str) -> String {
    let (mut desktop, mut es, mut stages, mut targets, mut extensions) =
        (None, None, 0, Vec::new(), Vec::new());
    for word in text.split_whitespace() {
        if let Some(stage) = STAGES.iter().position(|&stage| stage == word) {
            stages |= 1 << stage;
        } else if word.starts_with(|first: char| first.is_ascii_uppercase()) {
            extensions.push(format!("Extension::{word}"));
        } else if let Some(versions) = word.strip_prefix("es") {
            es = Some(range(versions));
        } else if word.starts_with(|first: char| first.is_ascii_digit()) {
            desktop = Some(range(word));
        } else {
            targets.push(format!(".union(Targets::{})", word.to_uppercase()));
        }
    }
    let unmentioned =
        if desktop.is_none() && es.is_none() && extensions.is_empty() { "0..u16::MAX" } else { "0..0" };
    let (desktop, es) = (desktop.as_deref().unwrap_or(unmentioned), es.as_deref().unwrap_or(unmentioned));
    let stages = if stages == 0 { u16::MAX } else { stages };
    let (targets, extensions) = (targets.concat(), extensions.join(", "));
    format!(
        "Condition {{ desktop: {desktop}, es: {es}, stages: {stages}, targets: Targets::empty(){targets}, \
         extensions: Extensions::of(&[{extensions}]) }}"
    )
}

fn range(versions: &str) -> String {
    if versions.contains("..") { versions.to_owned() } else { format!("{versions}..u16::MAX") }
}
