//! Splits a long row of stores into several loops over the work-items, by putting barriers between them.
//!
//! A vector fills a quarter of a cache line, and a processor gathers the stores to only a few lines at a time. So a
//! loop that writes to many arrays side by side is slower than several loops that each write to a few.

use crate::shapes::{Shape, Shapes, is_private};
use webcl_ir::{Addressing, Block, Function, Inst, Module, ObjectId, Op, Space, Value};
use webcl_passes::lockstep::STEP;
use webcl_passes::usage;

/// Each loop has at most this many streams. A row is split only if it needs more than two loops.
const STREAMS: usize = 7;
/// Offsets belong to one stream if they are in the same stretch of this many bytes.
const STRETCH_BYTES: u32 = 1024;

/// A stream is the rising addresses that a store has from one work-item to the next. It is known by the store's
/// object, its index and the stretch of its offset.
type Stream = (ObjectId, Value, u32);

/// No function but the entry point writes to a buffer, so no other gets a barrier.
pub fn run(module: &Module, function: &mut Function, shapes: &Shapes) {
    // With barriers, all of a group's work-items would need room for their private arrays at once.
    if usage::objects(function).into_iter().any(|id| is_private(&module.objects[id])) {
        return;
    }
    let stream_of = |inst: &Inst| -> Option<Stream> {
        let Op::Store(access) = inst.op else { return None };
        let Addressing::Element { object, offset, .. } = access.addressing else { return None };
        let rises = matches!(shapes.of(inst.args[0]), Shape::Linear(1..));
        (rises && module.objects[object].space == Space::Global).then_some((
            object,
            inst.args[0],
            offset / STRETCH_BYTES,
        ))
    };
    split(&mut function.body, &stream_of);
}

/// All work-items enter the block. It is split only if they all reach its end, too.
fn split(block: &mut Block, stream_of: &dyn Fn(&Inst) -> Option<Stream>) {
    if block.insts.iter().rev().skip(1).any(usage::escapes) {
        return;
    }
    let mut streams = Vec::new();
    let mut row = vec![Vec::new()];
    for mut inst in std::mem::take(&mut block.insts) {
        if let Op::Scope(_) = inst.op {
            split(&mut inst.blocks[0], stream_of);
        }
        let stream = stream_of(&inst);
        let ends_row = stream.is_none() && !inst.op.is_pure();
        if let Some(stream) = stream.filter(|stream| !streams.contains(stream)) {
            if streams.len() == STREAMS {
                streams.clear();
                row.push(Vec::new());
            }
            streams.push(stream);
        }
        let barrier = Inst::new(STEP, &[], inst.span);
        row.last_mut().expect("a row has a part").push(inst);
        if ends_row {
            let is_long = row.len() > 2;
            for (index, part) in std::mem::replace(&mut row, vec![Vec::new()]).into_iter().enumerate() {
                block.insts.extend((is_long && index > 0).then(|| barrier.clone()));
                block.insts.extend(part);
            }
            streams.clear();
        }
    }
}
