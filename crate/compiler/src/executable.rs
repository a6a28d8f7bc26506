//! A program that has been checked and lowered, from which devices compile kernels.

use crate::selection::SelectionError;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use webcl_front::{Includes, Options, Report, Sources, Unit};
use webcl_ir::codec::{Codec, Message};
use webcl_ir::order::gather;
use webcl_ir::{Diagnostic, Module, Space, Storage};
use webcl_passes::{collectives, usage, variables};
use webcl_wgsl::MAX_LOCAL_ITEMS;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// Clones are handles to one executable.
#[derive(Clone)]
pub struct Executable(Rc<Built>);

struct Built {
    id: u64,
    module: Module,
    sources: Sources,
    strict: bool,
    no_warnings: bool,
    reports: RefCell<Vec<Report>>,
    /// This is absent if the program has no global variables.
    variables: Option<VariableStores>,
    /// This is found for each kernel when it is first asked for.
    uses_groups: Vec<Cell<Option<bool>>>,
}

/// The copy is another executable, with an id of its own.
impl Codec for Executable {
    fn put(&self, message: &mut Message) {
        let Built { module, sources, reports, strict, no_warnings, .. } = &*self.0;
        module.put(message);
        sources.put(message);
        reports.borrow().put(message);
        (*strict, *no_warnings).put(message);
    }

    unsafe fn take(message: &mut Message) -> Executable {
        unsafe {
            Executable::new(
                Codec::take(message),
                Codec::take(message),
                Codec::take(message),
                Codec::take(message),
            )
        }
    }
}

/// A runtime keeps here the memory of a program's global variables, under keys of its own, so that it lives as long
/// as the program.
pub type VariableStores = RefCell<Vec<((u64, usize), Box<dyn Any>)>>;

/// Why a program is invalid. At least one report is an error.
#[derive(Clone, Debug)]
pub struct BuildFailure {
    pub reports: Vec<Report>,
}
webcl_ir::codec!(struct BuildFailure { reports });

impl fmt::Display for BuildFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rendered: Vec<_> = self.reports.iter().map(|report| report.rendered.trim_end()).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

impl std::error::Error for BuildFailure {}

impl Executable {
    /// Checks `source`, which diagnostics call `name`.
    pub fn build(
        name: &str,
        source: &[u8],
        options: &Options,
        includes: Includes,
    ) -> Result<Executable, BuildFailure> {
        Executable::link(&[Unit { name, source, options, includes }], true)
    }

    /// Checks each unit, and joins them. Unless the program `is_complete`, it may use names that it does not define,
    /// and the result serves only for its reports and its kernels' signatures.
    pub fn link(units: &[Unit], is_complete: bool) -> Result<Executable, BuildFailure> {
        let compiled = webcl_front::link(units, is_complete);
        let reports = compiled.diagnostics.iter().map(|found| compiled.sources.report(found)).collect();
        let Some(module) = compiled.module else { return Err(BuildFailure { reports }) };
        let strict = units.iter().any(|unit| unit.options.strict);
        let no_warnings = units.iter().all(|unit| unit.options.no_warnings);
        Ok(Executable::new(module, compiled.sources, reports, (strict, no_warnings)))
    }

    fn new(
        module: Module,
        sources: Sources,
        reports: Vec<Report>,
        (strict, no_warnings): (bool, bool),
    ) -> Executable {
        Executable(Rc::new(Built {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            variables: variables::exist_in(&module).then(RefCell::default),
            uses_groups: vec![Cell::new(None); module.kernels.len()],
            module,
            sources,
            strict,
            no_warnings,
            reports: RefCell::new(reports),
        }))
    }

    /// Gives the build's warnings, then those found since in compiling kernels for launches.
    pub fn reports(&self) -> Vec<Report> {
        self.0.reports.borrow().clone()
    }

    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// Finds the kernel called `name` among those of the module.
    pub fn kernel_index(&self, name: &str) -> Result<usize, SelectionError> {
        let kernels = &self.module().kernels;
        kernels.iter().position(|kernel| kernel.name == name).ok_or_else(|| {
            let names: Vec<_> = kernels.iter().map(|kernel| &*kernel.name).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            SelectionError::KernelName(format!("there is no kernel called `{name}`; the program has {names}"))
        })
    }

    /// Adds up the variables in an address space that a kernel, and the functions that it calls, declare.
    pub fn declared_bytes(&self, kernel: usize, space: Space) -> u64 {
        let module = self.module();
        let functions = usage::callees_first(module, module.kernels[kernel].function).into_iter();
        let used: BTreeSet<_> = gather(functions.flat_map(|id| usage::objects(&module.functions[id])));
        let objects = used.iter().map(|&id| &module.objects[id]);
        objects.filter(|object| object.space == space).map(|object| u64::from(object.size)).sum()
    }

    /// Gives the most local memory that a kernel's sub-group and work-group functions need, for any local size.
    pub fn scratch_bytes(&self, kernel: usize) -> u64 {
        let module = self.module();
        let kernel = &module.kernels[kernel];
        let functions = usage::callees_first(module, kernel.function);
        if !functions.iter().any(|&id| module.functions[id].body.any(&mut collectives::is_collective)) {
            return 0;
        }
        let items = kernel
            .required_local_size
            .map_or(MAX_LOCAL_ITEMS, |size| size.into_iter().fold(1, u32::saturating_mul));
        collectives::scratch_bytes(items.min(MAX_LOCAL_ITEMS), kernel.sub_group_size()).into()
    }

    /// Tells whether a kernel could tell how its work-items are grouped.
    pub fn uses_groups(&self, kernel: usize) -> bool {
        let known = &self.0.uses_groups[kernel];
        let uses =
            known.get().unwrap_or_else(|| usage::uses_groups(self.module(), &self.module().kernels[kernel]));
        known.set(Some(uses));
        uses
    }

    /// Adds up the program's variables in global memory.
    pub fn global_variable_bytes(&self) -> u64 {
        let objects = self.module().objects.values();
        // A variable that a unit only declares has no storage of its own.
        let objects =
            objects.filter(|object| object.space == Space::Global && object.storage != Storage::Variable);
        objects.map(|object| u64::from(object.size)).sum()
    }

    /// There are stores only if the program has global variables that can change.
    pub fn variable_stores(&self) -> Option<&VariableStores> {
        self.0.variables.as_ref()
    }

    /// No other executable ever has this id, so it can outlive this one in a cache.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn is_strict(&self) -> bool {
        self.0.strict
    }

    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    /// Keeps those of the warnings and notes that are new.
    pub fn add_reports(&self, warnings: &[Diagnostic]) {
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
