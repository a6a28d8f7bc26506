//! Writes workloads with the native driver's results, for tests that run where there is no such driver.

use crate::folder::Workload;
use anyhow::{Context, Error, Result};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use webcl_reference::{Driver, Job, Loaded};

/// Fills `folder` with raw inputs and outputs, and a `workloads.json` that lists them.
pub fn export(
    workloads: impl Iterator<Item = Result<Workload>>,
    native: &Driver,
    folder: &Path,
) -> Result<()> {
    let mut entries = Vec::new();
    for workload in workloads {
        let Workload { name, job, checks, .. } = workload?;
        let results = native.load(&job)?.results(&job)?;
        let mut entry = describe(&name, &job, results, folder)?;
        entry["tolerance"] = json!(checks.tolerance);
        entries.push(entry);
    }
    save(folder, "workloads.json", Value::from(entries).to_string().as_bytes())
}

/// Describes a job as JSON, which names the files in `folder` that now hold its inputs and any `results`.
pub fn describe(name: &str, job: &Job, results: Vec<Vec<u8>>, folder: &Path) -> Result<Value> {
    let mut results = results.into_iter();
    let mut memories = Vec::new();
    for (index, memory) in job.memories.iter().enumerate() {
        let write = |suffix: &str, bytes: &[u8]| {
            let file = format!("{name}.{index}.{suffix}");
            save(folder, &file, bytes).map(|()| file)
        };
        let input = (!memory.is_zero()).then(|| write("in", &memory.bytes));
        let expected = memory.output.then(|| results.next()).flatten().map(|bytes| write("out", &bytes));
        memories.push(json!({
            "size": memory.bytes.len(),
            "type": memory.element,
            "input": input.transpose()?,
            "expected": expected.transpose()?,
            "image": memory.image,
        }));
    }
    Ok(json!({
        "name": name,
        "source": job.source,
        "options": job.options,
        "includes": includes(job)?,
        "memories": memories,
        "launches": job.launches,
    }))
}

/// Writes a file, making the folder if need be.
pub fn save(folder: &Path, file: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(file);
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(&path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Gives the text of each file that the source includes, by the path that finds it through the options.
fn includes(job: &Job) -> Result<BTreeMap<String, String>> {
    let mut options = webcl_front::Options::default();
    options.parse(&job.options).map_err(Error::msg)?;
    let found = RefCell::new(BTreeMap::new());
    webcl_front::compile("source.cl", job.source.as_bytes(), &options, &|path| {
        let bytes = std::fs::read(path).ok()?;
        found.borrow_mut().insert(path.to_owned(), String::from_utf8_lossy(&bytes).into_owned());
        Some(bytes)
    });
    Ok(found.into_inner())
}
