//! Compiles the types in a function's row to `Pattern`s.

use std::collections::HashMap;

use crate::words::Words;

const SCALARS: [&str; 20] = [
    "mi8", "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "e2m1", "e2m3", "e3m2", "ue8m0",
    "e4m3", "e5m2", "bf16", "f16", "f32", "f64",
];

/// The sets of scalars that a table has named, as Rust.
pub type Sets = HashMap<String, String>;

/// The names that the types of one row can use.
pub struct Scope<'a> {
    pub sets: &'a Sets,
    /// The sets that the row has mentioned. Each is one variable.
    pub variables: Vec<String>,
    /// The parameters, then the names that `let` has bound.
    pub names: Vec<&'a str>,
}

pub fn scalar(word: &str) -> Option<String> {
    let name = if word == "bool" { "Bool".to_owned() } else { word.to_uppercase() };
    SCALARS.contains(&word).then(|| format!("Scalar::{name}"))
}

impl Scope<'_> {
    pub fn slot(&self, name: &str) -> Option<usize> {
        self.names.iter().rposition(|&each| each == name)
    }

    /// Reads a type, if one comes next.
    pub fn pattern(&mut self, words: &mut Words) -> Option<String> {
        let mut ahead = words.clone();
        let pattern = match ahead.next() {
            "any" => "Pattern::Any".to_owned(),
            "sampler" => "Pattern::Sampler".to_owned(),
            "struct" => format!("Pattern::Struct(crate::sym::{})", ahead.next()),
            "like" => format!(
                "Pattern::Like({})",
                self.slot(ahead.next()).unwrap_or_else(|| words.fail("no such name"))
            ),
            "*" => format!("Pattern::TexelPointer({})", self.numeric(&mut ahead)?),
            kind @ ("combined" | "sampled" | "storage") => image(kind, &mut ahead),
            op if op.starts_with("Type") => format!("Pattern::Opaque(Op::{op})"),
            _ => {
                ahead = words.clone();
                let numeric = self.numeric(&mut ahead)?;
                if ahead.eat("[") {
                    let length = ahead.next();
                    ahead.expect("]");
                    format!("Pattern::Array({numeric}, {length})")
                } else {
                    format!("Pattern::Numeric({numeric})")
                }
            }
        };
        *words = ahead;
        Some(pattern)
    }

    fn numeric(&mut self, words: &mut Words) -> Option<String> {
        let mut parts = words.next().split('x');
        let (element, sizes) = (parts.next()?, parts.collect::<Vec<_>>());
        let element = match element {
            _ if sizes.iter().any(|size| size.len() != 1) => return None,
            "G" => "Element::Texel".to_owned(),
            _ if self.sets.contains_key(element) => {
                if !self.variables.iter().any(|variable| variable == element) {
                    self.variables.push(element.to_owned());
                }
                format!(
                    "Element::Variable({})",
                    self.variables.iter().position(|variable| variable == element)?
                )
            }
            _ => format!("Element::Fixed({})", scalar(element)?),
        };
        let form = match sizes[..] {
            [] => "Form::Vector(Size::Fixed(1))".to_owned(),
            ["L"] => "Form::Long".to_owned(),
            ["O"] => "Form::Scalar".to_owned(),
            ["N"] => "Form::ScalarOrVector".to_owned(),
            ["X"] => "Form::Any".to_owned(),
            [count] => format!("Form::Vector({})", size(count, words)),
            [columns, rows] => format!("Form::Matrix({}, {})", size(columns, words), size(rows, words)),
            _ => return None,
        };
        Some(format!("Numeric {{ element: {element}, form: {form} }}"))
    }
}

/// A digit, a variable, or a measure of the row's image with perhaps `+1` after it.
pub fn size(word: &str, words: &mut Words) -> String {
    let measure = match word {
        "V" | "C" | "R" | "M" => return format!("Size::Variable({})", "VCRM".find(word).unwrap()),
        "D" => "Dimensions",
        "P" => "Position",
        "T" => "TexelPosition",
        "H" => "ShadowPosition",
        "S" => "Extent",
        "K" => "Components",
        _ => return format!("Size::Fixed({word})"),
    };
    format!("Size::Image(Measure::{measure}, {})", if words.eat("+") { words.next() } else { "0" })
}

fn image(kind: &str, words: &mut Words) -> String {
    let (mut dims, mut texels, mut required, mut optional) =
        (Vec::new(), Vec::new(), String::new(), String::new());
    words.expect("(");
    while !words.eat(")") {
        let traits = if words.eat("?") { &mut optional } else { &mut required };
        match words.next() {
            word @ ("array" | "ms" | "shadow") => {
                *traits += &format!(".union(Traits::{})", word.to_uppercase())
            }
            word if let Some(scalar) = scalar(word) => texels.push(scalar),
            "" => words.fail("expected `)`"),
            dim => dims.push(format!("Dim::Dim{dim}")),
        }
    }
    let (kind, dims, texels) = (kind.to_uppercase(), dims.join(", "), texels.join(", "));
    format!(
        "Pattern::Image(ImagePattern::new(&[{dims}], &[{texels}], Traits::{kind}{required}, Traits::empty(){optional}))"
    )
}
