//! Checks generated float expressions for a range of seeds. `README.md` describes its use.

use anyhow::Result;
use clap::Parser;
use std::process::ExitCode;
use webcl_bench::{Node, Ours};
use webcl_programs::SETTINGS;
use webcl_programs::floats::{Check, EXPRESSIONS_PER_KERNEL, Kernel, faults};

/// Compares the results of generated float expressions with IEEE's, bit for bit.
///
/// Exits with 1 if any is wrong, and with 2 if they could not be compared.
#[derive(Parser)]
struct Cli {
    /// The first seed
    first: u64,
    /// How many seeds to run, each of which makes twenty expressions
    #[arg(default_value_t = 1)]
    count: u64,
    /// Compare each kernel with its specialised variant instead
    #[arg(long)]
    specialised: bool,
    /// Only through the npm package on Dawn, which must be built
    #[arg(long, conflicts_with = "specialised")]
    dawn: bool,
}

fn main() -> ExitCode {
    webcl_bench::exit_code(run(&Cli::parse()))
}

fn run(cli: &Cli) -> Result<bool> {
    if cli.dawn {
        let node = Node::new("gpu");
        return report(cli, "dawn", |seed| {
            let kernel = Kernel::generate(seed, Check::AsWritten);
            Ok(kernel.faults(&kernel.run(node.load(&kernel.job)?)?, None))
        });
    }
    let mut all_right = true;
    for &setting in SETTINGS {
        let ours = Ours::open(setting)?;
        let eager = cli.specialised.then(|| Ours::open_eager(setting)).transpose()?;
        all_right &= report(cli, ours.name(), |seed| faults(seed, &ours, eager.as_ref()))?;
    }
    Ok(all_right)
}

/// Prints the faults of each seed on one device, and tells whether there were none.
fn report(cli: &Cli, device: &str, faults: impl Fn(u64) -> Result<Vec<String>>) -> Result<bool> {
    let mut wrong = 0;
    for seed in cli.first..cli.first.saturating_add(cli.count) {
        for fault in faults(seed)? {
            println!("seed {seed} ({device}): {fault}");
            wrong += 1;
        }
    }
    println!("{device}: {wrong} of {} expressions are wrong", cli.count * EXPRESSIONS_PER_KERNEL as u64);
    Ok(wrong == 0)
}
