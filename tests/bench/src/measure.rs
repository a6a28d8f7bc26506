//! Runs one workload in every way that was asked for, compares the results and times them.

use crate::results::{Cell, Means, OPENCL, Row, TWIN};
use anyhow::Result;
use indexmap::IndexMap;
use std::path::Path;
use webcl_bench::{Bindings, Node, Ours, Plain, Timing, Tolerance, Workload, catching_panics, save};
use webcl_reference::{Driver, Job, Loaded};

pub struct Bench<'a> {
    pub native: &'a Driver,
    /// Trials stand in for the shaders of the first.
    pub ours: &'a [Ours],
    pub nodes: &'a [(&'static str, Node)],
    /// This is absent if there is no wgpu device.
    pub plain: Option<Plain<'a>>,
    pub twins: bool,
    /// Each trial is the stem and text of a WGSL file given with `--try`.
    pub trials: Vec<(String, String)>,
    /// This is absent if nothing is timed.
    pub timing: Option<Timing>,
    pub emit: Option<&'a Path>,
}

/// One implementation of the workload, after its first run.
struct Implementation<'a> {
    column: &'static str,
    trial: Option<&'a str>,
    tolerance: Tolerance,
    cell: Cell,
    loaded: Option<Box<dyn Loaded + 'a>>,
    /// These are the results of the first run, since a kernel may work in place.
    results: Vec<Vec<u8>>,
}

impl<'a> Implementation<'a> {
    fn start<L: Loaded + 'a>(
        column: &'static str,
        tolerance: Tolerance,
        job: &Job,
        load: impl FnOnce() -> Result<L>,
    ) -> Implementation<'a> {
        let mut cell = Cell::default();
        let started = cell.note(catching_panics(|| {
            let mut loaded: Box<dyn Loaded> = Box::new(load()?);
            Ok((loaded.results(job)?, loaded))
        }));
        let (results, loaded) = started.unzip();
        Implementation { column, trial: None, tolerance, cell, loaded, results: results.unwrap_or_default() }
    }
}

impl Bench<'_> {
    /// Gives the workload's row, then one for each of its trials.
    pub fn measure(&self, workload: &Workload) -> Result<Vec<Row>> {
        let mut implementations = self.start(workload);
        compare(&workload.job, &mut implementations);
        if let Some(timing) = self.timing {
            let (cells, mut jobs): (Vec<_>, Vec<&mut dyn Loaded>) = implementations
                .iter_mut()
                .filter_map(|Implementation { cell, loaded, .. }| Some((cell, &mut **loaded.as_mut()? as _)))
                .unzip();
            for (cell, ms) in cells.into_iter().zip(timing.time(&mut jobs)) {
                cell.ms = cell.note(ms);
            }
        }
        self.ours.iter().try_for_each(|ours| self.emit(&workload.name, ours))?;

        let Workload { name, twin, checks, .. } = workload;
        let counts = match (checks.outside_mean, twin, checks.twin_tolerance) {
            (true, ..) => Means::None,
            (_, Some(_), None) => Means::Twinned,
            _ => Means::Overall,
        };
        let native_ms = implementations[0].cell.ms;
        let mut rows = vec![Row { name: name.clone(), counts, columns: IndexMap::new() }];
        for Implementation { column, trial, cell, .. } in implementations {
            match trial {
                Some(stem) => {
                    let columns = [(OPENCL, Cell { ms: native_ms, error: None }), (column, cell)].into();
                    rows.push(Row { name: stem.into(), counts: Means::None, columns });
                }
                None => {
                    rows[0].columns.insert(column, cell);
                }
            }
        }
        Ok(rows)
    }

    /// The native driver comes first. If it fails there is nothing to compare with, and so no other.
    fn start<'a>(&'a self, workload: &'a Workload) -> Vec<Implementation<'a>> {
        let Workload { name, job, twin, checks } = workload;
        let usual = checks.tolerance;
        let for_twins = checks.twin_tolerance.unwrap_or(checks.tolerance);
        let mut implementations = vec![Implementation::start(OPENCL, usual, job, || self.native.load(job))];
        if implementations[0].loaded.is_none() {
            return implementations;
        }
        for ours in self.ours {
            implementations.push(Implementation::start(ours.name(), usual, job, || ours.load(job)));
        }
        for (column, node) in self.nodes {
            implementations.push(Implementation::start(column, usual, job, || node.load(job)));
        }
        let Some(plain) = &self.plain else { return implementations };
        if let Some(wgsl) = twin.as_ref().filter(|_| self.twins) {
            implementations.push(Implementation::start(TWIN, for_twins, job, || {
                plain.load(job, wgsl, Bindings::Twin, false)
            }));
        }
        let generated = self.ours[0].shaders();
        for (stem, wgsl) in self.trials.iter().filter(|(stem, _)| stem.starts_with(&format!("{name}."))) {
            let (bindings, column, tolerance) = match generated.first() {
                Some(shader) if !wgsl.contains("fn main(") => {
                    (Bindings::Like(shader), self.ours[0].name(), usual)
                }
                _ => (Bindings::Twin, TWIN, for_twins),
            };
            let load = || plain.load(job, wgsl, bindings, stem.ends_with("unchecked"));
            implementations.push(Implementation {
                trial: Some(stem),
                ..Implementation::start(column, tolerance, job, load)
            });
        }
        implementations
    }

    fn emit(&self, name: &str, ours: &Ours) -> Result<()> {
        let Some(folder) = self.emit else { return Ok(()) };
        ours.shaders().iter().enumerate().try_for_each(|(index, shader)| {
            let number = if index == 0 { String::new() } else { format!("-{}", index + 1) };
            save(folder, &format!("{name}.{}{number}.wgsl", ours.name()), shader.wgsl.as_bytes())
        })
    }
}

/// Checks all the others against the first, each on a thread of its own.
fn compare(job: &Job, implementations: &mut [Implementation]) {
    let reference = &std::mem::take(&mut implementations[0].results);
    std::thread::scope(|scope| {
        for Implementation { tolerance, cell, results, .. } in &mut implementations[1..] {
            let results = std::mem::take(results);
            scope.spawn(move || cell.note(tolerance.check(job, &results, reference)));
        }
    });
}
