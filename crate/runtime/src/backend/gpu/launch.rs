//! Binds a slice's buffers and inputs, and dispatches it.

use super::batch::{Binding, Recorder};
use super::memory::{Memory, Purpose};
use super::placement::Placement;
use super::shader::{Code, Loaded};
use crate::backend::dispatch::{Argument, DeviceRange, Dispatch};
use crate::report::error::Result;
use smallvec::SmallVec;
use std::rc::Rc;
use webcl_wgsl::{BindingType, Content, Field, Layout, Source};

fn fill(bytes: &mut [u8], fields: &[Field], dispatch: &Dispatch, placement: &Placement) {
    for &Field { offset, source, input } in fields {
        let mut put = |value: &[u8]| bytes[offset as usize..][..value.len()].copy_from_slice(value);
        let word = match source {
            Source::Value { arg, size } => {
                if let Argument::Value(value) = &dispatch.call.args[arg as usize] {
                    put(&value[..value.len().min(size as usize)]);
                }
                continue;
            }
            Source::Offset { arg } => placement.offset(dispatch.call, arg),
            _ => dispatch.input(input),
        };
        put(&word.to_le_bytes());
    }
}

pub fn run(recorder: &Recorder, code: &Code, loaded: &Loaded, dispatch: &Dispatch) -> Result<()> {
    let layout = &code.shader.layout;
    let placement = Placement::packed_as(dispatch.call, recorder.device.limits.alignment, &code.passed);
    let packs = placement.packs.iter().map(|&size| recorder.pool.take(size, Purpose::Storage));
    let packs = packs.collect::<Result<Vec<_>>>()?;

    let own = |buffer: &DeviceRange| Binding::whole(&Memory::of(&buffer.allocation), true);
    let mut tables = loaded.tables.iter();
    let mut inputs = &[][..];
    let bindings = layout.bindings.iter().filter_map(|binding| match &binding.content {
        Content::Inputs { fields, .. } => {
            inputs = fields;
            None
        }
        Content::Tables { .. } => Some(Binding::whole(tables.next()?, false)),
        Content::Variables { .. } | Content::Packed { .. } => unreachable!("only `translate` gives these"),
        Content::Spill { .. } => dispatch.spill.map(own),
        Content::Printf => dispatch.printf.map(own),
        Content::Watchdog { .. } => Some(own(&dispatch.metering?.status)),
        Content::Suspended => Some(Binding::whole(
            &Memory::of(&dispatch.suspended?.allocation),
            binding.ty == BindingType::Storage,
        )),
        Content::Findings { .. } => dispatch.findings.map(own),
        Content::Buffer { args, written } => {
            let segment = &placement.segments[placement.segment_of(*args.first()?)?];
            let written = !written.is_empty();
            Some(match segment.packed {
                Some((pack, _)) => Binding::whole(&packs[pack], written),
                None => Binding { memory: segment.memory.clone(), range: segment.range.clone(), written },
            })
        }
    });
    let bindings: SmallVec<[Binding; 8]> = bindings.collect();

    for segment in &placement.segments {
        if let Some((pack, at)) = segment.packed {
            recorder.copy_words(&segment.memory, segment.range.clone(), &packs[pack], at)?;
        }
    }
    let fill = |bytes: &mut [u8]| fill(bytes, inputs, dispatch, &placement);
    let mut workgroups = dispatch.slice.groups;
    workgroups[0] = workgroups[0].div_ceil(code.shader.groups_per_workgroup);
    recorder.dispatch(&loaded.pipeline, &bindings, workgroups, &fill)?;
    if packs.is_empty() {
        recorder.allow_repeat(workgroups);
        return Ok(());
    }
    unpack(recorder, layout, &placement, packs)
}

fn unpack(recorder: &Recorder, layout: &Layout, placement: &Placement, packs: Vec<Rc<Memory>>) -> Result<()> {
    let written = layout.bindings.iter().flat_map(|binding| match &binding.content {
        Content::Buffer { written, .. } => &written[..],
        _ => &[],
    });
    for segment in placement.segments_of(written.copied()).into_iter().map(|index| &placement.segments[index])
    {
        if let Some((pack, at)) = segment.packed {
            let range = at..at + segment.range.len() as u32;
            recorder.copy_words(&packs[pack], range, &segment.memory, segment.range.start)?;
        }
    }
    packs.into_iter().for_each(|pack| recorder.pool.recycle(pack));
    Ok(())
}
