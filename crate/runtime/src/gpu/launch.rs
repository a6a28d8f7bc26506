//! Binds a slice's buffers and inputs, and dispatches it.

use super::Gpu;
use super::batch::Binding;
use super::memory::{Memory, Purpose};
use super::placement::Placement;
use super::shader::Code;
use crate::Result;
use crate::dispatch::Dispatch;
use crate::kernel::Bound;
use smallvec::SmallVec;
use std::rc::Rc;
use webcl_ir::Input;
use webcl_wgsl::{Content, Field, Layout, Source};

fn fill(bytes: &mut [u8], fields: &[Field], dispatch: &Dispatch, placement: &Placement, print_bytes: u32) {
    for &Field { offset, source } in fields {
        let mut put = |value: &[u8]| bytes[offset as usize..][..value.len()].copy_from_slice(value);
        let word = match source {
            Source::Value { arg, size } => {
                if let Bound::Value(value) = &dispatch.kernel.args[arg as usize] {
                    put(&value[..value.len().min(size as usize)]);
                }
                continue;
            }
            Source::Offset { arg } => placement.offset(dispatch.kernel, arg),
            Source::PrintfSize => print_bytes,
            Source::Size { arg } => dispatch.input(Input::Size { arg }),
            Source::Image { arg, field } => dispatch.input(Input::Image { arg, field }),
            Source::FirstGroup { dimension } => dispatch.input(Input::FirstGroup(dimension)),
            Source::GroupCount { dimension } => dispatch.input(Input::GroupCount(dimension)),
            Source::GlobalOffset { dimension } => dispatch.input(Input::GlobalOffset(dimension)),
            Source::WorkDim => dispatch.input(Input::WorkDim),
            Source::Meter { meter } => dispatch.input(Input::Meter(meter)),
        };
        put(&word.to_le_bytes());
    }
}

impl Gpu {
    pub(super) fn run_slice(&self, code: &Code, dispatch: &Dispatch) -> Result<()> {
        let (kernel, layout) = (dispatch.kernel, &code.shader.layout);
        let loaded = self.loaded(code, kernel.program())?;
        let placement = Placement::packed_as(kernel, self.limits.alignment, &code.passed);
        let packs = placement.packs.iter().map(|&size| self.temporary(size, Purpose::Storage));
        let packs = packs.collect::<Result<Vec<_>>>()?;
        let prints = layout.bindings.iter().any(|binding| binding.content == Content::Printf);
        let print = prints.then(|| self.print_buffer(kernel.program())).transpose()?;

        let (mut tables, mut inputs) = (loaded.tables.iter(), &[][..]);
        let bindings = layout.bindings.iter().filter_map(|binding| match &binding.content {
            Content::Inputs { fields, .. } => {
                inputs = fields;
                None
            }
            Content::Tables { .. } => Some(Binding::whole(tables.next()?, false)),
            Content::Printf => Some(Binding::whole(print.as_ref()?, true)),
            Content::Watchdog { .. } => {
                Some(Binding::whole(&Memory::of(dispatch.watch.as_ref()?.status), true))
            }
            Content::Findings { .. } => Some(Binding::whole(&Memory::of(dispatch.findings?), true)),
            Content::Buffer { args, written } => {
                let region = &placement.regions[placement.region_of(*args.first()?)?];
                let written = !written.is_empty();
                Some(match region.packed {
                    Some((pack, _)) => Binding::whole(&packs[pack], written),
                    None => Binding { memory: region.memory.clone(), range: region.range.clone(), written },
                })
            }
        });
        let bindings: SmallVec<[Binding; 8]> = bindings.collect();

        for region in &placement.regions {
            if let Some((pack, at)) = region.packed {
                self.copy_words(&region.memory, region.range.clone(), &packs[pack], at)?;
            }
        }
        let print_bytes = print.map_or(0, |memory| memory.size);
        let fill = |bytes: &mut [u8]| fill(bytes, inputs, dispatch, &placement, print_bytes);
        self.dispatch(&loaded.pipeline, &bindings, dispatch.slice.groups, fill)?;
        if !packs.is_empty() {
            self.unpack(layout, &placement, packs)?;
        } else if !prints {
            self.batch.borrow_mut().repeatable = Some(dispatch.slice.groups);
        }
        Ok(())
    }

    fn unpack(&self, layout: &Layout, placement: &Placement, packs: Vec<Rc<Memory>>) -> Result<()> {
        let written = layout.bindings.iter().flat_map(|binding| match &binding.content {
            Content::Buffer { written, .. } => &written[..],
            _ => &[],
        });
        for region in
            placement.regions_of(written.copied()).into_iter().map(|index| &placement.regions[index])
        {
            if let Some((pack, at)) = region.packed {
                let range = at..at + region.range.len() as u32;
                self.copy_words(&packs[pack], range, &region.memory, region.range.start)?;
            }
        }
        packs.into_iter().for_each(|pack| self.recycle(pack));
        Ok(())
    }
}
