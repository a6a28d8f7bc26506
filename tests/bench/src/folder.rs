//! A folder of workloads: the embedded one, or any other on disk.

use crate::compare::Tolerance;
use crate::spec::Spec;
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use webcl_reference::Job;

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/workloads");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Size {
    /// For a GPU.
    Large,
    /// For a CPU.
    Small,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    AsWritten,
    /// The entry's `double` options apply, and each float that it passes becomes a double.
    Double,
}

/// An entry of `workloads.json`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    source: Option<String>,
    #[serde(default)]
    options: String,
    /// With these further options, the program computes in double.
    double: Option<String>,
    small: Spec,
    large: Option<Spec>,
}

/// An entry of `checks.json`: how one workload is judged, where that is not as usual.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Checks {
    pub why: String,
    pub tolerance: Tolerance,
    pub twin_tolerance: Option<Tolerance>,
    pub outside_mean: bool,
}

pub struct Workload {
    pub name: String,
    pub job: Job,
    /// A twin is the same computation written directly in WGSL.
    pub twin: Option<String>,
    pub checks: Checks,
}

pub struct Folder {
    /// The embedded folder has no root.
    root: Option<PathBuf>,
    entries: IndexMap<String, Entry>,
    checks: IndexMap<String, Checks>,
}

impl Folder {
    pub fn open(root: Option<&Path>) -> Result<Folder> {
        let mut folder =
            Folder { root: root.map(Path::to_owned), entries: IndexMap::new(), checks: IndexMap::new() };
        folder.entries = folder.json("workloads.json")?;
        if folder.has("checks.json") {
            folder.checks = folder.json("checks.json")?;
        }
        Ok(folder)
    }

    /// Lists the workloads whose names contain one of `filters`; with no filter, all. Those that also run in
    /// double are left out unless `doubles` asks for them.
    pub fn names(&self, filters: &[String], doubles: bool) -> Result<Vec<&str>> {
        let all = || self.entries.keys().map(String::as_str).filter(|name| doubles || !self.has_double(name));
        for filter in filters {
            let known = all().any(|name| name.contains(filter));
            ensure!(
                known,
                "no workload matches `{filter}`; there are {}",
                all().collect::<Vec<_>>().join(", ")
            );
        }
        Ok(all()
            .filter(|name| filters.is_empty() || filters.iter().any(|filter| name.contains(filter)))
            .collect())
    }

    pub fn has_double(&self, name: &str) -> bool {
        self.entries.get(name).is_some_and(|entry| entry.double.is_some())
    }

    /// Reads a workload's source and makes its inputs.
    pub fn workload(&self, name: &str, size: Size, precision: Precision) -> Result<Workload> {
        let entry = self.entries.get(name).with_context(|| format!("no workload is called `{name}`"))?;
        let path = entry.source.clone().unwrap_or_else(|| format!("kernels/{name}.cl"));
        let file = self.locate(&path);
        let mut options = entry.options.clone();
        let double = entry.double.as_ref().filter(|_| precision == Precision::Double);
        options.extend(double.map(|more| format!(" {more}")));
        if let (Some(_), Some(beside)) = (&self.root, file.parent()) {
            options += &format!(" -I {}", beside.display());
        }
        let spec = entry.large.as_ref().filter(|_| size == Size::Large).unwrap_or(&entry.small);
        let (memories, launches) = spec
            .expand(name, double.is_some(), &|path| self.read(path))
            .with_context(|| format!("in {name}"))?;
        let job =
            Job { file: file.display().to_string(), source: self.text(&path)?, options, memories, launches };
        ensure!(job.outputs().next().is_some(), "{name} has no output to compare");
        let twin = format!("kernels/{name}.wgsl");
        let twin = (self.has(&twin) && double.is_none()).then(|| self.text(&twin)).transpose()?;
        Ok(Workload {
            name: format!("{name}{}", if double.is_some() { "_double" } else { "" }),
            job,
            twin,
            checks: self.checks.get(name).cloned().unwrap_or_default(),
        })
    }

    fn locate(&self, path: &str) -> PathBuf {
        self.root.clone().unwrap_or_default().join(path)
    }

    fn has(&self, path: &str) -> bool {
        if self.root.is_some() { self.locate(path).is_file() } else { EMBEDDED.contains(path) }
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        let file = self.locate(path);
        let failed = || format!("cannot read {}", file.display());
        match self.root {
            Some(_) => std::fs::read(&file).with_context(failed),
            None => Ok(EMBEDDED.get_file(path).with_context(failed)?.contents().to_vec()),
        }
    }

    fn text(&self, path: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.read(path)?).trim_start_matches('\u{feff}').to_owned())
    }

    fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_str(&self.text(path)?).with_context(|| format!("in {}", self.locate(path).display()))
    }
}
