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
use webcl_passes::{Floats, Safety, Singles, Variant};
use webcl_wgsl::Target;

/// One input may take this much CPU time in our compiler, slowed as it is by counting coverage.
const SLOW: Duration = Duration::from_secs(10);
/// These are two ordinary groups, one too tall for the target, and one too large.
const LOCAL_SIZES: [[u32; 3]; 4] = [[64, 1, 1], [8, 4, 1], [1, 2, 100], [300, 1, 1]];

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
        let checked = Validator::new(ValidationFlags::all(), Capabilities::SHADER_INT64).validate(&module);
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
    let floats = Floats { singles: if is_native { Singles::Fused } else { Singles::Loose }, ..Floats::LEAST };
    let target = Target { native_int64: is_native, splits_fma: !is_native, floats, ..Target::WEBGPU };
    let shaders = module.kernels.iter().filter_map(|kernel| {
        let mut variant =
            Variant::plain(kernel, kernel.required_local_size.unwrap_or(LOCAL_SIZES[choice % 4]));
        variant.sliced = choice % 5 == 0;
        match webcl_wgsl::generate(&module, kernel, &variant, &target, Safety::FULL) {
            Ok(shader) => Some(shader.wgsl),
            Err(error) => {
                assert_ne!(error.code, "internal-error", "{}", compiled.sources.report(&error).rendered);
                None
            }
        }
    });
    shaders.collect()
}
