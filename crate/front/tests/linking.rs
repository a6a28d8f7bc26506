//! Joins several units into one program, and describes kernels as OpenCL's queries do.

use webcl_front::{Compiled, Options, Unit};
use webcl_ir::{Module, Op, Qualifiers, Storage};

/// Links units called `0.cl`, `1.cl` and so on. Each has its build options and its source.
fn link_with(units: &[(&str, &str)], is_complete: bool) -> Compiled {
    let parse = |text| {
        let mut options = Options::default();
        options.parse(text).unwrap();
        options
    };
    let options: Vec<_> = units.iter().map(|(text, _)| parse(text)).collect();
    let names: Vec<_> = (0..units.len()).map(|at| format!("{at}.cl")).collect();
    let unit = |at: usize| Unit {
        name: &names[at],
        source: units[at].1.as_bytes(),
        options: &options[at],
        includes: &|_| None,
    };
    webcl_front::link(&(0..units.len()).map(unit).collect::<Vec<_>>(), is_complete)
}

fn link(sources: &[&str]) -> Compiled {
    link_with(&sources.iter().map(|&source| ("", source)).collect::<Vec<_>>(), true)
}

fn diagnostics(compiled: &Compiled) -> Vec<String> {
    let reports = compiled.diagnostics.iter().map(|each| compiled.sources.report(each));
    reports.map(|report| format!("{}:{} {}", report.file, report.line, report.code)).collect()
}

fn module(compiled: Compiled) -> Module {
    assert_eq!(diagnostics(&compiled), [""; 0]);
    let module = compiled.module.unwrap();
    webcl_ir::verify(&module).unwrap();
    module
}

/// Returns the file that defines each function that the kernel `k` calls.
fn callees(sources: &[&str]) -> Vec<String> {
    let compiled = link(sources);
    let files = compiled.sources.clone();
    let module = module(compiled);
    let kernel = module.kernels.iter().find(|kernel| kernel.name == "k").unwrap();
    let mut found = Vec::new();
    module.functions[kernel.function].body.walk(&mut |inst| {
        if let Op::Call(callee) = inst.op {
            found.push(files.locate(module.functions[callee].span).file);
        }
    });
    found
}

#[test]
fn a_call_reaches_the_definition_that_c_gives_it() {
    let caller = "int f(void); kernel void k() { f(); }";
    assert_eq!(callees(&[caller, "static int f(void) { return 1; }", "int f(void) { return 2; }"]), ["2.cl"]);
    assert_eq!(callees(&[caller, "inline int f(void) { return 1; }", "int f(void) { return 2; }"]), ["2.cl"]);
    let inline = "inline int f(void) { return 1; }";
    assert_eq!(callees(&[inline, inline, caller]), ["0.cl"]);
    assert_eq!(
        callees(&["int f(void) { return 2; }", "static int f(void) { return 1; } kernel void k() { f(); }"]),
        ["1.cl"]
    );
    assert_eq!(
        callees(&["kernel void a() {}", "extern kernel void a(); kernel void k() { a(); }"]),
        ["0.cl"]
    );
    let overloads = [
        "__attribute__((overloadable)) void f(int x) {}",
        "__attribute__((overloadable)) void f(float x) {}",
        "__attribute__((overloadable)) void f(int); __attribute__((overloadable)) void f(float);
         kernel void k() { f(1.0f); f(1); }",
    ];
    assert_eq!(callees(&overloads), ["1.cl", "0.cl"]);
}

#[test]
fn types_and_macros_belong_to_their_unit() {
    let list = "struct node { global struct node *next; int value; };";
    module(link(&[
        &format!(
            "#define N 1\ntypedef int T; struct s {{ char c; }}; {list} int f(struct node n) {{ return N; }}"
        ),
        &format!(
            "#define N 2\ntypedef float T; struct s {{ long l; }}; {list} int f(struct node);
                  kernel void k() {{ struct node n; f(n); }}"
        ),
    ]));
}

