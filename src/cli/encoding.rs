//! The forms in which a module is written: as it is, as assembly, or as text for a C compiler.

use super::Result;

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Binary,
    Assembly,
    /// The words, with commas between them.
    Numbers,
    /// Those in braces.
    Initializer,
    /// A header that defines an array of words with this name.
    Words(String),
    /// Likewise, of bytes.
    Bytes(String),
}

/// `name`, if C would take it as one name.
pub fn identifier(name: &str) -> Result<String> {
    let is_legal = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_legal { Ok(name.to_owned()) } else { Err(format!("`{name}` is not an identifier in C")) }
}

impl Encoding {
    pub fn encode(&self, words: &[u32]) -> Result<Vec<u8>> {
        let bytes = || words.iter().flat_map(|word| word.to_le_bytes());
        let numbers = || lines(words.iter().map(|word| format!("{word:#010x}")).collect(), 8);
        let text = match self {
            Encoding::Binary => return Ok(bytes().collect()),
            Encoding::Assembly => {
                crate::disassemble(words, crate::Style::Assembly).map_err(|it| it.to_string())?
            }
            Encoding::Numbers => format!("{}\n", numbers()),
            Encoding::Initializer => format!("{{{}}}\n", numbers()),
            Encoding::Words(name) => {
                format!("#pragma once\nconst uint32_t {name}[] = {{\n{}\n}};\n", numbers())
            }
            Encoding::Bytes(name) => {
                let numbers = lines(bytes().map(|byte| format!("{byte:#04x}")).collect(), 16);
                format!("const unsigned char {name}[] = {{\n{numbers}\n}};\n")
            }
        };
        Ok(text.into())
    }
}

fn lines(numbers: Vec<String>, each: usize) -> String {
    numbers.chunks(each).map(|line| line.join(",")).collect::<Vec<_>>().join(",\n")
}

#[test]
fn words_become_c() {
    let text = |encoding: Encoding| String::from_utf8(encoding.encode(&[0x0723_0203, 1]).unwrap()).unwrap();
    assert_eq!(text(Encoding::Initializer), "{0x07230203,0x00000001}\n");
    assert!(
        text(Encoding::Words("blur".into())).ends_with("uint32_t blur[] = {\n0x07230203,0x00000001\n};\n")
    );
    assert!(text(Encoding::Bytes("blur".into())).contains("{\n0x03,0x02,0x23,0x07,0x01,0x00,0x00,0x00\n}"));
}
