//! Decides which binding holds each buffer argument of a launch.
//!
//! WebGPU refuses one buffer in two bindings unless both only read it, so all arguments in one
//! allocation share a binding, a *segment*, that spans them. Where a kernel uses more segments than the
//! device has bindings, the smallest are *packed*: copied side by side into a temporary buffer.

use super::device::Limits;
use super::memory::{Memory, PADDING};
use crate::backend::dispatch::KernelCall;
use crate::backend::interface::Prepare;
use crate::report::error::{Result, fail};
use std::ops::Range;
use std::rc::Rc;
use webcl_ir::Storage;
use webcl_ir::order::sort_by_number;
use webcl_passes::{Passed, View, usage};

pub struct Segment {
    pub memory: Rc<Memory>,
    pub range: Range<u32>,
    /// This names the pack that the segment is in, and its offset there.
    pub packed: Option<(usize, u32)>,
}

impl Segment {
    fn padded_size(&self) -> u32 {
        (self.range.len() as u32).next_multiple_of(PADDING)
    }
}

pub struct Placement {
    pub segments: Vec<Segment>,
    /// This has the index of each buffer or image argument's segment.
    segment_of: Vec<Option<usize>>,
    /// These are the sizes of the packs.
    pub packs: Vec<u32>,
}

/// A shader needs at most so many bindings for itself: tables, `printf`, the sanitizer, spilled arrays, and two
/// for the watchdog.
const OWN_BINDINGS: usize = 6;

/// Finds a placement that needs at most so many storage bindings, and prepares the kernel for it last.
pub fn choose(call: KernelCall, limits: &Limits, most_bindings: u32, prepare: Prepare) -> Result<()> {
    let mut placement = Placement::new(call, limits.alignment);
    let mut chosen = prepare(placement.passed(call))?;
    if placement.segments.len() + OWN_BINDINGS <= most_bindings as usize {
        return Ok(());
    }
    // Once buffers share a binding the compiler knows less, and may keep one that it had dropped.
    let mut saved = 0;
    while let excess @ 1.. = chosen.binding_count.saturating_sub(most_bindings) {
        let objects = usage::objects(chosen.prepared.entry()).into_iter();
        let used = objects.filter_map(|id| match chosen.prepared.module.objects[id].storage {
            Storage::Buffer { arg, .. } => Some(arg),
            _ => None,
        });
        saved += excess;
        placement = Placement::new(call, limits.alignment);
        placement.pack(placement.segments_of(used), saved, limits.buffer_bytes)?;
        chosen = prepare(placement.passed(call))?;
    }
    Ok(())
}

impl Placement {
    /// Gives a placement for which [`Placement::passed`] gives the same views.
    pub fn packed_as(call: KernelCall, alignment: u32, passed: &[Passed]) -> Placement {
        let mut placement = Placement::new(call, alignment);
        let Placement { segments, segment_of, packs } = &mut placement;
        for (passed, &index) in passed.iter().zip(&*segment_of) {
            if let (Passed::Buffer(view) | Passed::Image { view, .. }, Some(index)) = (passed, index)
                && let Some(pack) = (view.memory as usize).checked_sub(segments.len())
                && segments[index].packed.is_none()
            {
                packs.resize(packs.len().max(pack + 1), 0);
                segments[index].packed = Some((pack, packs[pack]));
                packs[pack] += segments[index].padded_size();
            }
        }
        placement
    }

    /// Gives the segments of these arguments, each once.
    pub fn segments_of(&self, args: impl Iterator<Item = u32>) -> Vec<usize> {
        let mut is_used = vec![false; self.segments.len()];
        args.filter_map(|arg| self.segment_of(arg)).for_each(|segment| is_used[segment] = true);
        (0..is_used.len()).filter(|&segment| is_used[segment]).collect()
    }

    /// A binding must start at a multiple of `alignment`.
    pub fn new(call: KernelCall, alignment: u32) -> Placement {
        let mut segments = Vec::<Segment>::with_capacity(call.args.len());
        let mut segment_of = vec![None; call.args.len()];
        for (arg, segment_of) in call.args.iter().zip(&mut segment_of) {
            let Some(buffer) = arg.memory() else { continue };
            let memory = Memory::of(&buffer.allocation);
            let end =
                (buffer.origin + buffer.size).next_multiple_of(PADDING).min(memory.buffer.size() as u32);
            let range = buffer.origin / alignment * alignment..end;
            let earlier = segments.iter().position(|segment| segment.memory.id == memory.id);
            *segment_of = earlier.or(Some(segments.len()));
            match earlier.map(|index| &mut segments[index].range) {
                Some(shared) => *shared = shared.start.min(range.start)..shared.end.max(range.end),
                None => segments.push(Segment { memory, range, packed: None }),
            }
        }
        Placement { segments, segment_of, packs: vec![] }
    }

    /// Gives the index of the segment of an argument that is a buffer or image.
    pub fn segment_of(&self, arg: u32) -> Option<usize> {
        self.segment_of[arg as usize]
    }

    /// Tells where an argument's bytes start in its binding.
    pub fn offset(&self, call: KernelCall, arg: u32) -> u32 {
        let (Some(index), Some(buffer)) = (self.segment_of(arg), call.memory(arg)) else {
            return 0;
        };
        let segment = &self.segments[index];
        buffer.origin - segment.range.start + segment.packed.map_or(0, |(_, offset)| offset)
    }

    /// Tells how each argument reaches the kernel.
    pub fn passed(&self, call: KernelCall) -> Vec<Passed> {
        let view = |arg: usize| {
            let index = self.segment_of[arg].unwrap_or_default();
            let segment = &self.segments[index];
            match segment.packed {
                Some((pack, _)) => View { offset: true, ..View::of((self.segments.len() + pack) as u32) },
                None => View {
                    memory: index as u32,
                    offset: self.offset(call, arg as u32) != 0,
                    is_unpadded: !segment.range.end.is_multiple_of(PADDING),
                },
            }
        };
        call.passed(&view)
    }

    /// Packs the smallest of the segments `used` until they need `excess` fewer bindings.
    pub fn pack(&mut self, mut used: Vec<usize>, mut excess: u32, max_pack_bytes: u32) -> Result<()> {
        sort_by_number(&mut used, |&index| self.segments[index].range.len() as u128);
        for index in used {
            let size = self.segments[index].padded_size();
            let offset = match self.packs.last_mut() {
                Some(pack) if *pack + size <= max_pack_bytes => {
                    excess -= 1;
                    std::mem::replace(pack, *pack + size)
                }
                _ => {
                    self.packs.push(size);
                    0
                }
            };
            self.segments[index].packed = Some((self.packs.len() - 1, offset));
            if excess == 0 {
                return Ok(());
            }
        }
        fail!(OutOfResources, "the kernel uses more buffers than the device can bind, too large to combine")
    }
}
