use webcl_front::{Compiled, Options};

/// Compiles a program with no includes, and verifies its IR if it is valid.
pub fn compile(source: &str, flags: &str) -> Compiled {
    let mut options = Options { strict: flags.contains("--strict"), ..Options::default() };
    options.parse(&flags.replace("--strict", "")).unwrap();
    let compiled = webcl_front::compile("test.cl", source.as_bytes(), &options, &|_| None);
    if let Some(Err(fault)) = compiled.module.as_ref().map(webcl_ir::verify) {
        panic!("{fault}\n{source}");
    }
    compiled
}
