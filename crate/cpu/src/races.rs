//! Finds data races and divergent barriers, from the events that a sanitized kernel reports through
//! `host.note`. Its work-items run one at a time.
//!
//! Two accesses to a byte race if they are by different work-items, one is a write, not both are atomic, and
//! no barrier that fences that memory lies between them. A sub-group's barrier counts only within a sub-group,
//! and nothing orders two work-groups. Two writes of the same value do not count. These are OpenCL's rules,
//! so the barriers that passes insert order nothing here.

use crate::shapes::is_private;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use webcl_ir::order::sort_by_number;
use webcl_ir::{
    Access, Addressing, Function, Inst, Module, Object, ObjectId, Op, Shape, Space, Span, Storage, Value,
};
use webcl_passes::rewrite::rewrite;
use webcl_passes::{collectives, lockstep, watchdog};

const PAGE_CELLS: u32 = 1024;
/// This limit keeps the check within about 270 MB.
const MAX_PAGES: usize = 8192;
const MAX_FAULTS: usize = 64;

/// An event comes with three words, whose meanings each variant lists.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// A group starts. The words are its id in the dispatch.
    Group,
    /// The words are the work-item's local index, the address, and whether a store changes nothing.
    Access(MemoryAccess),
    /// A work-item has come to this barrier. The first word is its local index.
    Arrival(Span),
    /// Every work-item that will come to the barrier has done so.
    Barrier { local: bool, global: bool, sub_group: bool },
}
webcl_ir::codec!(plain Event);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug)]
pub struct MemoryAccess {
    pub span: Span,
    pub object: ObjectId,
    pub kind: Kind,
    pub size: u32,
    is_local: bool,
    /// The start and the size are known to be multiples of this, which is at most four.
    granularity: u32,
}

impl MemoryAccess {
    /// Returns `None` for memory in which there can be no race.
    pub(crate) fn of(module: &Module, function: &Function, inst: &Inst) -> Option<MemoryAccess> {
        let Addressing::Element { object, stride, offset } = inst.op.access()?.addressing else {
            return None;
        };
        let about = &module.objects[object];
        let (ty, components) = function.components(inst);
        if watchdog::is_own_access(inst)
            || is_private(about)
            || collectives::is_scratch(about)
            || !matches!(about.storage, Storage::Buffer { .. } | Storage::Variable)
        {
            return None;
        }
        let kind = match inst.op {
            Op::Load(_) => Kind::Read,
            Op::Store(_) => Kind::Write,
            _ => Kind::Atomic,
        };
        let size = ty.bytes() * components;
        let granularity = 1 << (stride | offset | size | 4).trailing_zeros();
        Some(MemoryAccess {
            span: inst.span,
            object,
            kind,
            size,
            is_local: about.space == Space::Local,
            granularity,
        })
    }
}

/// Puts a store to a new object before each of the program's work-group barriers. Once `predicate` has moved the
/// barriers to where all work-items reach them, the store's guard tells which work-items would have.
pub(crate) fn mark_arrivals(module: &mut Module) -> ObjectId {
    let entry = &mut module.functions[module.kernels[0].function];
    let object = module.objects.push(Object {
        name: "arrivals".into(),
        span: entry.span,
        space: Space::Global,
        size: 4,
        shape: Shape::Scalar { signed: false },
        storage: Storage::Findings,
    });
    let addressing = Addressing::Element { object, stride: 4, offset: 0 };
    rewrite(entry, |b, inst, _| {
        if matches!(inst.op, Op::Barrier { sub_group: false, .. }) && inst.op != lockstep::STEP {
            b.store(
                Access { addressing, volatile: true, guarded: true, ..Access::PLAIN },
                Value::u32(0),
                &[Value::u32(0)],
            );
        }
        None
    });
    object
}

/// A work-item is named by the id of its group and its local index.
pub type Item = ([u32; 3], u32);

/// Returns the size of one group of a launch, which is less than the `local` size at an uneven edge.
pub fn group_size(global: [u32; 3], local: [u32; 3], group: [u32; 3]) -> [u32; 3] {
    [0, 1, 2].map(|d| local[d].min(global[d] - group[d] * local[d]))
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// The address is that of the later access.
    Race { earlier: (Item, MemoryAccess), later: (Item, MemoryAccess), address: u32 },
    /// The second work-item went to another barrier instead, or to the kernel's end.
    Divergence { waiting: (Item, Span), absent: (Item, Option<Span>) },
    /// The launch touched more memory than could be watched.
    Incomplete,
}

/// Packs the number of an event above the local index of the work-item that caused it.
#[derive(Clone, Copy, Default)]
struct Accessor(u32);

