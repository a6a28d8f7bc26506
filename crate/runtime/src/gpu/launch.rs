//! Turns a launch into dispatches.

use super::Gpu;
use super::batch::Binding;
use super::memory::{Memory, Purpose};
use super::placement::Placement;
use super::variants::{Compiled, Loaded};
use crate::error::fail;
use crate::kernel::Bound;
use crate::range::Grid;
use crate::{Kernel, Result};
use smallvec::SmallVec;
use std::rc::Rc;
use webcl_passes::{MAX_GROUPS, Variant};
use webcl_wgsl::{Content, Field, Layout, MAX_ADDRESSED_BYTES, Source};

/// Any range in one dimension fits. One that does not has over 2^36 work-groups.
const MAX_DISPATCHES: u64 = 1 << 20;

/// What the inputs of a dispatch are taken from.
struct Inputs<'a> {
    kernel: &'a Kernel,
    grid: &'a Grid,
    placement: &'a Placement,
    print_bytes: u32,
}

impl Inputs<'_> {
    fn fill(&self, fields: &[Field], first_group: [u32; 3], bytes: &mut [u8]) {
        let bound = |arg: u32| &self.kernel.args[arg as usize];
        for &Field { offset, source } in fields {
            let mut put = |value: &[u8]| bytes[offset as usize..][..value.len()].copy_from_slice(value);
            let word = match source {
                Source::Value { arg, size } => {
                    if let Bound::Value(value) = bound(arg) {
                        put(&value[..value.len().min(size as usize)]);
                    }
                    continue;
                }
                Source::Size { arg } => bound(arg).buffer().map_or(0, |buffer| buffer.size),
                Source::Offset { arg } => self.placement.offset(self.kernel, arg),
                Source::Image { arg, field } => match bound(arg) {
                    Bound::Image(image) => image.descriptor().field(field),
                    _ => 0,
                },
                Source::FirstGroup { dimension } => first_group[usize::from(dimension)],
                Source::GroupCount { dimension } => self.grid.groups[usize::from(dimension)],
                Source::GlobalOffset { dimension } => self.grid.offset[usize::from(dimension)],
                Source::WorkDim => self.grid.dimensions,
                Source::PrintfSize => self.print_bytes,
            };
            put(&word.to_le_bytes());
        }
    }
}

/// The regions that a shader reaches, or with `only_written` those that it may change.
fn regions_in(layout: &Layout, placement: &Placement, only_written: bool) -> Vec<usize> {
    let args = layout.bindings.iter().flat_map(|binding| match &binding.content {
        Content::Buffer { written, .. } if only_written => &written[..],
        Content::Buffer { args, .. } => args,
        _ => &[],
    });
    let mut regions: Vec<_> = args.filter_map(|&arg| placement.region_of(arg)).collect();
    regions.sort_unstable();
    regions.dedup();
    regions
}

/// The first group and the size of each dispatch.
fn slices(groups: [u32; 3]) -> impl Iterator<Item = ([u32; 3], [u32; 3])> {
    let starts = move |dimension: usize| (0..groups[dimension]).step_by(MAX_GROUPS as usize);
    starts(2)
        .flat_map(move |z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])))
        .map(move |first| (first, [0, 1, 2].map(|i| MAX_GROUPS.min(groups[i] - first[i]))))
}

