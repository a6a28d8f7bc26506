//! Runs single legalisers on the IR text in `tests/ir`, for a target with no 64-bit types.

use super::{
    Arrays, clamps, conditions, exits, fast_math, fences, floats, memory, merge, narrow, pairs, prefetch,
    subword, wide, widen,
};
use crate::Target;
use std::path::Path;
use webcl_ir::{Function, Module, text_tests};
use webcl_passes::{Floats, Variant, dce, tidy};

/// Runs a step that needs the function inside its module.
fn on_module<T>(module: &mut Module, f: &mut Function, step: impl FnOnce(&mut Module) -> T) -> T {
    let entry = module.kernels[0].function;
    std::mem::swap(&mut module.functions[entry], f);
    let result = step(module);
    std::mem::swap(&mut module.functions[entry], f);
    result
}

fn plan_arrays(module: &mut Module, f: &mut Function) -> Arrays {
    on_module(module, f, |module| Arrays::plan(module, &[], false, &mut Vec::new()).unwrap())
}

fn run(pass: &str, module: &mut Module, f: &mut Function) {
    let variant = Variant { local_size: [64, 1, 1], args: Vec::new(), sliced: false, uneven: false };
    match pass {
        "clamps" => {
            let arrays = plan_arrays(module, f);
            clamps::run(module, f, &arrays);
        }
        "conditions" => conditions::run(f),
        "exits" => exits::run(f),
        "fast-math" => {
            fast_math::run(module, f, &Target { splits_fma: false, ..Target::WEBGPU });
            dce::run(f);
        }
        "fences" => fences::run(module, f),
        "floats" => floats::as_bits(f, Floats::LEAST),
        "memory" => {
            let arrays = plan_arrays(module, f);
            memory::run(module, f, &arrays, &variant, 64);
            tidy(module, f);
        }
        "merge" => merge::run(module, f),
        "narrow" => narrow::run(f),
        "pairs" => pairs::run(f),
        "prefetch" => prefetch::run(module, f),
        "subword" => _ = subword::run(module, f, None),
        "widen" => {
            widen::run(module, f, u32::MAX);
            tidy(module, f);
        }
        "wide" => on_module(module, f, |module| wide::run(module, false)),
        _ => panic!("no legaliser is called {pass}"),
    }
}

#[test]
fn each_legaliser_gives_the_expected_text() {
    text_tests::assert_all_pass(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir"), run);
}
