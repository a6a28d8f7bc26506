//! Runs the safety property test for a range of seeds. `README.md` describes its use.

use anyhow::Result;
use clap::Parser;
use std::process::ExitCode;
use webcl_runtime::Safety;
use webcl_safety::{Checker, DeviceChoice, Totals};

/// Runs generated kernels with wild indices and casts between canaries.
///
/// Exits with 1 if any breaks the safety rules.
#[derive(Parser)]
struct Cli {
    /// The first seed
    first: u64,
    /// How many seeds to run
    #[arg(default_value_t = 1)]
    count: u64,
    #[arg(long, default_value = "gpu")]
    device: DeviceChoice,
    /// Print each kernel, and run nothing
    #[arg(long)]
    print: bool,
}

fn main() -> Result<ExitCode> {
    let cli = Cli::parse();
    let seeds = cli.first..cli.first.saturating_add(cli.count);
    if cli.print {
        seeds.for_each(|seed| println!("// seed {seed}\n{}", webcl_safety::source(seed)));
        return Ok(ExitCode::SUCCESS);
    }
    let mut checker = Checker::open(cli.device, Safety::FULL)?;
    let mut failed = 0;
    for (seed, done) in seeds.zip(1..) {
        if let Err(error) = checker.check(seed) {
            println!("seed {seed}: {error:#}");
            failed += 1;
        }
        if done % 500 == 0 {
            eprintln!("{done} of {} done, {failed} failed", cli.count);
        }
    }
    let Totals { kernels, launches, modelled, accesses: [inside, outside] } = checker.totals;
    println!("{launches} launches on {}, {modelled} with every byte predicted", checker.device().info().name);
    println!("{inside} accesses in range, {outside} out of range");
    println!("{kernels} kernels passed, {failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0)))
}