impl Accessor {
    /// A group has at most 1,024 work-items.
    const ITEM_BITS: u32 = 10;

    fn new(event: u32, item: u32) -> Accessor {
        Accessor(event << Self::ITEM_BITS | item)
    }

    fn event(self) -> usize {
        (self.0 >> Self::ITEM_BITS) as usize
    }

    fn item(self) -> u32 {
        self.0 & ((1 << Self::ITEM_BITS) - 1)
    }
}

/// Records accesses that one group made between two barriers.
#[derive(Clone, Copy, Default)]
struct Record {
    /// Groups are counted from 1, so zero marks an empty record.
    group: u32,
    epoch: u32,
    /// These are the first two work-items to make such an access, or the only one twice. So if any
    /// work-item but the present one has made one, one of these has.
    accessors: [Accessor; 2],
}

impl Record {
    /// Adds a later access of the same group and epoch. A work-item's store replaces its earlier entry.
    fn add(&mut self, accessor: Accessor, kind: Kind) {
        let [first, second] = &mut self.accessors;
        if second.item() == first.item() && first.item() != accessor.item() {
            *second = accessor;
        }
        for own in self.accessors.iter_mut().filter(|own| own.item() == accessor.item()) {
            if kind == Kind::Write {
                *own = accessor;
            }
        }
    }
}

/// Holds the writes and then the reads that later accesses are checked against.
type Cell = [Record; 2];

#[derive(Default)]
pub struct Detector {
    /// These are the events of all the launch's code, one list after another.
    events: Vec<Event>,
    /// Each list of events comes with the place where it starts in `events`.
    lists: Vec<(Arc<[Event]>, u32)>,
    /// The events of the present dispatch start here.
    first_event: u32,
    /// The present dispatch continues the last group.
    is_resuming: bool,
    /// This holds the bytes in a cell for each event, or zero if nothing writes to the event's memory.
    granularities: Vec<u32>,
    /// These are the launch's sizes.
    global: [u32; 3],
    local: [u32; 3],
    /// This is the id of the dispatch's first group.
    first_group: [u32; 3],
    groups: Vec<[u32; 3]>,
    /// These count the barriers that have fenced global memory and local memory.
    epochs: [u32; 2],
    /// These epochs began at the last such barriers that were for the whole group.
    group_epochs: [u32; 2],
    sub_group_size: u32,
    pages: FxHashMap<(u32, u32), Box<[Cell]>>,
    arrived: Vec<u32>,
    barrier: Span,
    /// This holds a divergence whose absent work-item has not been seen since.
    open: Option<((Item, Span), Item)>,
    /// Each fault comes with the number of times that it happened.
    faults: Vec<(Fault, u32)>,
    locations: FxHashMap<[Option<Span>; 2], usize>,
}

impl Detector {
    /// Makes a detector for a launch of these sizes.
    pub fn new(global: [u32; 3], local: [u32; 3]) -> Detector {
        Detector { global, local, ..Detector::default() }
    }

    /// Prepares for a dispatch of the code with these events. It either starts at `first_group`, or with
    /// `None` resumes the one group of the last dispatch.
    pub fn begin_dispatch(&mut self, module: &Module, events: &Arc<[Event]>, first_group: Option<[u32; 3]>) {
        self.sub_group_size = module.kernels[0].sub_group_size();
        self.is_resuming = first_group.is_none();
        self.first_group = first_group.unwrap_or_default();
        let known = self.lists.iter().find(|(list, _)| Arc::ptr_eq(list, events)).map(|&(_, start)| start);
        self.first_event = known.unwrap_or_else(|| self.add_events(module, events));
    }

    /// Returns where the events start.
    fn add_events(&mut self, module: &Module, events: &Arc<[Event]>) -> u32 {
        let memory = |access: &MemoryAccess| webcl_passes::usage::Memory::of(module, access.object);
        let access = |event: &Event| if let Event::Access(access) = event { Some(*access) } else { None };
        let mut memories = FxHashMap::default();
        for access in events.iter().filter_map(access) {
            let (granularity, is_written) = memories.entry(memory(&access)).or_insert((4, false));
            *granularity = access.granularity.min(*granularity);
            *is_written = *is_written || access.kind != Kind::Read;
        }
        let granularity = |event| access(event).map_or((0, false), |access| memories[&memory(&access)]);
        let each = events.iter().map(granularity);
        self.granularities.extend(each.map(|(granularity, is_written)| granularity * u32::from(is_written)));
        let start = self.events.len() as u32;
        self.events.extend(events.iter());
        self.lists.push((events.clone(), start));
        start
    }