#[test]
fn a_pointer_in_a_table_reaches_another_unit_s_variable() {
    let module = module(link(&[
        "extern constant int table[]; constant int *constant second = table + 1;",
        "constant int table[] = { 1, 2, 3 };",
    ]));
    let second = module.objects.values().find(|object| &*object.name == "second").unwrap();
    let Storage::Table { relocations, .. } = &second.storage else { panic!() };
    assert_eq!((module.objects[relocations[0].object].size, relocations[0].offset), (12, 4));
}

#[test]
fn units_that_disagree_are_told_where() {
    let calls = "\nkernel void k() { f(1); }";
    for (first, second, expected) in [
        ("void f(int x) {}", "\nvoid f(int x) {}", "1.cl:2 redefinition"),
        ("kernel void k() {}", "kernel void k() {}", "1.cl:1 redefinition"),
        ("constant int x = 1;", "constant int x = 1;", "1.cl:1 redefinition"),
        ("constant int x = 1;", "extern constant float x;", "1.cl:1 redefinition"),
        ("void f(float x) {}", &format!("void f(int);{calls}"), "1.cl:1 redefinition"),
        ("int f(int x) { return x; }", &format!("void f(int);{calls}"), "1.cl:1 redefinition"),
        (
            "struct s { int a; }; void f(struct s x) {}",
            "struct s { float a; }; void f(struct s); void g(struct s x) { f(x); }",
            "1.cl:1 redefinition",
        ),
        ("", &format!("extern kernel void f(int);{calls}"), "1.cl:2 undefined-name"),
        ("static void f(int x) {}", &format!("void f(int);{calls}"), "1.cl:2 undefined-name"),
        (
            "static constant int x = 1;",
            "extern constant int x;\nint f() { return x; }",
            "1.cl:2 undefined-name",
        ),
        ("void g(); void f() { g(); }", "void f();\nvoid g() { f(); }", "1.cl:2 recursion"),
    ] {
        assert_eq!(diagnostics(&link(&[first, second])), [expected], "{first} | {second}");
    }
}

#[test]
fn an_object_may_lack_definitions() {
    let source = "extern constant struct s v; extern constant int x; int f(int); kernel void k() { f(x); }";
    assert_eq!(module(link_with(&[("", source)], false)).kernels[0].name, "k");
}

#[test]
fn one_unit_s_options_do_not_reach_another() {
    let relaxed = ("-cl-fast-relaxed-math -w", "int a(int x) { return x / 0; }");
    assert!(module(link_with(&[relaxed], true)).relaxed_math);
    assert!(!module(link_with(&[relaxed, ("", "int b();")], true)).relaxed_math);
    let strict = ("-Werror", "int b(int x) { return x / 0; }");
    let compiled = link_with(&[relaxed, strict], true);
    assert_eq!(diagnostics(&compiled), ["1.cl:1 division-by-zero"]);
    assert!(compiled.module.is_none());
}

#[test]
fn a_kernel_has_what_opencl_s_queries_ask_for() {
    let module = module(link(&["
        struct point { int x; }; enum mode { ON }; typedef unsigned short index;
        __attribute__((vec_type_hint(unsigned int), always_inline)) kernel
        __attribute__(( reqd_work_group_size(8, 4, 1) ))
        void k(const global unsigned int *restrict a, volatile local struct point *b, constant index *c,
               const enum mode d, write_only image2d_t e) {}"]));
    let kernel = &module.kernels[0];
    assert_eq!(kernel.attributes, "vec_type_hint(unsigned int) reqd_work_group_size(8,4,1)");
    let none = Qualifiers::default();
    let described: Vec<_> = kernel.args.iter().map(|arg| (&*arg.full_type_name, arg.qualifiers)).collect();
    let expected = [
        ("uint*", Qualifiers { is_const: true, is_restrict: true, ..none }),
        ("struct point*", Qualifiers { is_volatile: true, ..none }),
        ("index*", Qualifiers { is_const: true, ..none }),
        ("enum mode", none),
        ("image2d_t", none),
    ];
    assert_eq!(described, expected);
}
