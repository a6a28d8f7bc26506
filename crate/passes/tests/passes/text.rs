//! The IR's text survives a round trip through the parser, at every stage of every test kernel.

use std::path::Path;
use webcl_ir::{Module, verify};
use webcl_passes::{Capabilities, Floats, Safety, Settings, Tuning, Variant, prepare};

fn assert_round_trip(module: &Module, path: &Path) {
    let text = module.to_string();
    let parsed: Module = text.parse().unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    assert_eq!(verify(&parsed), Ok(()), "{}", path.display());
    assert_eq!(parsed.to_string(), text, "{}", path.display());
}

#[test]
fn printed_ir_parses_to_the_same_text() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let files = ["language", "guards"].into_iter().flat_map(|folder| cases.join(folder).read_dir().unwrap());
    let mut kernels = 0;
    for path in files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let options = webcl_front::Options { sanitize: kernels % 8 == 0, ..Default::default() };
        let compiled = webcl_front::compile("test.cl", &std::fs::read(&path).unwrap(), &options, &|_| None);
        // Some cases test that a program is refused.
        let Some(module) = compiled.module else { continue };
        assert_round_trip(&module, &path);
        let Some(kernel) = module.kernels.first() else { continue };
        let variant = Variant::plain(kernel, [64, 1, 1]);
        let settings = Settings {
            variant: &variant,
            safety: Safety::FULL,
            capabilities: Capabilities::unlimited(Floats::LEAST),
        };
        let prepared = prepare(&module, kernel, settings, &mut |_, _, _| {}).unwrap();
        let tuning = Tuning { sliced: true, ..Tuning::default() };
        assert_round_trip(&prepared.finish(&tuning, &mut |_, _, _| {}), &path);
        kernels += 1;
    }
    assert!(kernels > 40, "only {kernels} kernels were found");
}
