//! `webcl check`.

use crate::console::{self, Failure, Outcome};
use crate::source::{BuildArgs, Source};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Check {
    /// OpenCL C files, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the diagnostics as JSON on standard output
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    build: BuildArgs,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let options = self.build.options()?;
        let sources = self.files.iter().map(|path| Source::read(path)).collect::<Outcome<Vec<_>>>()?;
        let mut files = vec![];
        let mut all_valid = true;
        for source in sources {
            let built = source.build(&options);
            let valid = built.is_ok();
            let diagnostics = built.map_or_else(|failure| failure.reports, |program| program.reports());
            if self.json {
                files.push(json!({ "file": source.name, "valid": valid, "diagnostics": diagnostics }));
            } else {
                console::diagnostics(&diagnostics);
            }
            all_valid &= valid;
        }
        if self.json {
            console::json(&json!({ "files": files }))?;
        }
        if all_valid { Ok(()) } else { Err(Failure::Reported) }
    }
}
