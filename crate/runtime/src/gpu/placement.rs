//! Decides which binding holds each buffer argument of a launch.
//!
//! WebGPU refuses one buffer in two bindings unless both only read it, so all arguments in one
//! allocation share a binding, a *region*, that spans them. Where a kernel uses more regions than the
//! device has bindings, the smallest are *packed*: copied side by side into a temporary buffer.

use super::memory::{Memory, PADDING};
use super::open::Limits;
use crate::error::fail;
use crate::kernel::Bound;
use crate::plan::Plan;
use crate::{Kernel, Result};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use webcl_ir::Storage;
use webcl_ir::order::{gather, sort_by_number};
use webcl_passes::{Passed, View, usage};

pub struct Region {
    pub memory: Rc<Memory>,
    pub range: Range<u32>,
    /// The pack that it is in, and its offset there.
    pub packed: Option<(usize, u32)>,
}

pub struct Placement {
    pub regions: SmallVec<[Region; 8]>,
    /// For each argument that has one, its region.
    region_of: SmallVec<[Option<usize>; 16]>,
    /// The size of each pack.
    pub packs: Vec<u32>,
}

/// The most bindings that a shader needs for itself: tables, `printf`, the watchdog and the sanitizer.
const OWN_BINDINGS: usize = 4;

/// The plan for a placement that is within the device's limits.
pub fn choose(
    kernel: &Kernel,
    limits: &Limits,
    plan: &dyn Fn(Vec<Passed>) -> Result<Rc<Plan>>,
) -> Result<Rc<Plan>> {
    let mut placement = Placement::new(kernel, limits.alignment);
    let mut chosen = plan(placement.passed(kernel))?;
    if placement.regions.len() + OWN_BINDINGS <= limits.storage_bindings as usize {
        return Ok(chosen);
    }
    // Once buffers share a binding the compiler knows less, and may keep one that it had dropped.
    let mut saved = 0;
    while let excess @ 1.. =
        chosen.bindings(webcl_wgsl::storage_bindings).saturating_sub(limits.storage_bindings)
    {
        let objects = usage::objects(chosen.prepared.entry()).into_iter();
        let used = objects.filter_map(|id| match chosen.prepared.module.objects[id].storage {
            Storage::Buffer { arg, .. } => Some(arg),
            _ => None,
        });
        saved += excess;
        placement = Placement::new(kernel, limits.alignment);
        placement.pack(placement.regions_of(used), saved, limits.buffer_bytes)?;
        chosen = plan(placement.passed(kernel))?;
    }
    Ok(chosen)
}

impl Placement {
    /// A placement for which [`Placement::passed`] gives the same views.
    pub fn packed_as(kernel: &Kernel, alignment: u32, passed: &[Passed]) -> Placement {
        let mut placement = Placement::new(kernel, alignment);
        let Placement { regions, region_of, packs } = &mut placement;
        for (passed, &index) in passed.iter().zip(&*region_of) {
            if let (Passed::Buffer(view) | Passed::Image { view, .. }, Some(index)) = (passed, index)
                && let Some(pack) = (view.memory as usize).checked_sub(regions.len())
                && regions[index].packed.is_none()
            {
                packs.resize(packs.len().max(pack + 1), 0);
                regions[index].packed = Some((pack, packs[pack]));
                packs[pack] += regions[index].range.len() as u32;
            }
        }
        placement
    }

    /// The regions of these arguments, each once.
    pub fn regions_of(&self, args: impl Iterator<Item = u32>) -> Vec<usize> {
        gather::<_, BTreeSet<_>>(args.filter_map(|arg| self.region_of(arg))).into_iter().collect()
    }

    /// A binding must start at a multiple of `alignment`.
    pub fn new(kernel: &Kernel, alignment: u32) -> Placement {
        let mut regions = SmallVec::<[Region; 8]>::new();
        let mut place = |arg: &Bound| {
            let buffer = arg.buffer()?;
            let memory = Memory::of(buffer);
            let range = buffer.origin / alignment * alignment..buffer.end().next_multiple_of(PADDING);
            let Some(index) = regions.iter().position(|region| region.memory.id == memory.id) else {
                regions.push(Region { memory, range, packed: None });
                return Some(regions.len() - 1);
            };
            let shared = &mut regions[index].range;
            *shared = shared.start.min(range.start)..shared.end.max(range.end);
            Some(index)
        };
        let region_of = kernel.args.iter().map(&mut place).collect();
        Placement { regions, region_of, packs: vec![] }
    }

    /// The index of the region of an argument that is a buffer or image.
    pub fn region_of(&self, arg: u32) -> Option<usize> {
        self.region_of[arg as usize]
    }

    /// Where an argument's bytes start in its binding.
    pub fn offset(&self, kernel: &Kernel, arg: u32) -> u32 {
        let (Some(index), Some(buffer)) = (self.region_of(arg), kernel.args[arg as usize].buffer()) else {
            return 0;
        };
        let region = &self.regions[index];
        buffer.origin - region.range.start + region.packed.map_or(0, |(_, offset)| offset)
    }

    /// How each argument reaches the kernel.
    pub fn passed(&self, kernel: &Kernel) -> Vec<Passed> {
        let view = |arg: usize| {
            let index = self.region_of[arg].unwrap_or_default();
            match self.regions[index].packed {
                Some((pack, _)) => View { memory: (self.regions.len() + pack) as u32, offset: true },
                None => View { memory: index as u32, offset: self.offset(kernel, arg as u32) != 0 },
            }
        };
        kernel.passed(view)
    }

    /// Packs the smallest of the regions `used` until they need `excess` fewer bindings.
    pub fn pack(&mut self, mut used: Vec<usize>, mut excess: u32, max_pack_bytes: u32) -> Result<()> {
        sort_by_number(&mut used, |&index| self.regions[index].range.len() as u128);
        for index in used {
            let size = self.regions[index].range.len() as u32;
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
            self.regions[index].packed = Some((self.packs.len() - 1, offset));
            if excess == 0 {
                return Ok(());
            }
        }
        fail!(OutOfResources, "the kernel uses more buffers than the device can bind, too large to combine")
    }
}
