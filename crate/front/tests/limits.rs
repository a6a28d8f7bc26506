//! Long programs compile, deep ones are refused, and neither needs more stack than WebAssembly has.

mod common;

/// WebAssembly has 1 MiB. Frames are several times larger without optimisation.
const STACK: usize = if cfg!(debug_assertions) { 2 << 20 } else { 3 << 18 };

/// The codes of the diagnostics, and how deep the IR nests.
fn outcome(source: String) -> (Vec<&'static str>, usize) {
    let compile = move || {
        let compiled = common::compile(&source, "-w");
        let functions = compiled.module.iter().flat_map(|module| module.functions.values());
        let depth = functions.map(|function| function.body.depth()).max().unwrap_or(0);
        (compiled.diagnostics.iter().map(|diagnostic| diagnostic.code).collect(), depth)
    };
    std::thread::Builder::new().stack_size(STACK).spawn(compile).unwrap().join().unwrap()
}

fn kernel(body: &str) -> String {
    format!("typedef struct {{ int a; }} S; kernel void k(global int *p, int n) {{ S s; {body} }}")
}

fn numbered(count: usize, text: &str) -> String {
    (0..count).map(|at| text.replace('#', &at.to_string()).replace('@', &(at + 1).to_string())).collect()
}

#[test]
fn long_chains_compile_to_shallow_ir() {
    let chains = [
        ("n = n", " + p[#]", ";"),
        ("n = n", " > p[#]", ";"),
        ("n = n", " && p[#]", ";"),
        ("n++", ", p[#] = n", ";"),
        ("n = ", "n == # ? p[#] : ", "0;"),
        ("p = ", "p[#] ? p + # : ", "p;"),
        ("int2 v = n; v = v", ".yx", ";"),
        ("", "if (n == #) p[#] = 1; else ", ";"),
        ("switch (n) {", "case #: p[#]++;", "}"),
        ("switch (n) {", "case #: ", "n++; }"),
        ("switch ((long)n) {", "case #: p[#]++; break;", "}"),
        ("", "l#: if (p[#]) goto l@; if (n) goto l0;", "l5000:;"),
        ("int a[] = {", "p[#], ", "};"),
    ];
    for (start, link, end) in chains {
        let (codes, depth) = outcome(kernel(&format!("{start}{}{end}", numbered(5000, link))));
        assert!(codes.is_empty() && depth < 8, "{link}: {codes:?}, {depth} deep");
    }
}

#[test]
fn nesting_is_limited() {
    let shapes = [
        ("n = ", "(", "n", ")", ";"),
        ("n = ", "n + n * (", "n", ")", ";"),
        ("n = ", "p[0] && (", "n", ")", ";"),
        ("n = ", "p[", "n", "]", ";"),
        ("n = ", "abs(", "n", ")", ";"),
        ("n = ", "- ", "n", "", ";"),
        ("n = ", "(int)", "n", "", ";"),
        ("n = ", "sizeof ", "n", "", ";"),
        ("n = ", "(int2)(", "n", ").x", ";"),
        ("n = ", "(int){", "n", "}", ";"),
        ("n = ", "p[0] ? ", "n", " : 0", ";"),
        ("n = ", "({ ", "n", "; })", ";"),
        ("n = ", "sizeof(char[", "1", "])", ";"),
        ("n = ", "sizeof(struct { char c[", "1", "]; })", ";"),
        ("n = ", "_Generic(n, int: ", "1", ")", ";"),
        ("", "n = ", "1", "", ";"),
        ("int x = ", "{", "1", "}", ";"),
        ("int ", "(", "x", ")", ";"),
        ("", "__typeof__(", "int", ")", " x;"),
        ("", "{", "n++;", "}", ""),
        ("", "if (n) ", "n++;", "", ""),
        ("", "if (n) n++; else if (p[0]) n--; else if (p[1]) n--; else {", "", "}", ""),
        ("", "for (;n;) {", "n++;", "}", ""),
        ("goto in;", "while (n) {", "in:;", "}", ""),
        ("", "do ", "n++;", " while (n);", ""),
        ("", "switch (n) { case 1: n++; default: ", "n++;", "}", ""),
    ];
    for (start, open, core, close, end) in shapes {
        let nest = |depth| {
            outcome(kernel(&format!("{start}{}{core}{}{end}", open.repeat(depth), close.repeat(depth))))
        };
        assert_eq!(nest(120).0, [""; 0], "{open}");
        assert!(nest(250).0.iter().all(|&code| code == "limit"), "{open}");
        assert_eq!(nest(3000).0, ["limit"], "{open}");
    }
}

#[test]
fn sizes_are_limited() {
    let programs = [
        kernel("char a[0x80000000];"),
        kernel("long16 a[65536][65536];"),
        kernel("struct { char a[0x7fffffff], b; } big;"),
        kernel(&format!("int {}x;", "*".repeat(3000))),
        kernel(&format!("s = {}s;", numbered(300, "p[#] ? s : "))),
        kernel("char a[] = {[0 ... 1 << 30] = 1};"),
        "constant char a[1 << 30] = {1};".into(),
        format!("typedef int T0; {}", numbered(3000, "typedef struct { T# a; } T@;")),
        format!("typedef int T0; {}", numbered(3000, "typedef __typeof__(&*(T# *)0) T@;")),
        format!("void f0(void) {{}} {}", numbered(3000, "void f@(void) { f#(); }")),
    ];
    for program in programs {
        assert_eq!(outcome(program.clone()).0.first(), Some(&"limit"), "{program:.200}");
    }
}

#[test]
fn copying_a_huge_struct_takes_little_code() {
    let types = numbered(26, "typedef struct { T# a, b; } T@;");
    let source = format!("typedef int T0; {types} kernel void k(global T26 *p) {{ p[0] = p[1]; }}");
    let module = common::compile(&source, "").module.unwrap();
    assert!(module.functions[module.kernels[0].function].body.size() < 50);
}

#[test]
fn errors_stop_at_a_hundred() {
    assert_eq!(outcome(kernel(&numbered(500, "x# = 1;"))).0, ["undeclared-name"; 100]);
}

/// Deletes, repeats or swaps tokens of the sample programs, by a fixed sequence of choices.
#[test]
fn damaged_programs_never_panic() {
    let samples = [
        include_str!("programs/habits.cl"),
        include_str!("programs/declarations.cl"),
        include_str!("programs/expressions.cl"),
        include_str!("programs/opaque-types.cl"),
        include_str!("snapshots/jumps.cl"),
        include_str!("snapshots/aggregates.cl"),
    ];
    let rounds = std::env::var("WEBCL_DAMAGE_ROUNDS").map_or(600, |rounds| rounds.parse().unwrap());
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for round in 0..rounds {
        let is_word = |c: &u8| c.is_ascii_alphanumeric() || *c == b'_';
        let mut pieces: Vec<_> =
            samples[round % samples.len()].as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
        for _ in 0..1 + below(3) {
            let at = below(pieces.len());
            let other = pieces[below(pieces.len())];
            match below(3) {
                0 => drop(pieces.remove(at)),
                1 => pieces.insert(at, other),
                _ => pieces[at] = other,
            }
        }
        let compiled = common::compile(&String::from_utf8_lossy(&pieces.concat()), "-w");
        assert_eq!(compiled.module.is_some(), compiled.diagnostics.is_empty());
    }
}