    pub fn note(&mut self, event: u32, [a, b, c]: [u32; 3]) {
        let event = self.first_event + event;
        match self.events[event as usize] {
            Event::Group if self.is_resuming => {}
            Event::Group => {
                self.close(None);
                let [x, y, z] = self.first_group;
                self.groups.push([x + a, y + b, z + c]);
            }
            Event::Access(access) => self.access(event, access, a, b, c != 0),
            Event::Arrival(span) => {
                if self.open.is_some_and(|(_, (_, absent))| absent == a) {
                    self.close(Some(span));
                }
                self.barrier = span;
                self.arrived.push(a);
            }
            Event::Barrier { local, global, sub_group: true } => {
                self.epochs[0] += u32::from(global);
                self.epochs[1] += u32::from(local);
            }
            Event::Barrier { local, global, .. } => {
                let arrived = std::mem::take(&mut self.arrived);
                let Some(&first) = arrived.first() else { return };
                for memory in (0..2).filter(|&memory| [global, local][memory]) {
                    self.epochs[memory] += 1;
                    self.group_epochs[memory] = self.epochs[memory];
                }
                let group = self.groups[self.groups.len() - 1];
                let items = group_size(self.global, self.local, group).iter().product();
                let absent = (0..items).find(|&item| arrived.get(item as usize) != Some(&item));
                self.open =
                    self.open.or(absent.map(|absent| (((group, first), self.barrier), (group, absent))));
            }
        }
    }

    fn close(&mut self, instead: Option<Span>) {
        if let Some((waiting, absent)) = self.open.take() {
            self.report([Some(waiting.1), None], Fault::Divergence { waiting, absent: (absent, instead) });
        }
    }

    fn access(&mut self, event: u32, access: MemoryAccess, item: u32, address: u32, changes_nothing: bool) {
        let granularity = self.granularities[event as usize];
        if granularity == 0 {
            return;
        }
        let group = self.groups.len() as u32;
        let epoch = self.epochs[usize::from(access.is_local)];
        let group_epoch = self.group_epochs[usize::from(access.is_local)];
        let accessor = Accessor::new(event, item);
        // Each group has its own local memory.
        let is_unordered = |old: &Record| {
            if old.group == group { old.epoch >= group_epoch } else { old.group != 0 && !access.is_local }
        };
        let size = self.sub_group_size;
        let is_rival = |old: &Record, other: &Accessor| match old.group == group {
            true if old.epoch == epoch => other.item() != item,
            true => other.item() / size != item / size,
            false => true,
        };
        let mut rival = None;
        for at in address / granularity..(address + access.size) / granularity {
            let page = (granularity, at / PAGE_CELLS);
            if self.pages.len() == MAX_PAGES && !self.pages.contains_key(&page) {
                return self.report([None; 2], Fault::Incomplete);
            }
            let page =
                self.pages.entry(page).or_insert_with(|| vec![Cell::default(); PAGE_CELLS as usize].into());
            let cell = &mut page[(at % PAGE_CELLS) as usize];
            for old in cell.iter().filter(|old| is_unordered(old)) {
                for other in old.accessors.iter().filter(|other| is_rival(old, other)) {
                    let Event::Access(earlier) = self.events[other.event()] else { continue };
                    if earlier.kind != access.kind || (access.kind == Kind::Write && !changes_nothing) {
                        let work_item = (self.groups[old.group as usize - 1], other.item());
                        rival.get_or_insert((work_item, earlier));
                    }
                }
            }
            let own = &mut cell[usize::from(access.kind == Kind::Read)];
            if !is_unordered(own) || (own.group == group && own.epoch != epoch) {
                *own = Record { group, epoch, accessors: [accessor; 2] };
            } else if own.group == group {
                own.add(accessor, access.kind);
            }
        }
        if let Some(earlier) = rival {
            let later = ((self.groups[group as usize - 1], item), access);
            let mut spans = [earlier.1.span, access.span];
            sort_by_number(&mut spans, |span| u128::from(span.file) << 32 | u128::from(span.start));
            self.report(spans.map(Some), Fault::Race { earlier, later, address });
        }
    }

    fn report(&mut self, locations: [Option<Span>; 2], fault: Fault) {
        if let Some(&at) = self.locations.get(&locations) {
            self.faults[at].1 = self.faults[at].1.saturating_add(1);
        } else if self.faults.len() < MAX_FAULTS {
            self.locations.insert(locations, self.faults.len());
            self.faults.push((fault, 1));
        }
    }

    /// Returns the first fault at each pair of source locations, and how many there were.
    pub fn finish(mut self) -> Vec<(Fault, u32)> {
        self.close(None);
        self.faults
    }
}
