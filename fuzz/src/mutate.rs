//! Changes whole tokens, expressions and statements. Changing bytes nearly always gives a syntax
//! error, which never reaches the passes.

use fastrand::Rng;
use std::ops::Range;

/// The tokens of one line can mostly stand in for each other.
const KINDS: &[&str] = &[
    "char uchar short ushort int uint long ulong float double half bool size_t",
    "char2 uchar3 uchar4 short8 ushort16 int2 int3 int4 uint4 uint8 long2 ulong4 float2 float3 float4 \
     float16 double2 double4 half4",
    "global local constant private __global __local __constant volatile const",
    "+ - * / % & | ^ << >> && || < > <= >= == != ,",
    "= += -= *= /= %= &= |= ^= <<= >>=",
    "++ -- ! ~",
    "if while switch",
    "break continue return",
    "struct union",
    "x y z w xy xyz wzyx lo hi even odd s0 s7 sF",
    "get_global_id get_local_id get_group_id get_local_size get_global_size get_num_groups get_global_offset",
    "abs clz popcount sqrt rsqrt sin tan exp log erf tgamma floor round rint sign fabs isnan isinf signbit \
     length normalize any all native_exp half_log convert_int convert_uchar_sat convert_long_sat_rte \
     convert_float_rtz convert_int4 convert_float4 as_int as_uint as_float as_uchar4 as_long sizeof",
    "min max mul_hi mul24 rotate add_sat sub_sat hadd abs_diff upsample pow fmod atan2 hypot ldexp dot \
     cross step copysign nextafter shuffle frexp modf fract sincos",
    "clamp select bitselect mad fma mix mad24 mad_sat mad_hi smoothstep remquo",
    "atomic_add atomic_sub atomic_min atomic_max atomic_xchg atomic_and atomic_or atom_add atom_max",
    "vload2 vload3 vload4 vload8 vload16 vload_half vload_half4",
    "vstore2 vstore3 vstore4 vstore8 vstore16 vstore_half vstore_half4_rtz",
    "barrier mem_fence",
    NUMBERS,
];

const NUMBERS: &str = "0 1 2 3 4 7 8 16 31 32 33 63 64 100 255 256 1024 16383 65535 65536 0x3fffffff \
    0x40000000 0x7fffffff 0x80000000 0xffffffffu 0x100000000 0x7fffffffffffffff 0x8000000000000000 (-1) \
    INT_MIN LONG_MIN 0.0f (-0.0f) 0.5 1.0f 1e38f 1e-45f 1e308 INFINITY NAN";

/// In these, `@` is the text that is wrapped, `$` a name from nearby and `#` a number.
const STATEMENTS: &[&str] = &[
    "if ($) { @ }",
    "if (get_local_id(0) < #) { @ } else return;",
    "for (int i_ = 0; i_ < #; i_++) { @ }",
    "for (int i_ = #; i_ != $; i_ -= #) { @ }",
    "while ($) { @ if ($) break; }",
    "do { if ($) continue; @ } while ($);",
    "for (;;) { @ }",
    "switch ((int)$) { case 1: @ case #: break; default: $++; }",
    "if ($) goto l_; @ l_:;",
    "b_:; @ if ($) goto b_;",
    "goto in_; while ($) { in_:; @ }",
    "@ barrier(CLK_LOCAL_MEM_FENCE);",
    "@ if ($) return;",
    "@ $ = $;",
    "@ $[$] += $;",
    "@ printf(\"%d %f\", $, $);",
    "{ int a_[#] = {#}; a_[(int)$] = #; @ $[#] = a_[(int)$]; }",
    "\n#pragma unroll\n@",
    "\n#define $ $\n@",
    "\n#if #\n@\n#endif\n",
];

const EXPRESSIONS: &[&str] = &[
    "(@ + #)",
    "(@ * $)",
    "(@ / #)",
    "(@ % #)",
    "(@ << #)",
    "(# - @)",
    "(@ - @)",
    "($ ? @ : $)",
    "(@ ? # : #)",
    "(char)@",
    "(long)@",
    "(float)@",
    "(double)@",
    "(uint)@",
    "(global char *)@",
    "(global float4 *)@",
    "(local short *)@",
    "(*(long *)&@)",
    "(&@)[$]",
    "((char *)&@)[#]",
    "((int4)@).y",
    "min(@, $)",
    "({ @; })",
];

