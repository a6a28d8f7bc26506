//! The Markdown table of results, printed a row at a time.

use anyhow::Result;

/// How one implementation did: milliseconds, if it was timed.
pub type Outcome = Result<Option<f64>>;

pub struct Table {
    columns: Vec<&'static str>,
    timed: bool,
    /// For each column, the ratios that count towards its mean, or nothing once one has failed.
    ratios: Vec<Option<Vec<f64>>>,
    left_out: Vec<String>,
    failures: Vec<String>,
}

impl Table {
    /// Prints the head. Each of the `columns` is compared with native OpenCL.
    pub fn new(columns: Vec<&'static str>, timed: bool) -> Table {
        let ratios = vec![Some(Vec::new()); columns.len()];
        let table = Table { columns, timed, ratios, left_out: Vec::new(), failures: Vec::new() };
        let titles = table
            .columns
            .iter()
            .map(|column| [format!("{column}{}", if timed { ", ms" } else { "" }), "ratio".into()]);
        table.print("Workload", "OpenCL, ms", titles);
        table.print("---", "---:", table.columns.iter().map(|_| ["---:".into(), "---:".into()]));
        table
    }

    /// A workload's results, by column. `why_left_out` keeps it out of the means.
    pub fn row(
        &mut self,
        name: &str,
        native: Option<f64>,
        outcomes: &[Option<Outcome>],
        why_left_out: Option<&str>,
    ) {
        let mut cells = Vec::new();
        for (index, outcome) in outcomes.iter().enumerate() {
            cells.push(self.cells(&format!("{name} ({})", self.columns[index]), native, outcome.as_ref()));
            match (outcome, native, &mut self.ratios[index]) {
                _ if why_left_out.is_some() => {}
                (Some(Ok(Some(ms))), Some(native), Some(ratios)) => ratios.push(ms / native),
                (Some(Err(_)), _, ratios) => *ratios = None,
                _ => {}
            }
        }
        self.left_out.extend(why_left_out.map(|why| format!("{name} is left out of the means. {why}")));
        self.print(name, &native.map(|ms| format!("{ms:.3}")).unwrap_or_default(), cells.into_iter());
    }

    /// A trial, shown under the column of the shader that it replaces. It counts towards no mean.
    pub fn trial(&mut self, name: &str, native: Option<f64>, column: usize, outcome: &Outcome) {
        let cells: Vec<_> = (0..self.columns.len())
            .map(|index| self.cells(name, native, (index == column).then_some(outcome)))
            .collect();
        self.print(name, "", cells.into_iter());
    }

    /// Prints the means and the failures, and says whether there were none.
    pub fn finish(self) -> bool {
        if self.timed {
            let means = self.ratios.iter().map(|ratios| {
                let ratios = ratios.as_ref().filter(|ratios| !ratios.is_empty());
                let mean = ratios.map(|ratios| {
                    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
                });
                [String::new(), mean.map(|mean| format!("**{mean:.2}**")).unwrap_or_default()]
            });
            self.print("**Geometric mean**", "", means);
            self.left_out.iter().for_each(|note| println!("\n{note}"));
        }
        self.failures.iter().for_each(|failure| eprintln!("\nerror: {failure}"));
        self.failures.is_empty()
    }

    fn cells(&mut self, name: &str, native: Option<f64>, outcome: Option<&Outcome>) -> [String; 2] {
        match (outcome, native) {
            (None, _) => Default::default(),
            (Some(Ok(Some(ms))), Some(native)) => [format!("{ms:.3}"), format!("{:.2}", ms / native)],
            (Some(Ok(_)), _) => ["agrees".into(), String::new()],
            (Some(Err(error)), _) => {
                self.failures.push(format!("{name}: {error:#}"));
                ["FAILED".into(), String::new()]
            }
        }
    }

    fn print(&self, name: &str, native: &str, cells: impl Iterator<Item = [String; 2]>) {
        let mut line = format!("| {name:24} |");
        if self.timed {
            line += &format!(" {native:>10} |");
        }
        for ([first, ratio], column) in cells.zip(&self.columns) {
            line += &format!(" {first:>width$} |", width = column.len() + 4);
            if self.timed {
                line += &format!(" {ratio:>8} |");
            }
        }
        println!("{line}");
    }
}
