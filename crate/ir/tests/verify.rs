//! The verifier rejects a breach of each of its rules, and the parser rejects text that is not IR.

use webcl_ir::{Module, verify};

/// Parses a function with this body, after one that it may call.
fn parse(body: &str) -> Result<Module, String> {
    format!(
        "fn twice(%x: i32) {{
           %y: i32 = add %x, %x
           return %y
         }}
         fn test(%n: i32, %f: f32, %c: bool, %p: global*) {{
           @v: global
           {body}
         }}"
    )
    .parse()
}

#[track_caller]
fn assert_rejected(body: &str, fault: &str) {
    let message = verify(&parse(body).unwrap()).expect_err(body);
    assert!(message.starts_with("in test: ") && message.contains(fault), "{body}\ngave: {message}");
}

#[test]
fn sound_ir_is_accepted() {
    let module = parse(
        "%sum: i32 = L0: loop 0, 0 (%i: i32, %total: i32) {
           %done: bool = sle %n, %i
           L1: if %done {
             break L0 %total
           } else {
             break L1
           }
           %x: i32 = load @v[%i * 4] if %c  // A comment.
           %y: i32 = call twice %x
           %next: i32 = add %i, 1
           continue L0 %next, %y
         }
         %q: global* = select %c, %p, null
         store [%q], %sum
         return",
    );
    assert_eq!(verify(&module.unwrap()), Ok(()));
}

#[test]
fn a_block_ends_in_its_only_jump() {
    for body in ["", "fence", "return\nfence", "return\nreturn", "L0: scope {\nfence\n}\nreturn"] {
        assert_rejected(body, "does not end in its only jump");
    }
}

#[test]
fn a_jump_names_an_enclosing_construct_and_carries_its_values() {
    assert_rejected("break L0", "Break");
    assert_rejected("L0: scope {\nbreak L0\n}\nbreak L0", "Break");
    assert_rejected("L0: scope {\ncontinue L0\n}\nreturn", "Continue");
    assert_rejected("%r: i32 = L0: scope {\nbreak L0 %f\n}\nreturn", "Break");
    assert_rejected("L0: loop 0 (%i: i32) {\ncontinue L0\n}\nreturn", "Continue");
    assert_rejected("L0: scope {\nreturn %n\n}\nreturn %f", "Return");
}

#[test]
fn registers_and_labels_are_defined_once() {
    assert_rejected("%a: i32 = neg %n\n%a: i32 = not %n\nreturn", "defined twice");
    assert_rejected("L0: scope {\nbreak L0\n}\nL0: scope {\nbreak L0\n}\nreturn", "defined twice");
}

#[test]
fn a_register_is_used_only_where_it_is_visible() {
    assert_rejected("%a: i32 = neg %a\nreturn", "cannot use");
    assert_rejected("%a: i32 = neg %b\n%b: i32 = neg %n\nreturn", "cannot use");
    assert_rejected("L0: scope {\n%a: i32 = neg %n\nbreak L0\n}\n%b: i32 = neg %a\nreturn", "cannot use");
    assert_rejected("%r: i32 = L0: scope {\nbreak L0 %r\n}\nreturn", "cannot use");
}

#[test]
fn operands_and_results_have_the_types_that_their_operation_asks_for() {
    let instructions = [
        "%r: i32 = add %n",
        "%r: i32 = add %n, 1_i64",
        "%r: f32 = add %f, %f",
        "%r: i32 = fadd %n, %n",
        "%r: i64 = umulhi 1_i64, 1_i64",
        "%r: f32 = neg %f",
        "%r: i32 = slt %n, %n",
        "%r: bool = eq %f, %f",
        "%r: bool = slt %p, %p",
        "%r: i32 = select %n, %n, %n",
        "%r: i16 = zext %n",
        "%r: i64 = narrow %n",
        "%r: f64 = bitcast %n",
        "%r: f32 = fresize %f",
        "%r: local* = ptradd*4 %p, %n",
        "%r: i32 = call twice %f",
        "%r: f32 = call twice %n",
        "%r: i32 = fusedmad",
        "set $0 %n\n%r: f32 = get $0",
        "L0: if %n {\nbreak L0\n} else {\nbreak L0\n}",
        "L0: if %c {\nbreak L0\n}",
        "L0: loop %f (%i: i32) {\nbreak L0\n}",
    ];
    for instruction in instructions {
        assert_rejected(&format!("{instruction}\nreturn"), "ill-formed");
    }
}

#[test]
fn an_access_is_well_formed() {
    let accesses = [
        "%r: i32 = load [%n]",
        "%r: i32 = load @v[%p * 4]",
        "%r: i32 = load @v[%n * 0]",
        "%r: i32 = load @v[%n * 4] if %n",
        "%r: i32 = load [%p] proved",
        "%r: bool = load [%p]",
        "store [%p]",
        "store [%p], %n, %f",
        "%r: f32 = atomic.add [%p], %f",
        "%r: i32 = atomic.compareexchange [%p], %n",
    ];
    for access in accesses {
        assert_rejected(&format!("{access}\nreturn"), "ill-formed");
    }
}

#[test]
fn an_access_with_neither_guard_nor_proof_is_found() {
    let is_found =
        |guard| parse(&format!("store @v[%n * 4], %f {guard}\nreturn")).unwrap().find_unguarded().is_some();
    assert_eq!(["", "if %c", "proved"].map(is_found), [true, false, false]);
}

#[test]
fn a_syntax_error_names_its_line_and_cause() {
    let error = |body| parse(body).unwrap_err();
    assert_eq!(error("jump"), "line 7: `jump` is not an operation");
    assert_eq!(error("fence\n%r: i32 = add %n,"), "line 8: expected an operand, found the end of the line");
    assert_eq!(error("zero @w"), "line 7: the object `@w` is not declared");
    assert_eq!(error("call thrice %n"), "in test: there is no function `thrice`");
}
