//! The preprocessor, from text to text. Expected results follow from the rules of C99 6.10.

use webcl_front::preprocess::{MAX_INCLUDE_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES, preprocess};
use webcl_front::{Options, Report, Sources};

const FILES: [(&str, &str); 8] = [
    ("src/near.h", "near"),
    ("inc/near.h", "shadowed"),
    ("inc/far.h", "#include \"deep/inner.h\"\nfar"),
    ("inc/deep/inner.h", "#include \"../leaf.h\"\n__FILE__"),
    ("inc/leaf.h", "leaf"),
    ("src/once.h", "#pragma once\nonce"),
    ("src/again.h", "#include \"again.h\"\n#include \"again.h\""),
    ("src/open.h", "#if 1"),
];

fn run(source: &[u8], build_options: &str) -> (String, Vec<Report>) {
    let mut options = Options::default();
    options.parse(build_options).unwrap();
    let includes = |path: &str| FILES.iter().find(|file| file.0 == path).map(|file| file.1.into());
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    let tokens = preprocess("src/main.cl", source, &options, &includes, &mut sources, &mut diagnostics);
    let texts: Vec<&str> = tokens.iter().map(|token| &*token.text).filter(|text| !text.is_empty()).collect();
    (texts.join(" "), diagnostics.iter().map(|diagnostic| sources.report(diagnostic)).collect())
}

#[track_caller]
fn gives_with(options: &str, source: impl AsRef<[u8]>, expected: &str) {
    assert_eq!(run(source.as_ref(), options), (expected.to_owned(), vec![]));
}

#[track_caller]
fn gives(source: impl AsRef<[u8]>, expected: &str) {
    gives_with("", source, expected);
}

/// Checks the code and place of the only diagnostic, and gives it.
#[track_caller]
fn reports(source: impl AsRef<[u8]>, expected: &str) -> Report {
    let mut all = run(source.as_ref(), "").1;
    let found: Vec<_> = all.iter().map(|it| format!("{} {}:{}", it.code, it.line, it.column)).collect();
    assert_eq!(found, [expected]);
    all.remove(0)
}

