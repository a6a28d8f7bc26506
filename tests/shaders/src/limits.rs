//! The limits in section 2.4 of the WGSL specification. naga and Tint allow more than these, and Safari does not.
//! Left out are workgroup memory, whose limit is the device's, and an array's constructor, which naga checks.

use anyhow::{Result, ensure};
use naga::{AddressSpace, Block, Function, Handle, Module, Statement, Type, TypeInner};

const STRUCT_MEMBERS: usize = 1023;
const TYPE_DEPTH: usize = 15;
const BRACE_DEPTH: usize = 127;
const PARAMETERS: usize = 255;
const SELECTORS: usize = 1023;
const VARIABLE_BYTES: usize = 8192;

fn at_most(limit: usize, count: usize, what: &str) -> Result<()> {
    ensure!(count <= limit, "{count} {what}, where WGSL promises {limit}");
    Ok(())
}

pub fn check(wgsl: &str, module: &Module) -> Result<()> {
    at_most(BRACE_DEPTH, brace_depth(wgsl), "levels of braces")?;
    for (handle, ty) in module.types.iter() {
        at_most(TYPE_DEPTH, type_depth(module, handle), "levels in a type")?;
        if let TypeInner::Struct { members, .. } = &ty.inner {
            at_most(STRUCT_MEMBERS, members.len(), "members in a struct")?;
        }
    }
    let globals = module.global_variables.iter().map(|(_, variable)| variable);
    let private = globals.filter(|variable| variable.space == AddressSpace::Private);
    at_most(
        VARIABLE_BYTES,
        bytes(module, private.map(|variable| variable.ty)),
        "bytes of private variables",
    )?;

    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let mut functions = module.functions.iter().map(|(_, function)| function).chain(entry_points);
    functions.try_for_each(|function| check_function(module, function))
}

fn check_function(module: &Module, function: &Function) -> Result<()> {
    at_most(PARAMETERS, function.arguments.len(), "parameters")?;
    let types = function.local_variables.iter().map(|(_, variable)| variable.ty);
    at_most(VARIABLE_BYTES, bytes(module, types), "bytes of variables in a function")?;
    check_switches(&function.body)
}

/// A `bool` takes four bytes in WGSL, and one in naga.
fn bytes(module: &Module, types: impl Iterator<Item = Handle<Type>>) -> usize {
    types.map(|ty| module.types[ty].inner.size(module.to_ctx()).max(4) as usize).sum()
}

fn check_switches(block: &Block) -> Result<()> {
    block.iter().try_for_each(|statement| match statement {
        Statement::Switch { cases, .. } => {
            at_most(SELECTORS, cases.len(), "selectors in a switch")?;
            cases.iter().try_for_each(|case| check_switches(&case.body))
        }
        Statement::If { accept, reject, .. } => check_switches(accept).and(check_switches(reject)),
        Statement::Loop { body, continuing, .. } => check_switches(body).and(check_switches(continuing)),
        Statement::Block(body) => check_switches(body),
        _ => Ok(()),
    })
}

fn type_depth(module: &Module, ty: Handle<Type>) -> usize {
    match &module.types[ty].inner {
        TypeInner::Vector { .. } => 1,
        TypeInner::Matrix { .. } => 2,
        TypeInner::Array { base, .. } => 1 + type_depth(module, *base),
        TypeInner::Struct { members, .. } => {
            1 + members.iter().map(|member| type_depth(module, member.ty)).max().unwrap_or(0)
        }
        _ => 0,
    }
}

fn brace_depth(wgsl: &str) -> usize {
    let code = wgsl.lines().flat_map(|line| line.split("//").next().unwrap_or(line).chars());
    let depths = code.scan(0, |depth, character| {
        *depth = *depth + usize::from(character == '{') - usize::from(character == '}');
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(count: usize, item: impl Fn(usize) -> String) -> String {
        (0..count).map(item).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn each_limit_is_allowed_and_one_more_is_not() {
        type Writer = fn(usize) -> String;
        let shaders: [(usize, Writer); 6] = [
            (1023, |n| format!("struct S {{ {} }}", list(n, |i| format!("m{i}: u32")))),
            (15, |n| format!("var<private> a: {}u32{};", "array<".repeat(n), ", 1>".repeat(n))),
            (255, |n| format!("fn f({}) {{}}", list(n, |i| format!("p{i}: u32")))),
            (1023, |n| {
                format!(
                    "fn f(x: i32) {{ switch x {{ case {}, default {{}} }} }}",
                    list(n - 1, |i| i.to_string())
                )
            }),
            (2048, |n| format!("var<private> a: array<u32, {n}>;")),
            (2047, |n| format!("fn f() {{ var a: array<u32, {n}>; var b: bool; }}")),
        ];
        for (most, shader) in shaders {
            let verdict = |wgsl: String| check(&wgsl, &naga::front::wgsl::parse_str(&wgsl).unwrap());
            verdict(shader(most)).unwrap();
            assert!(verdict(shader(most + 1)).is_err(), "{}", shader(2));
        }
        assert_eq!(brace_depth("fn f() { { } { { } } } // {{{{"), 3);
    }
}
