//! Compiles the right-hand side of a function's row to `Step`s in prefix order.

use crate::names::Names;
use crate::patterns::{self, Scope};
use crate::words::Words;

/// From the loosest to the tightest.
const OPERATORS: [&[(&str, &str)]; 8] = [
    &[("&&", "And")],
    &[("|", "BitOr")],
    &[("^", "BitXor")],
    &[("&", "BitAnd")],
    &[
        ("==", "Equal"),
        ("!=", "NotEqual"),
        ("<", "Less"),
        (">", "Greater"),
        ("<=", "LessEqual"),
        (">=", "GreaterEqual"),
    ],
    &[("<<", "ShiftLeft"), (">>", "ShiftRight")],
    &[("+", "Add"), ("-", "Subtract")],
    &[("*", "Multiply"), ("/", "Divide"), ("%", "Remainder")],
];

type Steps = Vec<String>;

pub struct Recipe<'a, 'r> {
    pub words: Words<'a>,
    pub scope: &'r mut Scope<'a>,
    pub names: &'r mut Names,
    /// The parameters that this row leaves out, with their default values.
    pub defaults: Vec<(&'a str, Words<'a>)>,
    /// The names that the recipe reads, in the order of evaluation.
    pub uses: Vec<usize>,
}

fn node(head: String, children: impl IntoIterator<Item = Steps>) -> Steps {
    [format!("Step::{head}")].into_iter().chain(children.into_iter().flatten()).collect()
}

impl Recipe<'_, '_> {
    pub fn sequence(&mut self) -> Steps {
        let mut ahead = self.words.clone();
        let first = match (ahead.next(), ahead.next()) {
            ("let", name) => {
                ahead.expect("=");
                self.words = ahead;
                let value = self.expr();
                self.scope.names.push(name);
                node("Let".into(), [value])
            }
            (name, "=") => {
                self.words = ahead;
                node(format!("Assign({})", self.slot(name)), [self.expr()])
            }
            _ => self.expr(),
        };
        if self.words.eat(";") { node("Then".into(), [first, self.sequence()]) } else { first }
    }

    fn slot(&mut self, name: &str) -> usize {
        let slot = self.scope.slot(name).unwrap_or_else(|| self.words.fail(&format!("`{name}` is unknown")));
        self.uses.push(slot);
        slot
    }

    fn expr(&mut self) -> Steps {
        let condition = self.binary(0);
        if !self.words.eat("?") {
            return condition;
        }
        let then = self.expr();
        self.words.expect(":");
        node("Select".into(), [condition, then, self.expr()])
    }

    fn binary(&mut self, level: usize) -> Steps {
        let Some(operators) = OPERATORS.get(level) else { return self.postfix() };
        let mut left = self.binary(level + 1);
        while let Some((_, name)) = operators.iter().find(|(spelling, _)| self.words.eat(spelling)) {
            left = node(format!("Binary(BinaryOp::{name})"), [left, self.binary(level + 1)]);
        }
        left
    }

    fn postfix(&mut self) -> Steps {
        let mut base = self.primary();
        loop {
            let head = if self.words.eat(".") {
                let indices: Vec<_> =
                    self.words.next().chars().map(|letter| "xyzw".find(letter).unwrap()).collect();
                format!(
                    "Swizzle({:?}, {})",
                    [&indices[..], &[0; 3]].concat().first_chunk::<4>().unwrap(),
                    indices.len()
                )
            } else if self.words.eat("[") {
                let index = patterns::size(self.words.next(), &mut self.words);
                self.words.expect("]");
                format!("Part({index})")
            } else {
                return base;
            };
            base = node(head, [base]);
        }
    }

    fn arguments(&mut self) -> Vec<Steps> {
        self.words.expect("(");
        let mut arguments = Vec::new();
        while !self.words.eat(")") {
            arguments.push(self.expr());
            self.words.eat(",");
        }
        arguments
    }

