//! A checked program, from which devices compile kernels.

use crate::error::fail;
use crate::{Kernel, Result};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use webcl_front::{Includes, Options, Report, Sources};
use webcl_ir::{Diagnostic, Module};
use webcl_passes::{Safety, Variant};
use webcl_wgsl::{Shader, Target};

/// Clones are handles to one program.
#[derive(Clone)]
pub struct Program(Rc<Built>);

struct Built {
    id: u64,
    module: Module,
    sources: Sources,
    strict: bool,
    no_warnings: bool,
    reports: RefCell<Vec<Report>>,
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
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let compiled = webcl_front::compile(name, source, options, includes);
        let reports = compiled.diagnostics.iter().map(|found| compiled.sources.report(found)).collect();
        let Some(module) = compiled.module else { return Err(BuildFailure { reports }) };
        Ok(Program(Rc::new(Built {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            module,
            sources: compiled.sources,
            strict: options.strict,
            no_warnings: options.no_warnings,
            reports: RefCell::new(reports),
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

    /// Compiles a kernel to WGSL, and adds any new warnings to [`Program::reports`].
    pub(crate) fn generate(
        &self,
        kernel: &webcl_ir::Kernel,
        variant: &Variant,
        target: &Target,
        safety: Safety,
    ) -> Result<Shader, Box<Report>> {
        let Built { module, sources, .. } = &*self.0;
        let shader = webcl_wgsl::generate(module, kernel, variant, target, safety)
            .map_err(|error| sources.report(&error))?;
        self.add_reports(&shader.warnings);
        Ok(shader)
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
