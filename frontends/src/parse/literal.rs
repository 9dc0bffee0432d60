//! The values of literals.

use nanoshade_ir::Scalar;
use nanoshade_ir::hir::ExprKind;

/// The usual integer, which fits an `int` and has neither a prefix nor a suffix.
#[inline]
pub fn small_decimal(digits: &[u8]) -> Option<u64> {
    let add = |value, digit: &u8| digit.is_ascii_digit().then(|| 10 * value + u64::from(digit - b'0'));
    if digits.len() > 9 || matches!(digits, [b'0', _, ..]) { None } else { digits.iter().try_fold(0, add) }
}

/// The literal that a number token spells.
pub fn number(text: &str, is_hlsl: bool) -> Result<ExprKind, String> {
    let is_float = match text.bytes().find(|byte| !byte.is_ascii_digit()) {
        Some(b'.' | b'e' | b'E') => true,
        Some(b'f' | b'F' | b'h' | b'H') => is_hlsl,
        _ => false,
    };
    if is_float {
        float(text, is_hlsl).ok_or_else(|| format!("`{text}` is not a valid floating-point number"))
    } else {
        let (value, scalar) = integer(text, is_hlsl)?;
        // In HLSL, only a number that is not decimal may become unsigned to fit.
        let is_long = is_hlsl && !text.starts_with('0') && (1 << 31..1 << 63).contains(&value);
        Ok(ExprKind::Int { value, scalar: scalar.or(is_long.then_some(Scalar::LiteralInt)) })
    }
}

/// An integer's value, and the type that its suffix asks for.
pub fn integer(text: &str, is_hlsl: bool) -> Result<(u64, Option<Scalar>), String> {
    let invalid = || format!("`{text}` is not a valid integer");
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] if is_hlsl => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let (mut value, mut length) = (Some(0u64), 0);
    for digit in rest.bytes().map_while(|byte| char::from(byte).to_digit(radix)) {
        value = value.and_then(|value| value.checked_mul(radix.into())?.checked_add(digit.into()));
        length += 1;
    }
    let suffix = &rest[length..];
    let scalar = match (suffix.as_bytes(), is_hlsl) {
        _ if length == 0 => return Err(invalid()),
        ([], _) => None,
        ([b'u' | b'U'], _) => Some(Scalar::U32),
        ([b'l' | b'L'], _) | (b"ll" | b"LL", true) => Some(Scalar::I64),
        ([b'u' | b'U', b'l' | b'L'], _) => Some(Scalar::U64),
        ([b's' | b'S'], false) => Some(Scalar::I16),
        ([b'u' | b'U', b's' | b'S'], false) => Some(Scalar::U16),
        (_, true) if ["lu", "ull", "llu"].iter().any(|it| it.eq_ignore_ascii_case(suffix)) => {
            Some(Scalar::U64)
        }
        _ => return Err(invalid()),
    };
    Ok((value.ok_or_else(|| format!("`{text}` does not fit in 64 bits"))?, scalar))
}

fn float(text: &str, is_hlsl: bool) -> Option<ExprKind> {
    if is_hlsl && text == "1.#INF" {
        return Some(ExprKind::Float { value: f64::INFINITY, scalar: None });
    }
    // These suffixes, such as `fe2m1`, have digits of their own.
    if let Some(at) =
        text.bytes().position(|it| it | 0x20 == b'f').filter(|at| !is_hlsl && at + 1 < text.len())
    {
        let (digits, name) = (&text[..at], &text[at + 1..]);
        let scalars = [
            ("e2m1", Scalar::E2M1),
            ("e2m3", Scalar::E2M3),
            ("e3m2", Scalar::E3M2),
            ("ue8m0", Scalar::UE8M0),
            ("mxint8", Scalar::MI8),
        ];
        let (_, scalar) = scalars.into_iter().find(|(suffix, _)| suffix.eq_ignore_ascii_case(name))?;
        return Some(ExprKind::Float { value: digits.parse().ok()?, scalar: Some(scalar) });
    }
    let (digits, suffix) = text.split_at(text.bytes().rposition(|it| it.is_ascii_digit() || it == b'.')? + 1);
    let scalar = match (suffix, is_hlsl) {
        ("", _) => None,
        ("f" | "F", _) => Some(Scalar::F32),
        ("lf" | "LF" | "lF" | "Lf", _) | ("l" | "L", true) => Some(Scalar::F64),
        ("hf" | "HF" | "hF" | "Hf", _) | ("h" | "H", true) => Some(Scalar::F16),
        _ => return None,
    };
    Some(ExprKind::Float { value: digits.parse().ok()?, scalar })
}

/// Appends what a token in quotes stands for, unless it has an escape that means nothing.
pub fn unescape(quoted: &str, text: &mut String) -> Option<()> {
    let mut characters = quoted[1..quoted.len() - 1].chars().peekable();
    let mut is_known = true;
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        let is_hexadecimal = characters.next_if_eq(&'x').is_some();
        let (radix, most) = if is_hexadecimal { (16, 7) } else { (8, 3) };
        let digits = std::iter::from_fn(|| characters.next_if(|it| it.is_digit(radix))?.to_digit(radix));
        let code = digits.take(most).reduce(|code, digit| code * radix + digit);
        text.push(match code {
            Some(code) => char::from_u32(code)?,
            None => match characters.next().filter(|_| !is_hexadecimal)? {
                'a' => '\x07',
                'b' => '\x08',
                'f' => '\x0c',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'v' => '\x0b',
                escaped @ ('\'' | '"' | '?' | '\\') => escaped,
                unknown => {
                    is_known = false;
                    unknown
                }
            },
        });
    }
    is_known.then_some(())
}
