//! The device that runs kernels as WebAssembly. Each command is done when its call returns.

mod heap;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod host;
mod races;

use crate::backend::{Allocation, Backend, Compiled, Pending};
use crate::dispatch::Dispatch;
use crate::error::fail;
use crate::plan::Plan;
use crate::range::Grid;
use crate::{Buffer, Data, DeviceInfo, DeviceKind, Finding, Kernel, Program, Result, Sink, printf};
use heap::{Block, Heap};
use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::future::ready;
use std::rc::Rc;
use webcl_cpu::Slot;
use webcl_cpu::races::Detector;
use webcl_ir::{Diagnostic, Input, Module};
use webcl_passes::{Passed, Prepared, Safety, Settings, Variant, View};

/// Fewer instructions than this take less time than waking other threads.
const SOLO_WORK: u64 = 200_000;
/// What the threads' scratch may add up to before some are left idle.
const MAX_SCRATCH_BYTES: u64 = 256 << 20;

/// All but `threads` are for tests and benchmarks, as in [`GpuOptions`](crate::GpuOptions).
#[derive(Clone, Copy)]
pub struct CpuOptions {
    /// By default, one for each core. The WebAssembly build always has one.
    pub threads: Option<usize>,
    pub safety: Safety,
    pub eager: bool,
}

impl Default for CpuOptions {
    fn default() -> CpuOptions {
        CpuOptions { threads: None, safety: Safety::FULL, eager: false }
    }
}

pub struct Cpu {
    heap: Rc<Heap>,
    threads: usize,
    safety: Safety,
    scratch: RefCell<Option<Block>>,
    /// All zeros between dispatches.
    print: OnceCell<Block>,
    output: RefCell<Vec<u8>>,
    detector: RefCell<Option<Detector>>,
}

struct Code {
    code: webcl_cpu::Code,
    /// Made on first use, with the block that holds its tables.
    loaded: OnceCell<(host::Module, Block)>,
}

pub fn open(options: CpuOptions) -> Result<(Rc<Cpu>, DeviceInfo)> {
    let threads = options.threads.map_or(host::cores(), |threads| threads.clamp(1, host::cores()));
    let info = DeviceInfo {
        name: "CPU".into(),
        driver: format!("{threads} thread{}", if threads == 1 { "" } else { "s" }),
        api: "wasm",
        kind: DeviceKind::Cpu,
        max_buffer_bytes: (1 << 31) - 256,
        max_local_bytes: webcl_cpu::MAX_LOCAL_BYTES,
        max_bound_buffers: u32::MAX,
        int64_atomics: true,
    };
    let (scratch, print, output, detector) = Default::default();
    Ok((
        Rc::new(Cpu {
            heap: Heap::new()?,
            threads,
            safety: options.safety,
            scratch,
            print,
            output,
            detector,
        }),
        info,
    ))
}

fn address(buffer: &Buffer) -> u32 {
    buffer.allocation.downcast_ref::<Block>().expect("a device gets only its own buffers").address
        + buffer.origin
}

/// Like `OnceCell::get_or_init`, for what can fail.
fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl Cpu {
    fn fetch(&self, address: u32, size: u32, into: Sink) -> Result<Vec<u8>> {
        self.heap.memory.view(address, size, |data| into.take(data))
    }

    fn loaded<'a>(&self, code: &'a dyn Any) -> Result<(&'a webcl_cpu::Code, &'a (host::Module, Block))> {
        let Code { code, loaded } = code.downcast_ref().expect("a device runs only its own code");
        let loaded = once(loaded, || {
            let tables = self.heap.allocate(code.tables.len() as u64)?;
            self.heap.memory.write(tables.address, Data::Bytes(&code.tables));
            Ok((host::Module::new(&code.wasm, &self.heap.memory)?, tables))
        });
        Ok((code, loaded?))
    }

    /// Gives each thread its `scratch`, with the `words` of the slots below it.
    fn scratches(&self, code: &webcl_cpu::Code, words: &[u8], threads: usize) -> Result<Vec<u32>> {
        let below = (words.len() as u64).next_multiple_of(128);
        let each = below + u64::from(code.scratch_bytes).next_multiple_of(128);
        let threads = (MAX_SCRATCH_BYTES / each).clamp(1, threads as u64);
        let mut scratch = self.scratch.borrow_mut();
        scratch.take_if(|block| block.size < each * threads);
        if scratch.is_none() {
            *scratch = Some(self.heap.allocate(each * threads)?);
        }
        let first = u64::from(scratch.as_ref().map_or(0, |block| block.address)) + below;
        let scratches: Vec<u32> = (0..threads).map(|thread| (first + thread * each) as u32).collect();
        scratches
            .iter()
            .for_each(|scratch| self.heap.memory.write(scratch - words.len() as u32, Data::Bytes(words)));
        Ok(scratches)
    }

    fn render_printing(&self, kernel: &Kernel, print: &Block) -> Result<()> {
        let asked = self.fetch(print.address, 4, Sink::Result)?.as_chunks().0[0];
        let used = u32::from_le_bytes(asked).saturating_add(1).saturating_mul(4).min(printf::BUFFER_BYTES);
        let records = self.fetch(print.address, used, Sink::Result);
        self.heap.memory.clear(print.address, used);
        printf::render(&kernel.program().module().formats, &records?, &mut self.output.borrow_mut());
        Ok(())
    }
}