    fn primary(&mut self) -> Steps {
        if self.scope.slot(self.words.peek()).is_none()
            && self.words.peek() != "*"
            && let Some(pattern) = self.scope.pattern(&mut self.words)
        {
            let parts = self.arguments();
            return node(format!("Construct({pattern}, {})", parts.len()), parts);
        }
        let word = self.words.next();
        let head = match word.as_bytes() {
            b"(" => {
                let inner = self.expr();
                self.words.expect(")");
                return inner;
            }
            b"-" => number(&format!("-{}", self.words.next())),
            [b'0'..=b'9', ..] => number(word),
            b"true" | b"false" => format!("Number(Scalar::Bool, {}.0)", u8::from(word == "true")),
            b"#" => format!("Literal({})", self.enumerant()),
            b"$" => format!("Word({})", self.enumerant()),
            b"&" => {
                let name = self.words.next();
                format!("Address({})", self.slot(name))
            }
            b"..." => "Rest".to_owned(),
            b"@" => format!("Special(Symbol::from_index({}))", self.names.constant(self.words.next())),
            _ if let Some((_, value)) = self.defaults.iter().find(|(name, _)| *name == word) => {
                let after = std::mem::replace(&mut self.words, value.clone());
                let value = self.expr();
                self.words = after;
                return value;
            }
            _ if self.scope.slot(word).is_some() => format!("Name({})", self.slot(word)),
            [b'A'..=b'Z', ..] => return self.op(word),
            _ if word == "." || self.words.peek() == "(" => {
                let word = if word == "." { self.words.next() } else { word };
                let arguments = self.arguments();
                return node(
                    format!("Call(Symbol::from_index({}), {})", self.names.number(word), arguments.len()),
                    arguments,
                );
            }
            _ if word.starts_with("gl_") => {
                format!("Variable(Symbol::from_index({}))", self.names.number(word))
            }
            _ => self.words.fail(&format!("`{word}` is unknown")),
        };
        node(head, [])
    }

    /// A number, or `Kind.Name|Name...`, where the kind is `ImageOperands` if it is left out.
    fn enumerant(&mut self) -> String {
        let mut name = self.words.next();
        let is_number = name.starts_with(|first: char| first.is_ascii_digit());
        let kind = if !is_number && self.words.eat(".") {
            std::mem::replace(&mut name, self.words.next())
        } else {
            "ImageOperands"
        };
        let mut code = if is_number { name.to_owned() } else { format!("spv::{kind}::{name}.0") };
        while self.words.eat("|") {
            code += &format!(" | spv::{kind}::{}.0", self.words.next());
        }
        code.trim_start_matches("0 | ").to_owned()
    }

    fn op(&mut self, first: &str) -> Steps {
        let mut ops = vec![first];
        while self.words.eat("|") {
            ops.push(self.words.next());
        }
        let choices = [0, 1, 2, 3].map(|kind| format!("Op::{}", ops[kind.min(ops.len() - 1)])).join(", ");
        let mut ty = "None".to_owned();
        if self.words.eat("<") {
            let pattern =
                self.scope.pattern(&mut self.words).unwrap_or_else(|| self.words.fail("expected a type"));
            ty = format!("Some({pattern})");
            self.words.expect(">");
        }
        let operands = self.arguments();
        let output =
            ["=>", "->"].iter().position(|arrow| self.words.eat(arrow)).map_or("None".into(), |member| {
                let name = self.words.next();
                format!("Some(Output {{ member: {member}, slot: {} }})", self.slot(name))
            });
        node(
            format!("Op {{ choices: [{choices}], ty: {ty}, count: {}, output: {output} }}", operands.len()),
            operands,
        )
    }
}

fn number(word: &str) -> String {
    match word.strip_suffix('u') {
        Some(digits) => format!("Number(Scalar::U32, {digits}.0)"),
        None if word.contains('.') => format!("Number(Scalar::LiteralFloat, {word})"),
        None => format!("Number(Scalar::I32, {word}.0)"),
    }
}
