//! The [`Backend`] that the other modules of this folder make up.

use super::heap::{Block, Heap, address_of};
use super::options::CpuOptions;
use super::{engine, races};
use crate::backend::dispatch::{Allocation, DeviceRange, Dispatch, KernelCall};
use crate::backend::generator::{Generated, Generator};
use crate::backend::host::{Data, HostRegion};
use crate::backend::interface::{Backend, DeviceInfo, DeviceKind, Pending, Prepare};
use crate::backend::rect::Rect;
use crate::report::error::{Result, fail};
use crate::report::finding::Finding;
use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::future::ready;
use std::rc::Rc;
use webcl_cpu::races::Detector;
use webcl_cpu::{Features, Slot};
use webcl_passes::{Prepared, Safety, View};

/// Fewer instructions than this take less time than waking other threads.
const SOLO_WORK: u64 = 200_000;
/// Each thread claims groups about so many times, so that all end together.
const CLAIMS: u32 = 16;
/// The threads' scratch may add up to this before some are left idle.
const MAX_SCRATCH_BYTES: u64 = 256 << 20;

pub struct Cpu {
    heap: Rc<Heap>,
    threads: usize,
    features: Features,
    safety: Safety,
    scratch: RefCell<Option<Block>>,
    detector: RefCell<Option<Detector>>,
}

struct Code {
    code: webcl_cpu::Code,
    /// This is made on first use, with the block that holds its tables.
    loaded: OnceCell<(engine::Module, Block)>,
}

pub fn open(options: &CpuOptions) -> Result<(Rc<Cpu>, DeviceInfo)> {
    let memory = engine::Memory::new(options)?;
    let threads = options.threads.unwrap_or(usize::MAX).clamp(1, memory.cores());
    let info = DeviceInfo {
        name: "CPU".into(),
        driver: format!("{threads} thread{}", if threads == 1 { "" } else { "s" }),
        api: "wasm",
        kind: DeviceKind::Cpu,
        max_buffer_bytes: (1 << 31) - 256,
        max_local_bytes: webcl_cpu::MAX_LOCAL_BYTES,
        max_bound_buffers: u32::MAX,
        int64_atomics: true,
        compute_units: threads as u32,
        memory_bytes: u64::from(webcl_cpu::MAX_PAGES) << 16,
    };
    let probe = engine::Module::new(&Features::probe(memory.is_shared()), &memory);
    let relaxed = probe.and_then(|probe| probe.run(&[0], 1, 1, &mut None)).is_ok();
    let cpu = Cpu {
        features: Features { threads: memory.is_shared(), relaxed },
        heap: Heap::new(memory),
        threads,
        safety: options.safety,
        scratch: RefCell::default(),
        detector: RefCell::default(),
    };
    Ok((Rc::new(cpu), info))
}

/// Gives a rectangle of an allocation as one of the whole memory.
fn locate(allocation: &Allocation, rect: Rect) -> Rect {
    rect.shifted(address_of(allocation).into())
}

impl Cpu {
    fn loaded<'a>(&self, code: &'a dyn Any) -> Result<(&'a webcl_cpu::Code, &'a (engine::Module, Block))> {
        let Code { code, loaded } = code.downcast_ref().expect("a device runs only its own code");
        if let Some(loaded) = loaded.get() {
            return Ok((code, loaded));
        }
        let tables = self.heap.allocate(code.tables.len() as u64)?;
        self.heap.memory.write(tables.address, Data::Bytes(&code.tables));
        let module = engine::Module::new(&code.wasm, &self.heap.memory)?;
        Ok((code, loaded.get_or_init(|| (module, tables))))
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
}

impl Backend for Cpu {
    fn allocate(&self, size: u32) -> Result<Allocation> {
        Ok(Rc::new(self.heap.allocate(size.into())?))
    }

    fn write(&self, data: Data, from: Rect, target: &Allocation, to: Rect) -> Result<()> {
        for (from, to) in from.runs(locate(target, to)) {
            self.heap.memory.write(to.start as u32, data.part(from));
        }
        Ok(())
    }

    /// The filled start of the first row doubles until it is the row, which the other rows then copy.
    fn fill(&self, pattern: &[u8], target: &Allocation, to: Rect) -> Result<()> {
        let memory = &self.heap.memory;
        let [to, _] = locate(target, to).flatten_with(to);
        let start = to.start as u32;
        let width = to.size[0] as u32;
        let mut filled = width.min(pattern.len() as u32);
        memory.write(start, Data::Bytes(&pattern[..filled as usize]));
        while filled < width {
            let more = filled.min(width - filled);
            memory.copy(start, start + filled, more);
            filled += more;
        }
        to.rows().skip(1).for_each(|row| memory.copy(start, row.start as u32, width));
        Ok(())
    }

