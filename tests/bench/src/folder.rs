//! A folder of workloads: the embedded one, or any other on disk.

use crate::compare::Tolerance;
use crate::spec::Spec;
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};
use webcl_opencl::Job;

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/workloads");

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Size {
    /// For a GPU.
    Large,
    /// For a software adapter.
    Small,
}

/// An entry of `workloads.json`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    source: Option<String>,
    #[serde(default)]
    options: String,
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
    /// The same computation written directly in WGSL.
    pub twin: Option<String>,
    pub checks: Checks,
}

pub struct Folder {
    /// Absent for the embedded folder.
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

    /// The workloads whose names contain one of `filters`; with no filter, all.
    pub fn names(&self, filters: &[String]) -> Result<Vec<&str>> {
        let all = || self.entries.keys().map(String::as_str);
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

    /// Reads a workload's source and makes its inputs.
    pub fn workload(&self, name: &str, size: Size) -> Result<Workload> {
        let entry = self.entries.get(name).with_context(|| format!("no workload is called `{name}`"))?;
        let path = entry.source.clone().unwrap_or_else(|| format!("kernels/{name}.cl"));
        let file = self.locate(&path);
        let mut options = entry.options.clone();
        if let (Some(_), Some(beside)) = (&self.root, file.parent()) {
            options += &format!(" -I {}", beside.display());
        }
        let spec = entry.large.as_ref().filter(|_| size == Size::Large).unwrap_or(&entry.small);
        let (memories, launches) =
            spec.expand(name, &|path| self.read(path)).with_context(|| format!("in {name}"))?;
        let job =
            Job { file: file.display().to_string(), source: self.text(&path)?, options, memories, launches };
        ensure!(job.outputs().next().is_some(), "{name} has no output to compare");
        let twin = format!("kernels/{name}.wgsl");
        let twin = self.has(&twin).then(|| self.text(&twin)).transpose()?;
        Ok(Workload {
            name: name.to_owned(),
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
