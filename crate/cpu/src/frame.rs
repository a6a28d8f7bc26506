//! Lays out a thread's scratch memory, and lists what the host must put below it.

use crate::MAX_LOCAL_BYTES;
use rustc_hash::FxHashMap;
use webcl_ir::{Diagnostic, Input, Module, ObjectId, Storage, Type};
use webcl_passes::collectives::is_scratch;

/// One work-group may use this much, the private memory of all its work-items included.
const MAX_SCRATCH_BYTES: u64 = 128 << 20;

/// A slot is a word that the host supplies with each dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Input(Input),
    /// This is the number of groups in the dispatch, along a dimension.
    Groups(u8),
    /// This slot and the following ones hold addresses.
    Buffer {
        arg: u32,
    },
    Tables,
    Print,
    Status,
    Suspended,
    Findings,
}
webcl_ir::codec!(plain Slot);

/// Says where an object starts.
#[derive(Clone, Copy)]
pub enum Base {
    /// It starts so many bytes after the address in a slot.
    Slot(Slot, u32),
    /// It starts so many bytes after `scratch`.
    Scratch(i32),
    /// It starts so many bytes into the context of the present work-items.
    Context(u32),
}

#[derive(Default)]
pub struct Frame {
    pub slots: Vec<Slot>,
    slot_offsets: FxHashMap<Slot, i32>,
    pub tables: Vec<u8>,
    shared: FxHashMap<ObjectId, Base>,
    /// Stores that fail their guards go to the area with this offset and size.
    discard_area: (i32, u32),
    used: u64,
    local_bytes: u64,
}

impl Frame {
    /// Returns an offset from `scratch`, as do `slot` and `discard_area`.
    pub fn allocate(&mut self, bytes: u64) -> i32 {
        let offset = self.used;
        self.used += bytes.next_multiple_of(16);
        offset as i32
    }

    pub fn slot(&mut self, slot: Slot) -> i32 {
        *self.slot_offsets.entry(slot).or_insert_with(|| {
            self.slots.push(slot);
            -4 * self.slots.len() as i32
        })
    }

    pub fn discard_area(&mut self, bytes: u32) -> i32 {
        if self.discard_area.1 < bytes {
            self.discard_area = (self.allocate(2 * u64::from(bytes)), 2 * bytes);
        }
        self.discard_area.0
    }

    /// Returns the start of an object that is not private to a work-item.
    pub fn base(&mut self, module: &Module, id: ObjectId) -> Base {
        if let Some(&base) = self.shared.get(&id) {
            return base;
        }
        let size = module.objects[id].size;
        let base = match &module.objects[id].storage {
            &Storage::Buffer { arg, .. } => Base::Slot(Slot::Buffer { arg }, 0),
            Storage::Print => Base::Slot(Slot::Print, 0),
            Storage::Status => Base::Slot(Slot::Status, 0),
            Storage::Suspended => Base::Slot(Slot::Suspended, 0),
            Storage::Findings => Base::Slot(Slot::Findings, 0),
            Storage::Table { bytes, .. } => {
                let offset = self.tables.len().next_multiple_of(16);
                self.tables.resize(offset, 0);
                self.tables.extend_from_slice(bytes);
                Base::Slot(Slot::Tables, offset as u32)
            }
            &Storage::Argument { arg } => {
                let words = (0..size.div_ceil(4)).rev();
                self.slots.extend(words.map(|word| Slot::Input(Input::Word { arg, word, ty: Type::I32 })));
                Base::Scratch(-4 * self.slots.len() as i32)
            }
            Storage::Persistent { .. } | Storage::Spill => {
                unreachable!("this back end never sees such an object")
            }
            Storage::Variable => {
                if !is_scratch(&module.objects[id]) {
                    self.local_bytes += u64::from(size);
                }
                Base::Scratch(self.allocate(size.into()))
            }
        };
        self.shared.insert(id, base);
        base
    }

    pub fn size(&self, module: &Module) -> Result<u32, Diagnostic> {
        let (code, what, used, most) = if self.local_bytes > MAX_LOCAL_BYTES.into() {
            ("local-memory-limit", "local", self.local_bytes, MAX_LOCAL_BYTES.into())
        } else if self.used > MAX_SCRATCH_BYTES {
            ("private-memory-limit", "private", self.used, MAX_SCRATCH_BYTES)
        } else {
            return Ok(self.used as u32);
        };
        let message = format!("a work-group needs {used} bytes of {what} memory; the CPU device has {most}");
        Err(Diagnostic::error(code, module.kernels[0].span, message))
    }
}