    fn copy(&self, source: &Allocation, from: Rect, target: &Allocation, to: Rect) -> Result<()> {
        for (from, to) in locate(source, from).runs(locate(target, to)) {
            self.heap.memory.copy(from.start as u32, to.start as u32, (from.end - from.start) as u32);
        }
        Ok(())
    }

    fn read(&self, source: &Allocation, from: Rect, to: HostRegion) -> Result<Pending<()>> {
        let store = |data: Data| to.store(&data, from);
        Ok(Box::pin(ready(self.heap.memory.view(address_of(source), from.span().end as u32, store))))
    }

    fn generator(&self) -> Generator {
        Generator::Cpu(self.features, self.safety)
    }

    fn assign_bindings(&self, call: KernelCall, _: bool, prepare: Prepare) -> Result<()> {
        let shares = |arg: usize, other: usize| {
            call.args[arg]
                .memory()
                .zip(call.args[other].memory())
                .is_some_and(|(a, b)| a.shares_allocation(b))
        };
        let first_sharing = |arg: usize| (0..arg).find(|&other| shares(arg, other)).unwrap_or(arg);
        prepare(call.passed(&|arg| View::of(first_sharing(arg) as u32))).map(drop)
    }

    fn adopt(&self, generated: Generated, _: &Prepared) -> Rc<dyn Any> {
        let Generated::Cpu(code) = generated else { unreachable!("a device takes only its own code") };
        Rc::new(Code { code, loaded: OnceCell::new() })
    }

    fn load(&self, code: &dyn Any) -> Result<()> {
        self.loaded(code).map(drop)
    }

    fn run(&self, code: &dyn Any, dispatch: &Dispatch) -> Result<()> {
        let (code, (module, tables)) = self.loaded(code)?;
        let Dispatch { call, slice, prepared, .. } = *dispatch;
        let address = |range: &DeviceRange| address_of(&range.allocation) + range.origin;
        let word = |&slot: &Slot| match slot {
            Slot::Input(input) => dispatch.input(input),
            Slot::Groups(dimension) => slice.groups[usize::from(dimension)],
            Slot::Buffer { arg } => call.memory(arg).map_or(0, address),
            Slot::Tables => tables.address,
            Slot::Print => dispatch.printf.map_or(0, address),
            Slot::Status => dispatch.metering.map_or(0, |metering| address(&metering.status)),
            Slot::Suspended => dispatch.suspended.map_or(0, address),
            Slot::Findings => dispatch.findings.map_or(0, address),
        };
        let words: Vec<u8> = code.slots.iter().rev().map(word).flat_map(u32::to_le_bytes).collect();
        let Ok(groups) = u32::try_from(slice.group_count()) else {
            fail!(OutOfResources, "{} work-groups are too many for one dispatch", slice.group_count());
        };

        let mut detector = self.detector.borrow_mut();
        if !code.events.is_empty() {
            let resumes = dispatch.metering.is_some_and(|metering| metering.resumes);
            let detector = detector.get_or_insert_with(|| Detector::new(call.grid.global, call.grid.local));
            detector.begin_dispatch(&prepared.module, &code.events, (!resumes).then_some(slice.first));
        }
        let items = u64::from(groups) * u64::from(call.grid.items_per_group());
        // Printing alone keeps the lines in the order of the work-items.
        let is_solo = dispatch.printf.is_some()
            || detector.is_some()
            || code.work.is_some_and(|work| items * u64::from(work) < SOLO_WORK);
        let threads = if is_solo { 1 } else { self.threads.min(groups as usize) };
        let scratches = self.scratches(code, &words, threads)?;
        let claim =
            if scratches.len() == 1 { groups } else { groups.div_ceil(CLAIMS * scratches.len() as u32) };
        module.run(&scratches, groups, claim, &mut detector)
    }

    fn take_races(&self, call: KernelCall, prepared: &Prepared) -> Vec<Finding> {
        let faults = self.detector.take().map(Detector::finish).unwrap_or_default();
        faults.into_iter().map(|(fault, count)| races::describe(call, prepared, fault, count)).collect()
    }

    fn is_synchronous(&self) -> bool {
        true
    }
}
