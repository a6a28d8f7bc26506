//! Reads decimal floats. The standard library's parser would add a table of 10 kB to the wasm module.

use minimal_lexical::{Float, parse_float};

/// Returns the nearest float to text such as `1.5`, `.5e-3` or `2e10`, which has no sign.
pub fn parse<F: Float>(text: &str) -> Option<F> {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let size = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let are_digits =
        [whole, fraction, size].iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
    if !are_digits || size.is_empty() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let size = size.parse().unwrap_or(i32::MAX).min(1 << 30);
    let whole = whole.trim_start_matches('0').as_bytes();
    let fraction = fraction.trim_end_matches('0').as_bytes();
    Some(parse_float(whole.iter(), fraction.iter(), if exponent.starts_with('-') { -size } else { size }))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn agrees_with_the_standard_library() {
        let long = format!("0.{}1{}", "0".repeat(40), "9".repeat(2000));
        let odd = [
            "",
            ".",
            "e1",
            "1e",
            "1e+",
            "1.2.3",
            "1x",
            "1e1e1",
            "0e99999999999",
            "1e-99999999999",
            "1e99999999999",
        ];
        let hard = [
            "16777217",
            "16777217.000000000000000000001",
            "2.4703282292062328e-324",
            "1.7976931348623159e308",
            "007.",
            ".50",
        ];
        let many = (1..20_000u64).map(|n| {
            format!("{}.{}e{}", n % 977, n.wrapping_mul(0x9e37_79b9_7f4a_7c15), n as i64 % 700 - 350)
        });
        for text in odd.into_iter().chain(hard).map(String::from).chain([long]).chain(many) {
            assert_eq!(
                (parse::<f32>(&text), parse::<f64>(&text)),
                (text.parse().ok(), text.parse().ok()),
                "{text}"
            );
        }
    }
}