/// Gives the text after one change, or `None` if its bytes should be changed instead.
pub fn tokens(text: &str, seed: u64) -> Option<String> {
    let mut rng = Rng::with_seed(seed);
    let tokens = split(text);
    let at = rng.choice(0..tokens.len())?;
    let join = |range: Range<usize>| tokens[range].join(" ");
    let (range, new) = match rng.u8(..16) {
        0..5 => {
            let (at, kind) = (at..tokens.len()).find_map(|at| Some((at, kind(tokens[at])?)))?;
            (at..at + 1, rng.choice(kind.split_whitespace().collect::<Vec<_>>())?.to_owned())
        }
        5 | 6 => (operand(&tokens, at)?, join(operand(&tokens, rng.usize(..tokens.len()))?)),
        7..10 => {
            let range = operand(&tokens, at)?;
            (range.clone(), fill(&mut rng, EXPRESSIONS, &tokens, range))
        }
        10 | 11 => {
            let range = statement(&tokens, at)?;
            (range.clone(), fill(&mut rng, STATEMENTS, &tokens, range))
        }
        12 => {
            let end = statement(&tokens, at)?.end;
            (end..end, join(statement(&tokens, at.saturating_sub(rng.usize(..100)))?))
        }
        13 => (statement(&tokens, at)?, String::new()),
        _ => return None,
    };
    let mut changed = String::new();
    for token in [&tokens[..range.start], &[&new], &tokens[range.end..]].concat() {
        // `#define F(x)` must keep its parenthesis where it is.
        let is_tight = token == "(" && changed.ends_with(is_word) || changed.ends_with('\n');
        changed.extend([if is_tight { "" } else { " " }, token]);
    }
    Some(changed)
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn kind(token: &str) -> Option<&'static str> {
    let is_number = token.starts_with(|letter: char| letter.is_ascii_digit());
    let listed = || KINDS.iter().copied().find(|kind| kind.split_whitespace().any(|word| word == token));
    if is_number { Some(NUMBERS) } else { listed().filter(|_| token != ",") }
}

fn is_name(token: &str) -> bool {
    const KEYWORDS: [&str; 9] =
        ["for", "do", "else", "case", "default", "void", "kernel", "__kernel", "typedef"];
    token.starts_with(is_word) && !KEYWORDS.contains(&token) && (token.len() == 1 || kind(token).is_none())
}

/// Tokens and line ends, without comments.
fn split(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let until =
            |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |at| from + at + end.len());
        let run = |fits: &dyn Fn(char) -> bool| text.find(|letter| !fits(letter)).unwrap_or(text.len());
        let length = match text.as_bytes() {
            [b'/', b'*', ..] => until(2, "*/"),
            [b'/', b'/', ..] => run(&|letter| letter != '\n'),
            [b'"' | b'\'', ..] => until(1, &text[..1]),
            [b'0'..=b'9', ..] => {
                let end = run(&|letter| is_word(letter) || letter == '.');
                let has_sign = text[..end].ends_with(['e', 'p']) && text[end..].starts_with(['-', '+']);
                let exponent = || text[end + 1..].find(|letter| !is_word(letter)).map_or(0, |at| at + 1);
                if has_sign { end + exponent() } else { end }
            }
            [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => 3,
            [b'-', b'>', ..] | [b'\\', b'\n', ..] => 2,
            [a, b, ..] if b"+-&|<>#".contains(a) && a == b || b"+-*/%&|^<>=!".contains(a) && *b == b'=' => 2,
            _ if is_word(first) => run(&is_word),
            _ => first.len_utf8(),
        };
        let (token, rest) = text.split_at(length);
        if !token.starts_with("/*") && !token.starts_with("//") && first != ' ' {
            tokens.push(token);
        }
        text = rest;
    }
    tokens
}

/// Finds the position after the bracket that closes the one at `open`.
fn after_brackets(tokens: &[&str], open: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |&at: &usize| {
        depth += i32::from("([{".contains(tokens[at])) - i32::from(")]}".contains(tokens[at]));
        depth == 0
    };
    (open..tokens.len()).find(closes).map(|at| at + 1)
}

/// Finds the first name or number from `at` on that follows an operator, with its calls and subscripts.
fn operand(tokens: &[&str], at: usize) -> Option<Range<usize>> {
    let follows_operator = |at: usize| tokens[at - 1].ends_with(|letter| "=+-/%&|^<>([,?:".contains(letter));
    let is_value = |token| is_name(token) || kind(token) == Some(NUMBERS);
    let start = (at.max(1)..tokens.len()).find(|&at| follows_operator(at) && is_value(tokens[at]))?;
    let mut end = start + 1;
    while tokens.get(end).is_some_and(|&token| token == "(" || token == "[") {
        end = after_brackets(tokens, end)?;
    }
    Some(start..end)
}

/// Finds the first statement that starts after `at`.
fn statement(tokens: &[&str], at: usize) -> Option<Range<usize>> {
    let start = (at..tokens.len()).find(|&at| tokens[at] == ";" || tokens[at] == "{")? + 1;
    let mut end = start;
    loop {
        match *tokens.get(end)? {
            ";" => return Some(start..end + 1),
            "{" => return Some(start..after_brackets(tokens, end)?),
            "(" | "[" => end = after_brackets(tokens, end)?,
            ")" | "}" => return statement(tokens, end),
            _ => end += 1,
        }
    }
}

fn fill(rng: &mut Rng, templates: &[&str], tokens: &[&str], wrapped: Range<usize>) -> String {
    let nearby = &tokens[wrapped.start.saturating_sub(40)..wrapped.end];
    let is_variable = |pair: &&[&str]| is_name(pair[0]) && pair[1] != "(";
    let names: Vec<&str> = nearby.windows(2).filter(is_variable).map(|pair| pair[0]).collect();
    let numbers: Vec<&str> = NUMBERS.split_whitespace().collect();
    let mut text = String::new();
    for letter in templates[rng.usize(..templates.len())].chars() {
        match letter {
            '@' => text += &tokens[wrapped.clone()].join(" "),
            '$' => text += rng.choice(&names).unwrap_or(&"0"),
            '#' if !text.ends_with('\n') => text += numbers[rng.usize(..numbers.len())],
            _ => text.push(letter),
        }
    }
    text
}
