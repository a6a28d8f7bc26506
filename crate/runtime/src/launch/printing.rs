//! The buffer in which kernels leave their `printf` records, and its way back to the host.
//!
//! A dispatch first reserves room for the most that it can print, so launches never crowd each other out. A
//! launch that could fill the buffer goes out in slices that cannot, and the buffer is emptied after each.

use crate::backend::dispatch::DeviceRange;
use crate::backend::interface::{Backend, Pending};
use crate::report::error::Result;
use crate::report::printf;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use webcl_compiler::Executable;
use webcl_ir::{Atomic, Inst, Op, Storage};
use webcl_passes::Prepared;

pub const BUFFER_BYTES: u32 = 64 << 20;
/// Records have the buffer but for the count before them and the zero after them.
const ROOM: u64 = BUFFER_BYTES as u64 - 8;
/// Slices leave each work-item so many bytes, on average, for the output that has no known bound.
const UNBOUNDED_BYTES: u64 = 256;
/// Little output comes back in one read, together with its count.
const FIRST_READ_BYTES: u32 = 4096;

/// How much one work-item of a kernel prints.
#[derive(Clone, Copy)]
pub struct PrintBound {
    /// This counts each record of a fixed size once.
    bytes: u64,
    /// The kernel prints in a loop, or prints a string whose length is known only at run time.
    is_unbounded: bool,
}
webcl_ir::codec!(plain PrintBound);

impl PrintBound {
    /// Gives nothing for a kernel that never prints.
    pub fn of(prepared: &Prepared) -> Option<PrintBound> {
        // Each call reserves its record by adding its number of words to the count.
        let is_call = |inst: &Inst| {
            let object = inst.op.access().and_then(|access| access.object());
            matches!(inst.op, Op::Atomic(Atomic::Add, _))
                && object.is_some_and(|object| prepared.module.objects[object].storage == Storage::Print)
        };
        let mut bound = PrintBound { bytes: 0, is_unbounded: false };
        prepared.entry().body.walk(&mut |inst| {
            if is_call(inst) {
                let words = inst.args.last().and_then(|words| words.bits());
                bound.bytes += 4 * words.unwrap_or(0);
                bound.is_unbounded |= words.is_none();
            }
            bound.is_unbounded |= matches!(inst.op, Op::Loop(..)) && inst.any(&mut |inner| is_call(inner));
        });
        (bound.bytes > 0 || bound.is_unbounded).then_some(bound)
    }

    /// Tells how many groups of so many work-items an empty buffer has room for.
    pub fn most_groups(self, items: u32) -> u64 {
        let bytes = self.bytes + if self.is_unbounded { UNBOUNDED_BYTES } else { 0 };
        (ROOM / (bytes * u64::from(items))).max(1)
    }

    /// Tells how many bytes a dispatch of so many work-items reserves.
    pub fn reservation(self, items: f64) -> u64 {
        if self.is_unbounded { ROOM } else { ROOM.min((self.bytes as f64 * items) as u64) }
    }
}

#[derive(Default)]
pub struct Printing {
    /// The first launch that prints allocates the buffer. It holds zeros while `open` is empty and it is not
    /// on its way to the host.
    buffer: RefCell<Option<DeviceRange>>,
    /// This names the program whose records the buffer holds, and the bytes that its dispatches have reserved.
    open: RefCell<Option<(Executable, u64)>>,
    is_returning: Cell<bool>,
    /// The host has yet to take this text.
    pub text: RefCell<Vec<u8>>,
}

impl Printing {
    /// Tells whether a reservation can be made now. It always can on an idle device.
    pub fn has_room(&self, executable: &Executable, bytes: u64) -> bool {
        let open = self.open.borrow();
        !self.is_returning.get()
            && open
                .as_ref()
                .is_none_or(|(owner, reserved)| owner.id() == executable.id() && reserved + bytes <= ROOM)
    }

    pub fn reserve(&self, backend: &dyn Backend, executable: &Executable, bytes: u64) -> Result<DeviceRange> {
        // Only a dispatch that failed before it ran can have left a reservation that is in the way.
        if !self.has_room(executable, bytes) {
            self.open.take();
        }
        let buffer = self.buffer.take().map_or_else(|| backend.allocate_range(BUFFER_BYTES), Ok)?;
        self.buffer.replace(Some(buffer.clone()));
        self.open.borrow_mut().get_or_insert_with(|| (executable.clone(), 0)).1 += bytes;
        Ok(buffer)
    }

    /// Starts to bring back what has been printed, if any dispatch may have.
    pub fn collect(self: &Rc<Self>, backend: &Rc<dyn Backend>) -> Option<Pending<()>> {
        let (executable, _) = self.open.take()?;
        let buffer = self.buffer.take()?;
        self.is_returning.set(true);
        let first_read = backend.read_start(&buffer, FIRST_READ_BYTES);
        let printing = self.clone();
        let backend = backend.clone();
        Some(Box::pin(async move {
            let emptied = async {
                let mut records = first_read.await?;
                let words = u32::from_le_bytes(records.as_chunks().0[0]);
                let used = words.saturating_add(2).saturating_mul(4).min(BUFFER_BYTES);
                if used > FIRST_READ_BYTES {
                    records = backend.read_start(&buffer, used).await?;
                }
                printf::render(&executable.module().formats, &records, &mut printing.text.borrow_mut());
                backend.clear_start(&buffer, used)
            };
            let emptied = emptied.await;
            printing.buffer.replace(emptied.is_ok().then_some(buffer));
            printing.is_returning.set(false);
            emptied
        }))
    }
}
