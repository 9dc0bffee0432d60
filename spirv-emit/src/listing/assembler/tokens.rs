//! The words of SPIR-V assembly, and the numbers and strings that they spell.

use nanoshade_ir::Scalar;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: usize,
}

/// Splits at spaces, outside strings, and drops comments.
pub fn split(mut source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut line) = (Vec::new(), 1);
    while let Some(first) = source.chars().next() {
        let (mut is_quoted, mut is_escaped) = (false, false);
        let ends_token = |letter: char| {
            let ends = !is_quoted && (letter.is_whitespace() || letter == ';');
            is_quoted ^= letter == '"' && !is_escaped;
            is_escaped = letter == '\\' && !is_escaped;
            ends
        };
        let end = if first == ';' { source.find('\n') } else { source.find(ends_token) };
        let text;
        (text, source) = source.split_at(end.unwrap_or(source.len()).max(first.len_utf8()));
        tokens.extend((first != ';' && !first.is_whitespace()).then_some(Token { text, line }));
        line += text.matches('\n').count();
    }
    tokens
}

/// The words of a string in quotes.
pub fn string(text: &str) -> Option<Vec<u32>> {
    let (mut bytes, mut rest) = (Vec::new(), text.strip_prefix('"')?.strip_suffix('"')?.bytes());
    while let Some(byte) = rest.next() {
        bytes.push(if byte == b'\\' { rest.next()? } else { byte });
    }
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    Some(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

/// The words of a number of this type.
pub fn number(text: &str, scalar: Scalar) -> Option<Vec<u32>> {
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let bits = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) if scalar.is_float() => {
            hex_float(digits, scalar)? | u64::from(is_negative) << (scalar.bits() - 1)
        }
        None if scalar == Scalar::F32 => {
            text.parse::<f32>().ok().filter(|it| it.is_finite())?.to_bits().into()
        }
        None if scalar.is_float() => scalar.encode(text.parse::<f64>().ok().filter(|it| it.is_finite())?),
        hex => {
            let size = hex.map_or_else(|| digits.parse(), |digits| u64::from_str_radix(digits, 16)).ok()?;
            let bits = if is_negative { size.wrapping_neg() } else { size };
            // A hexadecimal number gives the bits, whatever their sign.
            let fits = match scalar.is_signed() && (hex.is_none() || is_negative) {
                true => {
                    i128::from(scalar.sign_extend(bits))
                        == i128::from(size) * if is_negative { -1 } else { 1 }
                }
                false => !is_negative && scalar.truncate(bits) == bits,
            };
            fits.then(|| if scalar.is_signed() { scalar.sign_extend(bits) as u64 } else { bits })?
        }
    };
    Some([bits as u32, (bits >> 32) as u32][..scalar.bits().div_ceil(32) as usize].into())
}

/// Such as `1.8p+3`. One more than the largest exponent spells the infinities and the NaNs.
fn hex_float(text: &str, scalar: Scalar) -> Option<u64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = i32::from(exponent.parse::<i16>().ok()?);
    let significand = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()? as f64;
    let significand = significand / 16f64.powi(fraction.len() as i32);
    // In two steps, since a power of two may be out of range when the product is not.
    let bits = scalar.encode(significand * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2));
    let payload =
        if scalar.to_f64(bits).is_infinite() { scalar.encode(significand) & !scalar.encode(1.0) } else { 0 };
    Some(bits | payload)
}

#[test]
fn numbers_have_the_bits_of_their_type() {
    for (text, scalar, words) in [
        ("-2", Scalar::I16, Some(&[0xFFFF_FFFE][..])),
        ("0x8000", Scalar::I16, Some(&[0xFFFF_8000])),
        ("32768", Scalar::I16, None),
        ("-1", Scalar::U32, None),
        ("4294967298", Scalar::U64, Some(&[2, 1])),
        ("-0x1.8p+1", Scalar::F16, Some(&[0xC200])),
        ("0x1.8p+128", Scalar::F32, Some(&[0x7FC0_0000])),
        ("0x1p-1074", Scalar::F64, Some(&[1, 0])),
        ("1e39", Scalar::F32, None),
    ] {
        assert_eq!(number(text, scalar).as_deref(), words, "{text}");
    }
}
