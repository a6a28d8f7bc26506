//! A checked program, from which devices compile kernels.

use crate::error::fail;
use crate::habits::Habits;
use crate::launch::ticket;
use crate::{Kernel, Result};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use webcl_front::{Includes, Options, Report, Sources};
use webcl_ir::{Diagnostic, Module};

/// Clones are handles to one program.
#[derive(Clone)]
pub struct Program(Rc<Built>);

struct Built {
    id: u64,
    module: Module,
    sources: Sources,
    strict: bool,
    no_warnings: bool,
    is_internal: bool,
    reports: RefCell<Vec<Report>>,
    /// By device and kernel.
    habits: RefCell<AllHabits>,
}

/// Why a program is invalid. At least one report is an error.
#[derive(Clone, Debug)]
pub struct BuildFailure {
    pub reports: Vec<Report>,
}

impl fmt::Display for BuildFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rendered: Vec<_> = self.reports.iter().map(|report| report.rendered.trim_end()).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for BuildFailure {}

impl Program {
    /// Checks `source`, which diagnostics call `name`.
    pub fn build(
        name: &str,
        source: &[u8],
        options: &Options,
        includes: Includes,
    ) -> Result<Program, BuildFailure> {
        let compiled = webcl_front::compile(name, source, options, includes);
        let reports = compiled.diagnostics.iter().map(|found| compiled.sources.report(found)).collect();
        let Some(module) = compiled.module else { return Err(BuildFailure { reports }) };
        Ok(Program(Rc::new(Built {
            id: ticket(),
            module,
            sources: compiled.sources,
            strict: options.strict,
            no_warnings: options.no_warnings,
            is_internal: false,
            reports: RefCell::new(reports),
            habits: RefCell::default(),
        })))
    }

    /// The build's warnings, then those found since in compiling kernels for launches.
    pub fn reports(&self) -> Vec<Report> {
        self.0.reports.borrow().clone()
    }

    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// Every kernel, in source order, with no arguments set.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        (0..self.module().kernels.len()).map(|index| Kernel::new(self.clone(), index))
    }

    /// The kernel called `name`, with no arguments set.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        if let Some(kernel) = self.kernels().find(|kernel| kernel.name() == name) {
            return Ok(kernel);
        }
        let names: Vec<_> = self.module().kernels.iter().map(|kernel| &*kernel.name).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        fail!(InvalidKernelName, "there is no kernel called `{name}`; the program has {names}")
    }

    /// Never given to another program, so it can outlive this one in a cache.
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.0.strict
    }

    /// A program of the runtime's own.
    pub(crate) fn internal(source: &str) -> Program {
        let mut program =
            Program::build("", source.as_bytes(), &Options::default(), &|_| None).expect("it is valid");
        Rc::get_mut(&mut program.0).expect("it is new").is_internal = true;
        program
    }

    pub(crate) fn is_internal(&self) -> bool {
        self.0.is_internal
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub(crate) fn habits(&self, device: u64, kernel: usize) -> Rc<RefCell<Habits>> {
        self.0.habits.borrow_mut().entry((device, kernel)).or_default().clone()
    }

    /// Keeps those of the warnings and notes that are new.
    pub(crate) fn add_reports(&self, warnings: &[Diagnostic]) {
        let Built { sources, no_warnings, reports, .. } = &*self.0;
        let mut reports = reports.borrow_mut();
        for warning in warnings.iter().filter(|_| !no_warnings) {
            let report = sources.report(warning);
            if !reports.contains(&report) {
                reports.push(report);
            }
        }
    }
}

/// By device and kernel.
type AllHabits = FxHashMap<(u64, usize), Rc<RefCell<Habits>>>;
