//! Compiles OpenCL C through the whole pipeline, and checks what passes make of it. The snapshots are for
//! reading; the assertions say what matters in them. The IR is verified after every pass.

mod memory;
mod safety;
mod simplify;
mod text;

use std::collections::HashMap;
use webcl_passes::{Capabilities, Floats, Passed, Prepared, Safety, Settings, Tuning, Variant, prepare};

struct Change {
    before: String,
    after: String,
}

struct Run {
    /// These are the changes that each pass made to functions called `test`.
    changes: Vec<(&'static str, Change)>,
    prepared: Prepared,
    optimised: webcl_ir::Module,
}

/// Optimises the kernel `test` for groups of 64.
fn run(source: &str) -> Run {
    run_with(source, |_| {})
}

fn run_with(source: &str, pass_argument: impl Fn(&mut Passed)) -> Run {
    let compiled = webcl_front::compile("test.cl", source.as_bytes(), &Default::default(), &|_| None);
    let module = compiled.module.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    let kernel = module.kernels.iter().find(|kernel| kernel.name == "test").unwrap();
    let mut variant = Variant::plain(kernel, [64, 1, 1]);
    variant.args.iter_mut().for_each(pass_argument);
    let settings = Settings {
        variant: &variant,
        safety: Safety::FULL,
        capabilities: Capabilities::unlimited(Floats::LEAST),
    };
    let mut latest = HashMap::new();
    let mut changes = Vec::new();
    let mut observer = |pass, module: &webcl_ir::Module, function: &webcl_ir::Function| {
        module.verify_function(function).unwrap_or_else(|fault| panic!("{pass} broke the IR: {fault}"));
        let after = module.print(function);
        if let Some(before) = latest.insert(function.name.clone(), after.clone())
            && before != after
            && function.name == "test"
        {
            changes.push((pass, Change { before, after }));
        }
    };
    let prepared = prepare(&module, kernel, settings, &mut observer).unwrap();
    let optimised = prepared.finish(&Tuning::default(), &mut observer);
    Run { changes, prepared, optimised }
}

impl Run {
    fn first(&self, pass: &str) -> Option<&Change> {
        self.changes.iter().find(|change| change.0 == pass).map(|change| &change.1)
    }

    /// Returns the first change that `pass` made, and checks it against the test's snapshot.
    fn show(&self, pass: &str) -> &Change {
        let change = self.first(pass).unwrap_or_else(|| panic!("{pass} changed nothing"));
        let test = std::thread::current().name().unwrap().replace("::", "-");
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(test, format!("// before {pass}\n{}\n// after {pass}\n{}", change.before, change.after));
        });
        change
    }

    /// Returns the IR after the last pass.
    fn result(&self) -> String {
        self.optimised.to_string()
    }
}

fn count(text: &str, part: &str) -> usize {
    text.matches(part).count()
}