impl Backend for Cpu {
    fn allocate(&self, size: u32) -> Result<Allocation> {
        Ok(Rc::new(self.heap.allocate(size.into())?))
    }

    fn write(&self, to: &Buffer, data: Data) -> Result<()> {
        self.heap.memory.write(address(to), data);
        Ok(())
    }

    fn copy(&self, from: &Buffer, to: &Buffer) -> Result<()> {
        self.heap.memory.copy(address(from), address(to), from.size);
        Ok(())
    }

    fn read(self: Rc<Self>, from: &Buffer, into: Sink) -> Result<Pending<Vec<u8>>> {
        Ok(Box::pin(ready(self.fetch(address(from), from.size, into))))
    }

    fn settings<'a>(&self, variant: &'a Variant) -> Settings<'a> {
        webcl_cpu::settings(variant, self.safety)
    }

    fn place(&self, kernel: &Kernel, plan: &dyn Fn(Vec<Passed>) -> Result<Rc<Plan>>) -> Result<Rc<Plan>> {
        let buffer = |arg: usize| kernel.args[arg].buffer();
        plan(kernel.passed(|arg| {
            let shares =
                |&other: &usize| buffer(arg).zip(buffer(other)).is_some_and(|(a, b)| a.shares_allocation(b));
            View { memory: (0..arg).find(shares).unwrap_or(arg) as u32, offset: false }
        }))
    }

    fn compile(&self, prepared: &Prepared, module: Module) -> Result<Compiled, Diagnostic> {
        let code = webcl_cpu::emit(prepared, module, host::IS_SHARED)?;
        Ok((Box::new(Code { code, loaded: OnceCell::new() }), Vec::new()))
    }

    fn load(&self, code: &dyn Any, _: &Program) -> Result<()> {
        self.loaded(code).map(drop)
    }

    fn run(&self, code: &dyn Any, dispatch: &Dispatch) -> Result<()> {
        let (code, (module, tables)) = self.loaded(code)?;
        let prints = code.slots.contains(&Slot::Print);
        let print = prints
            .then(|| once(&self.print, || self.heap.allocate(printf::BUFFER_BYTES.into())))
            .transpose()?;
        let Dispatch { kernel, grid, slice, prepared, .. } = *dispatch;
        let word = |&slot: &Slot| match slot {
            Slot::Input(Input::PrintSize) => printf::BUFFER_BYTES,
            Slot::Input(input) => dispatch.input(input),
            Slot::Groups(dimension) => slice.groups[usize::from(dimension)],
            Slot::Buffer { arg } => kernel.args[arg as usize].buffer().map_or(0, address),
            Slot::Tables => tables.address,
            Slot::Print => print.map_or(0, |block| block.address),
            Slot::Status => dispatch.watch.as_ref().map_or(0, |watch| address(watch.status)),
            Slot::Findings => dispatch.findings.map_or(0, address),
        };
        let words: Vec<u8> = code.slots.iter().rev().map(word).flat_map(u32::to_le_bytes).collect();
        let Ok(groups) = u32::try_from(slice.len()) else {
            fail!(OutOfResources, "{} work-groups are too many for one dispatch", slice.len());
        };

        let mut detector = self.detector.borrow_mut();
        if !code.events.is_empty() {
            let new = || Detector::new(&prepared.module, &code.events, grid.items());
            detector.get_or_insert_with(new).first_group = slice.first;
        }
        let items = u64::from(groups) * u64::from(grid.items());
        // Printing alone keeps the lines in the order of the work-items.
        let is_solo =
            prints || detector.is_some() || code.work.is_some_and(|work| items * u64::from(work) < SOLO_WORK);
        let threads = if is_solo { 1 } else { self.threads.min(groups as usize) };
        let ran = module.run(&self.scratches(code, &words, threads)?, groups, &mut detector);
        print.map_or(Ok(()), |print| self.render_printing(kernel, print)).and(ran)
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn finish(self: Rc<Self>) -> Result<Pending<()>> {
        Ok(Box::pin(ready(Ok(()))))
    }

    fn take_output(&self) -> Vec<u8> {
        self.output.take()
    }

    fn take_races(&self, kernel: &Kernel, grid: &Grid, prepared: &Prepared) -> Vec<Finding> {
        let faults = self.detector.take().map(Detector::finish).unwrap_or_default();
        faults
            .into_iter()
            .map(|(fault, count)| races::describe(kernel, grid, prepared, fault, count))
            .collect()
    }
}
