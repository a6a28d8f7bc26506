//! Lists of tests to leave out, each with its reason.
//!
//! ```text
//! # A reason, on one or more lines. It holds for the entries that follow.
//! build/whole-file.cl
//! execute/other-file.cl: the name of one test
//! ```

use crate::console::{Failure, Outcome};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Exceptions(Vec<Exception>);

#[derive(Clone)]
struct Exception {
    /// These are the last parts of the file's path.
    file: PathBuf,
    test: Option<String>,
    reason: String,
}

impl Exceptions {
    pub fn read(path: &Path) -> Outcome<Exceptions> {
        let text = std::fs::read_to_string(path).map_err(|error| Failure::unreadable(path, error))?;
        let mut list = vec![];
        let mut reason = String::new();
        let mut in_reason = false;
        for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
            if let Some(comment) = line.strip_prefix('#') {
                reason = if in_reason { reason + comment } else { comment.trim().into() };
            } else if line.is_empty() {
                reason.clear();
            } else if reason.is_empty() {
                return Err(Failure::unreadable(path, format!("`{line}` has no # reason above it")));
            } else {
                let (file, test) =
                    line.split_once(": ").map_or((line, None), |(file, test)| (file, Some(test.into())));
                list.push(Exception { file: file.into(), test, reason: reason.clone() });
            }
            in_reason = line.starts_with('#');
        }
        Ok(Exceptions(list))
    }

    /// Says why a whole file, or one test in it, is left out.
    pub fn reason(&self, file: &str, test: Option<&str>) -> Option<String> {
        let listed =
            |entry: &&Exception| Path::new(file).ends_with(&entry.file) && entry.test.as_deref() == test;
        self.0.iter().find(listed).map(|entry| entry.reason.clone())
    }
}