impl Gpu {
    pub(super) fn launch_kernel(&self, kernel: &Kernel, grid: &Grid) -> Result<()> {
        let dispatches: u64 =
            grid.groups.iter().map(|groups| u64::from(groups.div_ceil(MAX_GROUPS))).product();
        if dispatches > MAX_DISPATCHES {
            fail!(OutOfResources, "{:?} work-groups are too many for one launch", grid.groups);
        }
        let (compiled, placement) = self.place(kernel, grid, dispatches > 1 || grid.offset != [0; 3])?;
        let (loaded, layout) = (self.load(&compiled)?, &compiled.shader.layout);
        let packs = placement.packs.iter().map(|&size| self.temporary(size, Purpose::Storage));
        let packs = packs.collect::<Result<Vec<_>>>()?;
        let prints = layout.bindings.iter().any(|binding| binding.content == Content::Printf);
        let print = prints.then(|| self.print_buffer(kernel.program())).transpose()?;
        let bindings = bindings(layout, loaded, &placement, &packs, print.as_ref());
        let fields = layout.bindings.iter().find_map(|binding| match &binding.content {
            Content::Inputs { fields, .. } => Some(&fields[..]),
            _ => None,
        });
        let print_bytes = print.map_or(0, |memory| memory.size);
        let inputs = Inputs { kernel, grid, placement: &placement, print_bytes };

        for region in &placement.regions {
            if let Some((pack, at)) = region.packed {
                self.copy_words(&region.memory, region.range.clone(), &packs[pack], at)?;
            }
        }
        for (first, groups) in slices(grid.groups) {
            let fill = |bytes: &mut [u8]| inputs.fill(fields.unwrap_or_default(), first, bytes);
            self.dispatch(&loaded.pipeline, &bindings, groups, fill)?;
        }
        if !packs.is_empty() {
            self.unpack(layout, &placement, packs)?;
        }
        Ok(())
    }

    /// Finds a shader, and a place for each buffer, that are within the device's limits.
    fn place(&self, kernel: &Kernel, grid: &Grid, sliced: bool) -> Result<(Rc<Compiled>, Placement)> {
        let mut placement = Placement::new(kernel, self.limits.alignment);
        let compile = |placement: &Placement| {
            self.compiled(kernel, Variant { local_size: grid.local, args: placement.passed(kernel), sliced })
        };
        let mut compiled = compile(&placement)?;
        // Once buffers share a binding the compiler knows less, and may keep one that it had dropped.
        let mut saved = 0;
        while let excess @ 1.. = compiled.storage_bindings().saturating_sub(self.limits.storage_bindings) {
            let used = regions_in(&compiled.shader.layout, &placement, false);
            saved += excess;
            placement = Placement::new(kernel, self.limits.alignment);
            placement.pack(used, saved, self.limits.buffer_bytes)?;
            compiled = compile(&placement)?;
        }
        if compiled.shader.uses_addresses {
            let total: u64 = kernel.args.iter().filter_map(Bound::buffer).map(|buffer| buffer.size()).sum();
            if total > MAX_ADDRESSED_BYTES {
                fail!(
                    OutOfResources,
                    "`{}` turns pointers into integers, so its buffers can total {MAX_ADDRESSED_BYTES} bytes, \
                     not {total}",
                    kernel.name()
                );
            }
        }
        Ok((compiled, placement))
    }

    fn unpack(&self, layout: &Layout, placement: &Placement, packs: Vec<Rc<Memory>>) -> Result<()> {
        for region in regions_in(layout, placement, true).into_iter().map(|index| &placement.regions[index]) {
            if let Some((pack, at)) = region.packed {
                let range = at..at + region.range.len() as u32;
                self.copy_words(&packs[pack], range, &region.memory, region.range.start)?;
            }
        }
        packs.into_iter().for_each(|pack| self.recycle(pack));
        Ok(())
    }
}

/// What goes in each of the layout's bindings, but for the inputs.
fn bindings(
    layout: &Layout,
    loaded: &Loaded,
    placement: &Placement,
    packs: &[Rc<Memory>],
    print: Option<&Rc<Memory>>,
) -> SmallVec<[Binding; 8]> {
    let mut tables = loaded.tables.iter();
    let bind = |binding: &webcl_wgsl::Binding| match &binding.content {
        Content::Inputs { .. } => None,
        Content::Tables { .. } => Some(Binding::whole(tables.next()?, false)),
        Content::Printf => Some(Binding::whole(print?, true)),
        Content::Buffer { args, written } => {
            let region = &placement.regions[placement.region_of(*args.first()?)?];
            let written = !written.is_empty();
            Some(match region.packed {
                Some((pack, _)) => Binding::whole(&packs[pack], written),
                None => Binding { memory: region.memory.clone(), range: region.range.clone(), written },
            })
        }
    };
    layout.bindings.iter().filter_map(bind).collect()
}
