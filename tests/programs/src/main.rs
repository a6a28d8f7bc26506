//! Runs generated programs for a range of seeds. `README.md` describes its use.

use anyhow::Result;
use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;
use webcl_bench::{Node, Setting, save};
use webcl_programs::{Comparison, Disagreement, SETTINGS, record};

/// Compares webcl-wgpu with the native OpenCL driver on generated programs.
///
/// Exits with 1 if they disagree on any, and with 2 if they could not be compared.
#[derive(Parser)]
struct Cli {
    /// The first seed
    first: u64,
    /// How many seeds to run
    #[arg(default_value_t = 1)]
    count: u64,
    /// Only on the CPU device
    #[arg(long)]
    cpu: bool,
    /// Only through the npm package on Dawn, which must be built
    #[arg(long, conflicts_with_all = ["cpu", "shrink", "emit"])]
    dawn: bool,
    /// Suspend and resume each work-group in each iteration of each loop
    #[arg(long, conflicts_with = "dawn")]
    suspend: bool,
    /// Where to save each program on which they disagree
    #[arg(long, value_name = "DIR", default_value = "target/programs")]
    save: PathBuf,
    /// Make such programs as small as possible first
    #[arg(long)]
    shrink: bool,
    /// Keep the native driver's results here between runs
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Only fill the cache, with which a later run needs no native driver
    #[arg(long, requires = "cache")]
    record: bool,
    /// Save every generated shader as DIR/SEED.SETTING.wgsl
    #[arg(long, value_name = "DIR")]
    emit: Option<PathBuf>,
}

fn main() -> ExitCode {
    webcl_bench::exit_code(run(&Cli::parse()))
}

fn run(cli: &Cli) -> Result<bool> {
    let seeds = cli.first..cli.first.saturating_add(cli.count);
    if let (true, Some(cache)) = (cli.record, &cli.cache) {
        return record(seeds, cache.clone()).map(|()| true);
    }
    let settings = if cli.dawn {
        &[][..]
    } else if cli.cpu {
        &[Setting::Cpu]
    } else {
        SETTINGS
    };
    let mut comparison = Comparison::open(cli.cache.clone(), settings)?;
    comparison.dawn = cli.dawn.then(|| Node::new("gpu"));
    if cli.suspend {
        comparison.suspend_at_every_chance();
    }
    let mut agree = 0;
    let mut disagree = 0;
    comparison.run(seeds, |seed, found| {
        if let Some(folder) = &cli.emit {
            for (setting, wgsl) in comparison.shaders() {
                save(folder, &format!("{seed}.{setting}.wgsl"), wgsl.as_bytes())?;
            }
        }
        if let Some(found) = found {
            disagree += 1;
            let Disagreement { setting, source, message, .. } =
                if cli.shrink { comparison.shrink(found)? } else { found };
            let file = format!("program_{seed}.cl");
            save(&cli.save, &file, source.as_bytes())?;
            println!("{} ({setting:?}): {message}", cli.save.join(file).display());
        } else {
            agree += 1;
        }
        if (agree + disagree) % 100 == 0 {
            eprintln!("{} of {} done", agree + disagree, cli.count);
        }
        Ok(())
    })?;
    println!("{agree} agree, {disagree} disagree");
    Ok(disagree == 0)
}
