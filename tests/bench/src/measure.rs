//! Runs one workload in every way that was asked for, compares the results and times them.

use crate::results::{Cell, Counts, OPENCL, Row, TWIN};
use anyhow::Result;
use indexmap::IndexMap;
use std::path::Path;
use webcl_bench::{Method, Node, Ours, Plain, Tolerance, Wiring, Workload, catching_panics, save};
use webcl_opencl::{Driver, Job, Loaded};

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
    pub method: Option<Method>,
    pub emit: Option<&'a Path>,
}

/// One implementation of the workload, after its first run.
struct Entrant<'a> {
    column: &'static str,
    trial: Option<&'a str>,
    tolerance: Tolerance,
    cell: Cell,
    loaded: Option<Box<dyn Loaded + 'a>>,
    /// These are the results of the first run, since a kernel may work in place.
    results: Vec<Vec<u8>>,
}

impl<'a> Entrant<'a> {
    fn start<L: Loaded + 'a>(
        column: &'static str,
        tolerance: Tolerance,
        job: &Job,
        load: impl FnOnce() -> Result<L>,
    ) -> Entrant<'a> {
        let mut cell = Cell::default();
        let started = cell.note(catching_panics(|| {
            let mut loaded: Box<dyn Loaded> = Box::new(load()?);
            Ok((loaded.results(job)?, loaded))
        }));
        let (results, loaded) = started.unzip();
        Entrant { column, trial: None, tolerance, cell, loaded, results: results.unwrap_or_default() }
    }
}

impl Bench<'_> {
    /// Gives the workload's row, then one for each of its trials.
    pub fn measure(&self, workload: &Workload) -> Result<Vec<Row>> {
        let mut entrants = self.start(workload);
        compare(&workload.job, &mut entrants);
        if let Some(method) = self.method {
            let (cells, mut jobs): (Vec<_>, Vec<&mut dyn Loaded>) = entrants
                .iter_mut()
                .filter_map(|Entrant { cell, loaded, .. }| Some((cell, &mut **loaded.as_mut()? as _)))
                .unzip();
            for (cell, ms) in cells.into_iter().zip(method.time(&mut jobs)) {
                cell.ms = cell.note(ms);
            }
        }
        self.ours.iter().try_for_each(|ours| self.emit(&workload.name, ours))?;

        let Workload { name, twin, checks, .. } = workload;
        let counts = match (checks.outside_mean, twin, checks.twin_tolerance) {
            (true, ..) => Counts::None,
            (_, Some(_), None) => Counts::Twinned,
            _ => Counts::Overall,
        };
        let native_ms = entrants[0].cell.ms;
        let mut rows = vec![Row { name: name.clone(), counts, columns: IndexMap::new() }];
        for Entrant { column, trial, cell, .. } in entrants {
            match trial {
                Some(stem) => {
                    let columns = [(OPENCL, Cell { ms: native_ms, error: None }), (column, cell)].into();
                    rows.push(Row { name: stem.into(), counts: Counts::None, columns });
                }
                None => _ = rows[0].columns.insert(column, cell),
            }
        }
        Ok(rows)
    }

    /// The native driver comes first. If it fails there is nothing to compare with, and so no other.
    fn start<'a>(&'a self, workload: &'a Workload) -> Vec<Entrant<'a>> {
        let Workload { name, job, twin, checks } = workload;
        let usual = checks.tolerance;
        let for_twins = checks.twin_tolerance.unwrap_or(checks.tolerance);
        let mut entrants = vec![Entrant::start(OPENCL, usual, job, || self.native.load(job))];
        if entrants[0].loaded.is_none() {
            return entrants;
        }
        for ours in self.ours {
            entrants.push(Entrant::start(ours.name(), usual, job, || ours.load(job)));
        }
        for (column, node) in self.nodes {
            entrants.push(Entrant::start(column, usual, job, || node.load(job)));
        }
        let Some(plain) = &self.plain else { return entrants };
        if let Some(wgsl) = twin.as_ref().filter(|_| self.twins) {
            entrants
                .push(Entrant::start(TWIN, for_twins, job, || plain.load(job, wgsl, Wiring::Twin, false)));
        }
        let generated = self.ours[0].shaders();
        for (stem, wgsl) in self.trials.iter().filter(|(stem, _)| stem.starts_with(&format!("{name}."))) {
            let (wiring, column, tolerance) = match generated.first() {
                Some(shader) if !wgsl.contains("fn main(") => {
                    (Wiring::Like(shader), self.ours[0].name(), usual)
                }
                _ => (Wiring::Twin, TWIN, for_twins),
            };
            let load = || plain.load(job, wgsl, wiring, stem.ends_with("unchecked"));
            entrants.push(Entrant { trial: Some(stem), ..Entrant::start(column, tolerance, job, load) });
        }
        entrants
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
fn compare(job: &Job, entrants: &mut [Entrant]) {
    let reference = &std::mem::take(&mut entrants[0].results);
    std::thread::scope(|scope| {
        for Entrant { tolerance, cell, results, .. } in &mut entrants[1..] {
            let results = std::mem::take(results);
            scope.spawn(move || cell.note(tolerance.check(job, &results, reference)));
        }
    });
}
