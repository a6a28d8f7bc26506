//! Runs before-and-after tests of passes, from a folder that has one file of IR text for each pass.
//!
//! A case starts with `// test:` and is written as a diff: lines that start with `-` are only in the input,
//! and lines that start with `+` only in the output. In a case with neither, the pass must change nothing.
//! The pass runs on the last function. Names of registers are ignored.

use crate::{Function, Module, verify};
use std::path::Path;

/// This runs the pass with the given name on a function, which has been taken out of its module.
pub type RunPass = fn(&str, &mut Module, &mut Function);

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

fn check(run: RunPass, pass: &str, diff: &str) -> Result<(), String> {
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

/// Panics with a description of each case in the folder that fails.
pub fn assert_all_pass(folder: &Path, run: RunPass) {
    let mut failures = String::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let pass = path.file_stem().unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let cases: Vec<_> = text.split("// test: ").filter_map(|case| case.split_once('\n')).collect();
        let changing = cases.iter().filter(|(_, diff)| diff.contains("\n+") || diff.contains("\n-")).count();
        if changing == 0 || changing == cases.len() {
            failures += &format!("{pass} needs a case that changes and one that does not\n");
        }
        for (title, diff) in cases {
            if let Err(fault) = check(run, pass, diff) {
                failures += &format!("{pass}, {title}: {fault}\n");
            }
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}
