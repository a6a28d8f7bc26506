//! Compiles each file in `tests/programs`.
//!
//! A line that must draw diagnostics ends in a comment such as `// error: code, warning: code`, and no
//! other line may draw any. A first line of `// options: …` gives build options, `--strict` among them.

mod common;

use std::fs;
use std::path::Path;
use webcl_ir::Severity;

fn expected(source: &str) -> Vec<String> {
    let notes = source.lines().zip(1..).filter_map(|(text, line)| Some((text.rsplit_once("// ")?.1, line)));
    let notes = notes.filter(|(note, _)| note.starts_with("error: ") || note.starts_with("warning: "));
    notes.flat_map(|(note, line)| note.split(", ").map(move |each| format!("{line}: {each}"))).collect()
}

#[test]
fn each_program_draws_exactly_the_diagnostics_in_its_comments() {
    let mut faults = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs")).unwrap() {
        let path = entry.unwrap().path();
        let source = fs::read_to_string(&path).unwrap();
        let options = source.lines().next().and_then(|line| line.strip_prefix("// options:"));
        let compiled = common::compile(&source, options.unwrap_or(""));
        let mut missing = expected(&source);
        for report in compiled.diagnostics.iter().map(|each| compiled.sources.report(each)) {
            let severity = if report.severity == Severity::Error { "error" } else { "warning" };
            let found = format!("{}: {severity}: {}", report.line, report.code);
            match missing.iter().position(|each| *each == found) {
                Some(at) => drop(missing.remove(at)),
                None => {
                    faults.push(format!("{}:{found} was not expected: {}", path.display(), report.message))
                }
            }
        }
        faults.extend(missing.iter().map(|each| format!("{}:{each} is missing", path.display())));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