#[test]
fn tokens() {
    gives("a+++b<<=1.e+5f-0x1p-2 .5 a.b...", "a ++ + b <<= 1.e+5f - 0x1p-2 .5 a . b ...");
    gives(r#""a\"//b" '\'' "\\" x$y größe"#, r#""a\"//b" '\'' "\\" x$y größe"#);
    gives("a/**/b/*/ */c// d\ne", "a b c e");
    gives("%:define A <:1:> <%%>\nA ??( ??- ???) ??", "[ 1 ] { } [ ~ ? ] ? ?");
    gives("fl\\\noat +\\  \n= // a\\\nb\nc", "float += c");
}

#[test]
fn files_as_people_save_them() {
    gives(b"\xef\xbb\xbf#define A 1 \\\r\n 2\r\nA /* caf\xe9 */ __LINE__", "1 2 3");
    gives(b"#define A 1\rA // \xfc\r__LINE__\0", "1 3");
    gives("#if 1\na\u{a0}b\n#endif", "a b");
    reports(b"\xff\xfea\0", "source-encoding 1:1");
}

#[test]
fn a_macro_is_hidden_in_its_own_replacement() {
    gives("#define a a b\n#define b a\na b", "a a a b");
    gives("#define id(x) x\n#define n n+1\nid(id(n))", "n + 1");
    gives("#define id(x) x\nid(id)(1)", "id ( 1 )");
    gives("#define p(x) x q\n#define q(x) x p\np(1)(2)(3)", "1 2 3 q");
    gives("#define cat(a,b) a##b\n#define ab cat(a,b)\nab", "ab");
    gives("#define id(x) x\n#define open id(open\nopen)", "open");
}

#[test]
fn calls() {
    gives("#define f(x) [x]\nf f\n(\n(1,2)) f() f", "f [ ( 1 , 2 ) ] [ ] f");
    gives("#define f (x)\n#define g() 1\nf g() g( )", "( x ) 1 1");
    gives("#define f(x) x\nf(\n#ifdef f\n1\n#else\n2\n#endif\n)", "1");
    gives("#define pair 1,2\n#define second(a,b) b\n#define apply(x) second(x)\napply(pair)", "2");
    gives("#define drop(x)\n#define one(x) x\ndrop(one(1,2)) end", "end");
    reports("#define f(a,b)\n f(1)", "macro-arguments 2:2");
    reports("#define f()\nf(1)", "macro-arguments 2:1");
    reports("#define f(a)\nf(1", "macro-arguments 2:1");
}

#[test]
fn variadics() {
    gives("#define f(a,...) a:__VA_ARGS__\nf(1,2,3) f(4)", "1 : 2 , 3 4 :");
    gives("#define f(a,rest...) g(a,##rest)\nf(1) f(1,2,3)", "g ( 1 ) g ( 1 , 2 , 3 )");
    gives("#define f(...) #__VA_ARGS__ (0,##__VA_ARGS__)\nf() f(a, b)", r#""" ( 0 ) "a, b" ( 0 , a , b )"#);
}

#[test]
fn pasting_and_quoting() {
    gives(
        "#define j(a,b,c) x a##b##c\nj(1,2,3) j(,2,) j(1,,3) j(,,) j(p q,r s,t)",
        "x 123 x 2 x 13 x x p qr st",
    );
    gives("#define N 4\n#define a(x) v##x\n#define b(x) a(x)\na(N) b(N)", "vN v4");
    gives("#define shift < ## <\n#define f(x) x##.0f\nshift f(1)", "<< 1.0f");
    gives("#define s(x) #x\ns(  a  +\nb/**/c(d) ) s(\"\\n\" '\"')", r#""a + b c(d)" "\"\\n\" '\"'""#);
    reports("#define j(a,b) a##b\nj(+,-)", "invalid-paste 2:1");
    reports("#define j(a,b) a##b\nj(/,/)", "invalid-paste 2:1");
    reports("#define s(x) #x\ns(\\)", "unterminated-quote 2:1");
}

#[test]
fn definitions() {
    gives("#define A 1 + 2\n#define A 1 + 2\n#undef A\n#undef A\nA", "A");
    gives("#define M_PI 3\n#undef NULL\nM_PI NULL HALF_MAX", "3 NULL HALF_MAX");
    reports("#define A 1\n#define A 2", "macro-redefined 2:9");
    for (line, column) in [("", 1), ("1", 9), ("defined", 9), ("f(a,a)", 13), ("f(a", 10), ("f(a) #b", 14)] {
        reports(format!("#define {line}"), &format!("invalid-macro 1:{column}"));
    }
    reports("#define A ## b", "invalid-macro 1:11");
    reports("#define f(..., a)", "invalid-macro 1:14");
}

#[test]
fn conditions() {
    let truths = [
        "1 + 2 * 3 == 7 && 7 - 2 - 1 == 4 && -7 / 2 == -3 && -7 % 2 == -1",
        "-1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && 0xffffffffffffffff > 0",
        "-8 >> 1 == -4 && -8u >> 63 == 1 && 1L << 40 == 0x10000000000 && 010 == 0b1000",
        "(6 & 3 | 8 ^ 1) == 11 && ~0 == -1 && !0 && (0 ? 1 : 0 ? 2 : 3) == 3",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (1 ? 1 : 1 / 0)",
        r"'a' == 97 && '\n' == 10 && '\377' == -1 && '\x41' == 65 && '\'' == 39",
        "defined FLT_MAX && !defined(ABSENT) && ABSENT == 0 && HAS && true && !false",
        "LONG_MIN / -1 == LONG_MIN && __OPENCL_VERSION__ == CL_VERSION_1_2",
    ];
    for truth in truths {
        gives(format!("#define HAS defined(NULL)\n#if {truth}\nyes\n#else\nno\n#endif"), "yes");
    }
    for (wrong, column) in [("", 1), ("1 / 0", 7), ("1.5", 5), ("1 2", 7), ("(1", 6), ("f(1)", 5)] {
        reports(format!("#if {wrong}\n#endif"), &format!("invalid-condition 1:{column}"));
    }
}

#[test]
fn groups() {
    gives("#if 0\n#if 1/0\n#else\na\n#endif\ndon't\n#what\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif", "b");
    gives("#ifndef A\na\n#endif A\n#ifdef A\n#elifndef B\nb\n#endif\n#\n/*\n*/ # define C c\nC", "a b c");
    reports("#endif", "unbalanced-conditional 1:1");
    reports("#if 1\n#else\n#else\n#endif", "unbalanced-conditional 3:1");
    assert_eq!(reports("#include \"open.h\"\n#endif", "unbalanced-conditional 1:1").file, "src/open.h");
}

#[test]
fn includes() {
    gives_with("-I inc", "#include \"near.h\"\n#include <near.h>", "near shadowed");
    gives_with("-I./inc/", "#define NAME \"far.h\"\n#include NAME", "leaf \"inc/deep/inner.h\" far");
    gives("#include \"once.h\"\n#include \"..\\src\\once.h\"", "once");
    assert!(reports("\n#include \"far.h\"", "include-not-found 2:1").message.contains("far.h"));
    reports("#include near", "invalid-include 1:1");
}

#[test]
fn pragmas() {
    gives("#define N 4\n#pragma unroll N\nfor", "#pragma unroll 4 for");
    gives("#define P(x) _Pragma(#x)\na P(unroll 2) b", "a #pragma unroll 2 b");
    let enable = "#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable";
    gives(enable, enable);
    reports("_Pragma(1)", "invalid-pragma 1:1");
}

#[test]
fn places() {
    gives(
        "#define L __LINE__\n\nL\n#line 70 \"x.cl\"\nL __FILE__ __COUNTER__ __COUNTER__",
        "3 70 \"x.cl\" 0 1",
    );
    assert_eq!(reports("# 9 \"x.cl\"\n\n#error no  go", "error-directive 10:1").file, "x.cl");
    reports("a \\\n /* é */ 'b", "unterminated-quote 2:10");
    reports("a /* b", "unterminated-comment 1:3");
    reports("#warning it's odd", "warning-directive 1:1");
    reports("#import a", "unknown-directive 1:1");
}

#[test]
fn excerpts_are_short_and_harmless() {
    let padding = "é ".repeat(5000);
    let report = reports(format!("{padding}\"\x1b[2J\u{202e}{padding}"), "unterminated-quote 1:10001");
    assert!(report.rendered.len() < 800 && report.rendered.contains("src/main.cl:1:10001"));
    assert!(!report.rendered.contains(['\x1b', '\u{202e}']));
    assert_eq!(reports("#error \x07", "error-directive 1:1").message, "#error \u{fffd}");
}

#[test]
fn options() {
    gives_with(
        r#"-DA -D B=2 -D "C=3 + 4" -DF(x)=x*x -DS=\"s\" -DK='k' -DE="#,
        "A B C F(5) S K E",
        "1 2 3 + 4 5 * 5 \"s\" 'k'",
    );
    gives_with("-cl-std=CL3.0", "__OPENCL_C_VERSION__ __OPENCL_VERSION__ __opencl_c_images", "300 300 1");
    gives_with("-cl-std=CL2.0", "__OPENCL_C_VERSION__ __opencl_c_fp64", "200 __opencl_c_fp64");
    gives_with("-cl-std=CL1.2", "CL_VERSION_3_0 __opencl_c_images", "300 __opencl_c_images");
    gives_with("-cl-std=CL1.1 -cl-fast-relaxed-math", "__OPENCL_C_VERSION__ __FAST_RELAXED_MATH__", "110 1");
    gives_with("-DA -DF(x)=x -U A -UF -UB -DB=2 -UM_PI", "A F(1) B M_PI", "A F ( 1 ) 2 M_PI");
    let mut options = Options::default();
    options
        .parse("-cl-uniform-work-group-size -cl-no-subgroup-ifp -Wall -O5 -s a.cl -cl-intel-gtpin-rera")
        .unwrap();
    assert_eq!(options, Options { uniform_groups: true, ..Options::default() });
    options.parse(r#"-I "a b" -IC:\c -I 'd e' -w -cl-mad-enable"#).unwrap();
    assert_eq!(options.include_dirs, ["a b", r"C:\c", "d e"]);
    for wrong in ["-D", "-D 1", "-D -w", "-I", "-cl-std=CL2.5", "-fast", "-DA=\"b", "-DA x"] {
        let before = options.clone();
        assert!(options.parse(wrong).is_err() && options == before, "{wrong}");
    }
    let mut strict = Options { strict: true, ..Options::default() };
    strict.parse("-DA -D B=1 -Werror -cl-opt-disable").unwrap();
    for wrong in ["-I a", "-cl-std=CL1.1", "-cl-strict-aliasing"] {
        assert!(strict.parse(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn limits_hold_on_a_small_stack() {
    let check = || {
        let nested = |depth| format!("#define f(x) x\n{}1{}", "f(".repeat(depth), ")".repeat(depth));
        let code = |source: String| run(source.as_bytes(), "").1[0].code;
        gives(nested(MAX_NESTING), "1");
        assert_eq!(code(nested(MAX_NESTING + 1)), "nested-too-deeply");
        assert_eq!(code(format!("#if {}\n#endif", "(-".repeat(10_000))), "invalid-condition");
        let report = reports("#include \"again.h\"", "nested-too-deeply 1:1");
        assert!(report.message.contains(&MAX_INCLUDE_DEPTH.to_string()));
        assert_eq!(code(" ".repeat(MAX_SOURCE_BYTES + 1)), "source-too-large");
        assert_eq!(run("#error\n".repeat(1000).as_bytes(), "").1.len(), 100);

        let chain: String = (0..20_000).map(|i| format!("#define m{} m{i}\n", i + 1)).collect();
        gives(chain + "m20000", "m0");
        let doubled = format!("{}1{}", "f(".repeat(60), ")".repeat(60));
        assert_eq!(code(format!("#define f(x) x x x x\n{doubled}")), "too-many-tokens");
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn conditions_ask_what_the_compiler_has() {
    for (condition, holds) in [
        ("defined(__has_builtin) && defined __has_include", true),
        ("__has_builtin(__builtin_expect) && __has_builtin(__builtin_clz)", true),
        ("__has_builtin(__builtin_fabsf) && __has_builtin(__builtin_abs)", true),
        ("__has_builtin(__builtin_alloca) || __has_builtin(sin)", false),
        ("__has_attribute(packed) && __has_attribute(__always_inline__)", true),
        ("__has_attribute(cleanup)", false),
        ("__has_feature(c_static_assert) && __has_extension(c_generic_selections)", true),
        ("__has_feature(blocks)", false),
        ("__has_include(\"near.h\") && __has_include(<far.h>) && __has_include(QUOTE(leaf.h))", true),
        ("__has_include(<stdio.h>)", false),
    ] {
        let source = format!("#define QUOTE(x) #x\n#if {condition}\ntrue\n#else\nfalse\n#endif");
        gives_with("-I inc", source, &holds.to_string());
    }
    gives("#ifndef __has_feature\nmissing\n#endif", "");
    gives("#define __has_builtin(x) 0\n#if __has_builtin(__builtin_expect)\nno\n#endif", "");
    reports("#if __has_builtin(1)\n#endif", "invalid-condition 1:5");
    reports("#if __has_include(\"near.h\"\n#endif", "invalid-condition 1:5");
    assert!(reports("#if VERSION(1)\n#endif", "invalid-condition 1:5").message.contains("`VERSION`"));
}
