//! Compares webcl-wgpu with a native OpenCL driver on generated programs.

pub mod floats;
mod generator;
mod reference;

use anyhow::Result;
pub use generator::generate;
use reference::{Reference, Results};
use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;
use webcl_bench::{Node, Ours, Setting, Tolerance, catching_panics};
use webcl_reference::{Job, Loaded};

pub const SETTINGS: &[Setting] = &[Setting::Default, Setting::Portable, Setting::Cpu];
/// How many programs the native driver builds at once.
const BATCH: usize = 20;

/// A program on which webcl-wgpu fails, or differs from the native driver.
#[derive(Debug)]
pub struct Disagreement {
    pub seed: u64,
    pub setting: Setting,
    pub source: String,
    pub message: String,
}

pub struct Comparison {
    reference: Reference,
    devices: Vec<Ours>,
    /// The npm package on Dawn, whose disagreements count as those of the portable setting.
    pub dawn: Option<Node>,
    suspends: bool,
}

impl Comparison {
    /// `cache` is a folder that keeps the native driver's results between runs.
    pub fn open(cache: Option<PathBuf>, settings: &[Setting]) -> Result<Comparison> {
        let devices = settings.iter().copied().map(Ours::open).collect::<Result<_>>()?;
        Ok(Comparison { reference: Reference::new(cache), devices, dawn: None, suspends: false })
    }

    /// Makes the native devices suspend each work-group in each iteration of each loop.
    pub fn suspend_at_every_chance(&mut self) {
        self.suspends = true;
        self.devices.iter().for_each(|ours| ours.device.suspend_at_every_chance());
    }

    /// Runs each seed's program with each setting, and reports on it.
    pub fn run(
        &self,
        seeds: Range<u64>,
        mut report: impl FnMut(u64, Option<Disagreement>) -> Result<()>,
    ) -> Result<()> {
        for (batch, jobs) in batches(seeds) {
            for ((seed, job), expected) in batch.zip(&jobs).zip(self.reference.results(&jobs)?) {
                let native = self.devices.iter().map(|ours| (ours.setting, results(ours, job)));
                let dawn = self.dawn.iter().map(|node| {
                    (Setting::Portable, node.load(job).and_then(|mut loaded| loaded.results(job)))
                });
                let found = native.chain(dawn).find_map(|(setting, got)| {
                    let error = got.and_then(|got| compare(job, &got, &expected)).err()?;
                    Some(Disagreement {
                        seed,
                        setting,
                        source: job.source.clone(),
                        message: format!("{error:#}"),
                    })
                });
                report(seed, found)?;
            }
        }
        Ok(())
    }

    /// Returns the shaders that the last program became, each with the name of its setting.
    pub fn shaders(&self) -> impl Iterator<Item = (&str, String)> {
        self.devices
            .iter()
            .flat_map(|ours| ours.shaders().into_iter().map(|shader| (ours.name(), shader.wgsl)))
    }

    /// Prunes every statement and expression that the program can lose and still go wrong in the same way:
    /// with a wrong result, or with an error. Runs of nodes are tried at once, in lengths that halve.
    pub fn shrink(&self, mut found: Disagreement) -> Result<Disagreement> {
        let ours = Ours::open(found.setting)?;
        if self.suspends {
            ours.device.suspend_at_every_chance();
        }
        let mut pruned = HashSet::new();
        let mut program = generate(found.seed, &pruned);
        let fails_to_run = results(&ours, &program.job).is_err();
        let mut length = program.nodes.len();
        while length > 1 {
            length = length.div_ceil(2).min(program.nodes.len().div_ceil(4));
            let mut start = 0;
            while start < program.nodes.len() {
                let mut more = pruned.clone();
                more.extend(program.nodes.iter().skip(start).take(length));
                let smaller = generate(found.seed, &more);
                let job = &smaller.job;
                let error = match results(&ours, job) {
                    Err(error) => fails_to_run.then_some(error),
                    Ok(_) if fails_to_run => None,
                    Ok(got) => {
                        compare(job, &got, &self.reference.results(std::slice::from_ref(job))?[0]).err()
                    }
                };
                match error {
                    Some(error) => {
                        found.source = job.source.clone();
                        found.message = format!("{error:#}");
                        pruned = more;
                        program = smaller;
                    }
                    None => start += length,
                }
            }
        }
        Ok(found)
    }
}

/// Saves the native driver's results in `cache`, with which a comparison needs no such driver.
pub fn record(seeds: Range<u64>, cache: PathBuf) -> Result<()> {
    let reference = Reference::new(Some(cache));
    batches(seeds).try_for_each(|(_, jobs)| reference.results(&jobs).map(drop))
}

/// Runs of seeds, with their programs.
fn batches(seeds: Range<u64>) -> impl Iterator<Item = (Range<u64>, Vec<Job>)> {
    seeds.clone().step_by(BATCH).map(move |first| {
        let batch = first..first.saturating_add(BATCH as u64).min(seeds.end);
        (batch.clone(), batch.map(|seed| generate(seed, &HashSet::new()).job).collect())
    })
}

fn results(ours: &Ours, job: &Job) -> Result<Results> {
    catching_panics(|| ours.load(job)?.results(job))
}

fn compare(job: &Job, got: &Results, expected: &Results) -> Result<()> {
    Tolerance::default().check(job, got, expected)
}
