//! The Markdown table of results, printed a row at a time.

use crate::results::{Cell, Means, OPENCL, Row, geometric_mean, median, worst};

enum Field {
    Time(&'static str),
    /// The field is one column's time over another's.
    Ratio(&'static str, &'static str),
}

pub struct Table {
    fields: Vec<(String, Field)>,
}

impl Table {
    /// Each of the `columns` is compared with native OpenCL, and each of `pairs` within itself.
    pub fn new(columns: &[&'static str], pairs: &[(&'static str, &'static str)], timed: bool) -> Table {
        let mut fields = Vec::new();
        if timed {
            fields.push(("OpenCL, ms".into(), Field::Time(OPENCL)));
            for &column in columns {
                fields.push((format!("{column}, ms"), Field::Time(column)));
                fields.push(("   ratio".into(), Field::Ratio(column, OPENCL)));
            }
            fields.extend(pairs.iter().map(|&(a, b)| (format!("{a} / {b}"), Field::Ratio(a, b))));
        } else {
            fields.extend(columns.iter().map(|&column| (format!("{column:>6}"), Field::Time(column))));
        }
        Table { fields }
    }

    pub fn head(&self) {
        println!();
        self.print("Workload", |title, _| Some(title.into()));
        self.print("---", |_, _| Some("---:".into()));
    }

    pub fn row(&self, row: &Row) {
        self.print(&row.name, |_, field| match *field {
            Field::Time(column) => Some(match row.columns.get(column)? {
                Cell { error: Some(_), .. } => "FAILED".into(),
                Cell { ms: Some(ms), .. } => format!("{ms:.3}"),
                _ => "agrees".into(),
            }),
            Field::Ratio(column, to) => Some(format!("{:.2}", row.ratio(column, to)?)),
        });
    }

    /// A column in which a workload failed or is missing has no mean.
    pub fn means(&self, rows: &[Row]) {
        let counting = |least| rows.iter().filter(|row| row.counts >= least).collect::<Vec<_>>();
        let twinned = counting(Means::Twinned);
        let all = counting(Means::Overall);
        if twinned.len() < all.len() {
            self.summary("Geometric mean", &twinned, geometric_mean);
        }
        self.summary("Geometric mean", &all, geometric_mean);
        self.summary("Median", &all, median);
        self.summary("Worst", &all, worst);
    }

    /// Prints how many times as long each column takes in `double` as in `float`.
    pub fn cost(&self, float: &Row, double: &Row) {
        self.print("**double / float**", |_, field| match *field {
            Field::Time(column) => Some(format!("**{:.2}**", double.ms(column)? / float.ms(column)?)),
            Field::Ratio(..) => None,
        });
    }

    fn summary(&self, title: &str, rows: &[&Row], of: fn(&[f64]) -> f64) {
        if rows.is_empty() {
            return;
        }
        self.print(&format!("**{title} of {}**", rows.len()), |_, field| {
            let Field::Ratio(column, to) = field else { return None };
            let ratios = rows.iter().map(|row| row.ratio(column, to)).collect::<Option<Vec<_>>>()?;
            Some(format!("**{:.2}**", of(&ratios)))
        });
    }

    fn print(&self, name: &str, text: impl Fn(&str, &Field) -> Option<String>) {
        let mut line = format!("| {name:24} |");
        for (title, field) in &self.fields {
            line += &format!(" {:>1$} |", text(title, field).unwrap_or_default(), title.len());
        }
        println!("{line}");
    }
}
