//! Runs single passes on the IR text in `tests/ir`, which has a file for each pass.
//!
//! A case starts with `// test:` and is written as a diff: lines that start with `-` are only in the input,
//! and lines that start with `+` only in the output. In a case with neither, the pass must change nothing.
//! The pass runs on the last function, for groups of 64. Names of registers are ignored.

use crate::analysis::ranges::{self, Facts};
use crate::lower::{contraction, demote, launch, lockstep, pointers, predicate, print};
use crate::optimise::inline::{self, Summary};
use crate::optimise::{accumulate, aggregates, cse, dce, fold, hoist, ssa, tables, unroll};
use crate::safety::watchdog::{self, Watch};
use crate::safety::{guards, zero_init};
use crate::{Capabilities, Floats, Variant};
use std::path::Path;
use webcl_ir::{Function, Module, verify};

const LOCAL_SIZE: [u32; 3] = [64, 1, 1];

/// The limit is low, so that a short case can exceed it.
const CAPABILITIES: Capabilities =
    Capabilities { max_parameters: 2, ..Capabilities::unlimited(Floats::LEAST) };

fn run(pass: &str, module: &mut Module, f: &mut Function) {
    let variant = Variant { local_size: LOCAL_SIZE, args: Vec::new(), sliced: false };
    match pass {
        "accumulate" => _ = accumulate::run(module, f),
        "aggregates" => _ = aggregates::run(module, f),
        "contraction" => contraction::contract(module, f, CAPABILITIES.floats),
        "cse" => _ = cse::run(module, f),
        "dce" => _ = dce::run(f),
        "demote" => demote::run(f),
        "fold" => _ = fold::run(module, f),
        "guards" => guards::run(module, f),
        "hoist" => hoist::run(module, f),
        "inline" => {
            let callees = module.functions.values().take(module.functions.len() - 1);
            let summaries: Vec<_> =
                callees.map(|callee| Summary::of(module, callee, &CAPABILITIES)).collect();
            inline::run(module, f, &summaries, false).unwrap();
        }
        "launch" => launch::answer_queries(f, &variant, false),
        "lockstep" => lockstep::run(module, f, &variant),
        "pointers" => _ = pointers::run(module, f),
        "predicate" => predicate::run(module, f, &CAPABILITIES, false),
        "print" => print::lower(module, f),
        "ranges" => _ = ranges::run(f, &Facts::of(LOCAL_SIZE)),
        "slice" => launch::slice(f, &variant),
        "ssa" => ssa::run(f),
        "tables" => tables::run(module, f),
        "unroll" => _ = unroll::fully(f, true),
        "watchdog" => _ = watchdog::run(module, f, &Facts::of(LOCAL_SIZE), Watch::Fixed),
        "zero-local" => zero_init::local(module, f, LOCAL_SIZE, &CAPABILITIES),
        "zero-private" => zero_init::private(f, true),
        _ => panic!("no pass is called {pass}"),
    }
}

/// Parses one side of a diff: all of it but the lines that start with `other_side`.
fn parse(diff: &str, other_side: char) -> Result<Module, String> {
    let lines = diff.lines().filter(|line| !line.starts_with(other_side));
    let text: String = lines.flat_map(|line| [line.trim_start_matches(['+', '-']), "\n"]).collect();
    let module = text.parse()?;
    verify(&module)?;
    Ok(module)
}

fn print_without_names(mut module: Module) -> String {
    for function in module.functions.values_mut() {
        function.regs.values_mut().for_each(|reg| reg.name = None);
    }
    module.to_string()
}

fn check(pass: &str, diff: &str) -> Result<(), String> {
    let mut module = parse(diff, '+').map_err(|fault| format!("in the input, {fault}"))?;
    let expected = parse(diff, '-').map_err(|fault| format!("in the output, {fault}"))?;
    let last = module.kernels[0].function;
    let mut function = std::mem::take(&mut module.functions[last]);
    run(pass, &mut module, &mut function);
    module.functions[last] = function;
    verify(&module).map_err(|fault| format!("the pass broke the IR: {fault}"))?;
    let actual = print_without_names(module);
    if actual == print_without_names(expected) { Ok(()) } else { Err(format!("the pass gave\n{actual}")) }
}

#[test]
fn each_pass_gives_the_expected_text() {
    let mut failures = String::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let pass = path.file_stem().unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let cases: Vec<_> = text.split("// test: ").filter_map(|case| case.split_once('\n')).collect();
        let changing = cases.iter().filter(|(_, diff)| diff.contains("\n+") || diff.contains("\n-")).count();
        if changing == 0 || changing == cases.len() {
            failures += &format!("{pass} needs a case that changes and one that does not\n");
        }
        for (title, diff) in cases {
            if let Err(fault) = check(pass, diff) {
                failures += &format!("{pass}, {title}: {fault}\n");
            }
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}
