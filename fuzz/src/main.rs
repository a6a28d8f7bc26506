//! Compiles each input to WGSL. A panic, a slow compile, an internal error and WGSL that naga rejects
//! are all findings. `docs/testing.md` describes its use.

#![no_main]

mod mutate;

use cpu_time::{ProcessTime, ThreadTime};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::sync::LazyLock;
use std::time::Duration;
use webcl_front::Options;
use webcl_ir::{Diagnostic, Kernel, Module};
use webcl_passes::watchdog::{Mode, Watch};
use webcl_passes::{Floats, Safety, Singles, Tuning, Variant, prepare, verify_in_debug};
use webcl_wgsl::{MAX_LOCAL_ITEMS, Shader, Subgroups, Target};

/// One input may take this much CPU time in our compiler, slowed as it is by counting coverage.
const SLOW: Duration = Duration::from_secs(10);
/// These are two ordinary groups, one too tall for the target, and one too large.
const LOCAL_SIZES: [[u32; 3]; 4] = [[64, 1, 1], [8, 4, 1], [1, 2, 100], [300, 1, 1]];

const NATIVE: Target = Target {
    native_int64: true,
    splits_fma: false,
    float_atomics: true,
    floats: Floats { singles: Singles::Fused, widens_halves: true, narrows_halves: true, ..Floats::LEAST },
    subgroups: Some(Subgroups { min_lanes: 32, max_lanes: 32, needs_directive: false }),
    ..Target::WEBGPU
};

/// libFuzzer's own limit is on the clock, which says little on a busy machine.
static CPU_TIME: LazyLock<Duration> = LazyLock::new(|| {
    let seconds = std::env::var("WEBCL_FUZZ_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
    seconds.map_or(Duration::MAX, Duration::from_secs)
});

unsafe extern "C" {
    /// Ends the process at once. libFuzzer takes `exit` for a crash.
    safe fn _exit(status: i32) -> !;
}

fuzz_target!(|source: &[u8]| {
    if ProcessTime::now().as_duration() > *CPU_TIME {
        eprintln!("no finding in {:?} of CPU time", *CPU_TIME);
        _exit(0);
    }
    let start = ThreadTime::now();
    let shaders = compile(source);
    assert!(start.elapsed() < SLOW, "compiling took {:?}", start.elapsed());
    for wgsl in shaders {
        let module = naga::front::wgsl::parse_str(&wgsl);
        let module = module.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
        let checked = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        checked.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    match mutate::tokens(&String::from_utf8_lossy(&data[..size]), seed.into()) {
        Some(text) if text.len() <= most => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => fuzzer_mutate(data, size, most),
    }
});

/// Compiles as the runtime does for a large launch that it need not watch.
fn jam(module: &Module, kernel: &Kernel, variant: &Variant, target: &Target) -> Result<Shader, Diagnostic> {
    if variant.items() > MAX_LOCAL_ITEMS || variant.items() == 0 {
        return webcl_wgsl::generate(module, kernel, variant, target, Safety::FULL);
    }
    let prepared = prepare(module, kernel, target.settings(variant, Safety::FULL), &mut verify_in_debug)?;
    let finished = prepared.finish(&Tuning::default(), &mut verify_in_debug);
    webcl_wgsl::emit(&prepared, finished, Watch { mode: Mode::Off, every_loop: false }, true, target)
}

/// The source's length chooses the options, so that every input is plain OpenCL C.
fn compile(source: &[u8]) -> Vec<String> {
    let choice = source.len();
    let mut options = Options::default();
    options.parse(if choice % 7 == 0 { "-cl-fast-relaxed-math" } else { "" }).unwrap();
    options.strict = choice % 23 == 0;
    let includes = |path: &str| (path == "again.h").then(|| source.to_vec());
    let compiled = webcl_front::compile("fuzz.cl", source, &options, &includes);
    compiled.diagnostics.iter().for_each(|diagnostic| drop(compiled.sources.report(diagnostic)));
    let Some(module) = compiled.module else { return Vec::new() };
    let is_native = choice % 3 == 0;
    let target = if is_native { NATIVE } else { Target { is_browser: choice % 3 == 1, ..Target::WEBGPU } };
    let shaders = module.kernels.iter().filter_map(|kernel| {
        let mut variant =
            Variant::plain(kernel, kernel.required_local_size.unwrap_or(LOCAL_SIZES[choice % 4]));
        variant.sliced = choice % 5 == 0;
        let shader = if choice % 11 < 5 {
            jam(&module, kernel, &variant, &target)
        } else {
            webcl_wgsl::generate(&module, kernel, &variant, &target, Safety::FULL)
        };
        match shader {
            Ok(shader) => Some(shader.wgsl),
            Err(error) => {
                assert_ne!(error.code, "internal-error", "{}", compiled.sources.report(&error).rendered);
                None
            }
        }
    });
    shaders.collect()
}
