//! Puts what the race check found into words.

use super::heap::address_of;
use crate::backend::dispatch::{Grid, KernelCall};
use crate::report::finding::{Finding, Rival};
use webcl_cpu::races::{Fault, Item, Kind, group_size};
use webcl_ir::{Diagnostic, Module, Object, ObjectId, Storage};
use webcl_passes::{Prepared, variables};

fn global_id(grid: &Grid, (group, index): Item) -> [u32; 3] {
    let [x, y, _] = group_size(grid.global, grid.local, group);
    let local = [index % x, index / x % y, index / (x * y)];
    [0, 1, 2].map(|d| grid.offset[d] + group[d] * grid.local[d] + local[d])
}

fn access(kind: Kind) -> &'static str {
    if kind == Kind::Read { "read" } else { "write" }
}

/// Gives the object that the source has at an address, and the offset in it if that is known.
fn locate<'a>(call: KernelCall, module: &'a Module, id: ObjectId, address: u32) -> (&'a Object, Option<u32>) {
    let object = &module.objects[id];
    let Storage::Buffer { arg, .. } = object.storage else { return (object, None) };
    let offset = call.memory(arg).map(|range| address - address_of(&range.allocation) - range.origin);
    let is_variables = arg as usize == call.signature.args.len();
    match offset.filter(|_| is_variables).and_then(|offset| variables::locate(module, offset)) {
        Some((variable, offset)) => (variable, Some(offset)),
        None => (object, offset),
    }
}

pub fn describe(call: KernelCall, prepared: &Prepared, fault: Fault, count: u32) -> Finding {
    let KernelCall { sources, grid, .. } = call;
    let name = |item| {
        let [x, y, z] = global_id(grid, item);
        format!("work-item ({x}, {y}, {z})")
    };
    let times = if count > 1 { format!(" (one of {count} here)") } else { String::new() };
    let plain = |diagnostic: &Diagnostic, item, rival| Finding {
        report: sources.report(diagnostic),
        access: "barrier",
        size: 0,
        work_item: global_id(grid, item),
        object: None,
        object_size: 0,
        offset: None,
        distance: None,
        count,
        rival,
    };
    let rival = |item, span: Option<_>, access| {
        Some(Rival {
            location: span.map(|span| sources.locate(span)),
            access,
            work_item: global_id(grid, item),
        })
    };
    match fault {
        Fault::Race { earlier: (other, first), later: (item, second), address } => {
            let (object, offset) = locate(call, &prepared.module, second.object, address);
            let [theirs, ours] = [first, second].map(|touch| match touch.kind {
                Kind::Atomic => "an atomic update".into(),
                kind => format!("a {}", access(kind)),
            });
            let why = if other.0 == item.0 {
                "no barrier fences it in between"
            } else {
                "they are in different work-groups"
            };
            let message = format!(
                "{} made {ours} of `{}` that races with {theirs} by {} at {}: {why}{times}",
                name(item),
                object.name,
                name(other),
                sources.locate(first.span)
            );
            let diagnostic =
                Diagnostic::error("data-race", second.span, message).see(first.span, "the other access");
            Finding {
                access: access(second.kind),
                size: second.size,
                object: Some(object.name.to_string()),
                object_size: call.size_of(object),
                offset: offset.map(Into::into),
                ..plain(&diagnostic, item, rival(other, Some(first.span), access(first.kind)))
            }
        }
        Fault::Divergence { waiting: (item, span), absent: (other, instead) } => {
            let went = instead
                .map_or("left the kernel".into(), |at| format!("went to the one at {}", sources.locate(at)));
            let message = format!("{} waits at this barrier, but {} {went}{times}", name(item), name(other));
            let mut diagnostic = Diagnostic::error("divergent-barrier", span, message);
            diagnostic.related.extend(instead.map(|at| (at, "the other barrier".into())));
            plain(&diagnostic, item, rival(other, instead, "barrier"))
        }
        Fault::Incomplete => {
            let message =
                "the launch changes too much memory for all of it to be checked for races; try a smaller one";
            plain(
                &Diagnostic::warning("race-check-incomplete", call.signature.span, message),
                ([0; 3], 0),
                None,
            )
        }
    }
}
