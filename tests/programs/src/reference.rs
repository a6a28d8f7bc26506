//! What the native driver makes of programs. Its compiler is slow, so they are built together and cached.

use crate::generator::ALONE;
use anyhow::{Context, Result};
use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use webcl_bench::save;
use webcl_reference::{Arg, Driver, Job, Loaded};

/// The bytes of each output of a job.
pub type Results = Vec<Vec<u8>>;

pub struct Reference {
    /// Opened only for a program that is not in the cache.
    driver: OnceCell<Driver>,
    cache: Option<PathBuf>,
}

impl Reference {
    /// `cache` is a folder that keeps results between runs.
    pub fn new(cache: Option<PathBuf>) -> Reference {
        Reference { driver: OnceCell::new(), cache }
    }

    pub fn results(&self, jobs: &[Job]) -> Result<Vec<Results>> {
        let mut results: Vec<_> = jobs.iter().map(|job| self.cached(job)).collect();
        let missing: Vec<_> = jobs.iter().zip(&mut results).filter(|(_, known)| known.is_none()).collect();
        if let Some(mut batch) = missing.iter().map(|&(job, _)| job.clone()).reduce(join) {
            batch.options += &format!(" {ALONE} -cl-opt-disable");
            let mut outputs =
                self.driver()?.load(&batch)?.results(&batch).context("in the native driver")?.into_iter();
            for (job, slot) in missing {
                let own = slot.insert(outputs.by_ref().take(job.outputs().count()).collect());
                if let Some(folder) = &self.cache {
                    save(folder, &cache_name(job), &serde_json::to_vec(own)?)?;
                }
            }
        }
        Ok(results.into_iter().flatten().collect())
    }

    fn driver(&self) -> Result<&Driver> {
        match self.driver.get() {
            Some(driver) => Ok(driver),
            None => Driver::open().map(|driver| self.driver.get_or_init(|| driver)),
        }
    }

    fn cached(&self, job: &Job) -> Option<Results> {
        serde_json::from_slice(&std::fs::read(self.cache.as_ref()?.join(cache_name(job))).ok()?).ok()
    }
}

fn cache_name(job: &Job) -> String {
    let mut hasher = DefaultHasher::new();
    format!("{job:?}").hash(&mut hasher);
    format!("{:016x}.json", hasher.finish())
}

/// One job that does the work of two, whose sources share no name.
fn join(mut first: Job, mut second: Job) -> Job {
    for arg in second.launches.iter_mut().flat_map(|launch| &mut launch.args) {
        if let Arg::Memory { memory } = arg {
            *memory += first.memories.len();
        }
    }
    first.source += &second.source;
    first.memories.extend(second.memories);
    first.launches.extend(second.launches);
    first
}
