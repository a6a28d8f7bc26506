//! What a run measured, as `--json` saves it, and the figures that follow from it.

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;
use webcl_bench::Size;

/// The native driver's column has this name.
pub const OPENCL: &str = "opencl";
pub const TWIN: &str = "twin";

#[derive(Serialize)]
pub struct Results {
    pub version: u32,
    pub size: Size,
    /// This says what each column ran on.
    pub devices: IndexMap<&'static str, String>,
    pub workloads: Vec<Row>,
    /// Each workload of `--double` has a row in float, and then one in double.
    pub doubles: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub counts: Means,
    pub columns: IndexMap<&'static str, Cell>,
}

/// Which means a row counts towards.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Means {
    None,
    Overall,
    /// The row also counts towards the mean of the workloads whose twins do the same work.
    Twinned,
}

/// How one implementation did. With neither field it agreed, and was not timed.
#[derive(Default, Serialize)]
pub struct Cell {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Cell {
    /// Keeps the first error.
    pub fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error.get_or_insert(format!("{error:#}"))).ok()
    }
}

impl Row {
    /// The time of a wrong result does not count.
    pub fn ms(&self, column: &str) -> Option<f64> {
        self.columns.get(column).filter(|cell| cell.error.is_none())?.ms
    }

    pub fn ratio(&self, column: &str, to: &str) -> Option<f64> {
        Some(self.ms(column)? / self.ms(to)?)
    }
}

impl Results {
    pub fn failures(&self) -> impl Iterator<Item = String> {
        self.workloads.iter().chain(&self.doubles).flat_map(|Row { name, columns, .. }| {
            columns.iter().filter_map(move |(column, Cell { ms, error })| {
                let time = ms.map(|ms| format!("; it took {ms:.3} ms")).unwrap_or_default();
                Some(format!("{name} ({column}): {}{time}", error.as_ref()?))
            })
        })
    }
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn median(ratios: &[f64]) -> f64 {
    let mut sorted = ratios.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

pub fn worst(ratios: &[f64]) -> f64 {
    ratios.iter().copied().fold(0.0, f64::max)
}
