//! How long the native driver's compiler and ours take over a source file.

use anyhow::{Context, Error, Result, bail};
use std::path::PathBuf;
use std::time::Instant;
use webcl_ir::Severity;
use webcl_reference::Driver;
use webcl_runtime::{Options, Selection, translate};

/// These variables turn off the caches of compiled programs in NVIDIA's, PoCL's, AMD's and Intel's drivers.
pub const NO_CACHES: [(&str, &str); 4] = [
    ("CUDA_CACHE_DISABLE", "1"),
    ("POCL_KERNEL_CACHE", "0"),
    ("OCL_CODE_CACHE_ENABLE", "0"),
    ("NEO_CACHE_PERSISTENT", "0"),
];

#[derive(clap::Args)]
pub struct Compile {
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Build options. Each file's folder is searched for includes
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    options: String,
    /// Take the median of this many builds
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    builds: u8,
}

impl Compile {
    pub fn run(&self) -> Result<()> {
        let native = Driver::open()?;
        // The driver loads its compiler for the first build.
        native.compile("kernel void first(global int *x) { *x = 1; }", "")?;
        println!("- OpenCL: {}\n", native.describe()?);
        println!("| File | OpenCL, ms | webcl, ms | ratio |\n| --- | ---: | ---: | ---: |");
        for file in &self.files {
            let name = file.display().to_string();
            let bytes = std::fs::read(file).with_context(|| format!("cannot read {name}"))?;
            let beside = std::path::absolute(file)?.with_file_name("");
            let options = format!("{} -I {}", self.options, beside.display());
            let ours = self.median_ms(|_| to_wgsl(&name, &bytes, &options))?;
            let source = String::from_utf8_lossy(&bytes);
            let source = source.trim_start_matches('\u{feff}');
            // A driver may also remember, within the process, a text that it has seen.
            let theirs = self
                .median_ms(|build| {
                    native.compile(&format!("{source}\nconstant int webcl_build = {build};\n"), &options)
                })
                .with_context(|| format!("the native driver cannot build {name}"))?;
            println!("| {name} | {theirs:.1} | {ours:.1} | {:.2} |", ours / theirs);
        }
        Ok(())
    }

    fn median_ms(&self, build: impl Fn(u8) -> Result<()>) -> Result<f64> {
        let timed = |number| {
            let start = Instant::now();
            build(number).map(|()| start.elapsed().as_secs_f64() * 1000.0)
        };
        let mut times = (0..self.builds).map(timed).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() / 2])
    }
}

fn to_wgsl(name: &str, source: &[u8], flags: &str) -> Result<()> {
    let mut options = Options::default();
    options.parse(flags).map_err(Error::msg)?;
    let translation =
        translate(name, source, &options, &|path| std::fs::read(path).ok(), &Selection::default())?;
    match translation.diagnostics.iter().find(|report| report.severity == Severity::Error) {
        Some(report) => bail!("{}", report.rendered),
        None => Ok(()),
    }
}
