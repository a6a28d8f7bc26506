//! Finds how a kernel uses its ids and its images, from the built-ins that it calls.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use webcl_ir::{ArgumentKind, FuncId, Kernel, Module, Op, Value};

/// Tells in how many dimensions a kernel asks for ids by a constant.
pub fn dimensions(module: &Module, kernel: &Kernel) -> u32 {
    let mut dimensions = 1;
    let mut pending = vec![kernel.function];
    let mut visited = FxHashSet::default();
    while let Some(id) = pending.pop() {
        module.functions[id].body.walk(&mut |inst| {
            let Op::Call(id) = inst.op else { return };
            let callee = &module.functions[id];
            if !callee.builtin {
                pending.extend(visited.insert(id).then_some(id));
                return;
            }
            if ["get_global_id", "get_local_id", "get_group_id"].contains(&&*callee.name)
                && let Some(dimension @ 0..3) = inst.args[0].bits()
            {
                dimensions = dimensions.max(dimension as u32 + 1);
            }
        });
    }
    dimensions
}

/// The type in which a kernel reads or writes an image's pixels. OpenCL leaves the result undefined unless the
/// image's channels are of that kind.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum PixelType {
    Float,
    Signed,
    Unsigned,
}

/// Follows a kernel's argument through calls to the `read_image` and `write_image` built-ins.
pub fn pixel_type(module: &Module, kernel: &Kernel, index: usize) -> Option<PixelType> {
    if !matches!(kernel.args[index].kind, ArgumentKind::Image { .. }) {
        return None;
    }
    let parameters_taken = |kind: &ArgumentKind| match kind {
        ArgumentKind::Value(number) => number.components as usize,
        _ => 1,
    };
    let position = kernel.args[..index].iter().map(|arg| parameters_taken(&arg.kind)).sum();
    let mut pending: Vec<(FuncId, usize)> = vec![(kernel.function, position)];
    let mut visited = FxHashSet::default();
    let mut found = vec![];
    while let Some((id, position)) = pending.pop() {
        let function = &module.functions[id];
        if function.builtin {
            match function.name.strip_prefix("read_image").or(function.name.strip_prefix("write_image")) {
                Some("f" | "h") => found.push(PixelType::Float),
                Some("i") => found.push(PixelType::Signed),
                Some("ui") => found.push(PixelType::Unsigned),
                _ => {}
            }
        } else if visited.insert((id, position)) {
            // The front end keeps a parameter in a variable, so these are the image and the variable's address.
            let mut aliases = FxHashSet::from_iter([Value::from(function.body.params[position])]);
            function.body.walk(&mut |inst| match inst.op {
                Op::Store(_) if aliases.contains(&inst.args[2]) => _ = aliases.insert(inst.args[0]),
                Op::Load(_) if aliases.contains(&inst.args[0]) => _ = aliases.insert(inst.results[0].into()),
                Op::Call(callee) => {
                    let positions = (0..inst.args.len()).filter(|&at| aliases.contains(&inst.args[at]));
                    pending.extend(positions.map(|position| (callee, position)));
                }
                _ => {}
            });
        }
    }
    found.first().copied().filter(|&first| found.iter().all(|&other| other == first))
}
