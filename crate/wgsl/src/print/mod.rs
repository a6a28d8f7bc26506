//! Writes legalised IR as WGSL that a person can read.

mod access;
mod expr;
mod function;
mod globals;
mod inputs;
mod names;
mod statement;
mod survey;
mod values;

use crate::legalise::Legal;
use crate::{Layout, LocalArg, Shader, Target};
use globals::Globals;
use statement::Text;
use webcl_ir::{Diagnostic, Function, Type};
use webcl_passes::{Doubles, Passed, Variant};

/// Tint refuses statements that nest deeper than this.
const MAX_STATEMENT_DEPTH: usize = 127;

pub fn shader(legal: Legal, variant: &Variant, target: &Target) -> Result<Shader, Diagnostic> {
    let globals = Globals::new(&legal);
    let kernel = &legal.module.kernels[0];
    let mut code = Text::default();
    for id in globals.functions.iter().map(|function| function.id) {
        for declaration in function::print(&globals, id) {
            if declaration.depth() > MAX_STATEMENT_DEPTH {
                let span = legal.module.functions[id].span;
                return Err(Diagnostic::error(
                    "nesting-limit",
                    span,
                    "loops are nested too deeply for WebGPU",
                ));
            }
            code.end_line();
            declaration.write(&mut code, 0);
        }
    }
    let (declarations, bindings) = globals.declare();
    let local_args = variant.args.iter().zip(0..).filter_map(|(passed, arg)| match *passed {
        Passed::Local { bytes } => Some(LocalArg { arg, bytes }),
        _ => None,
    });
    let layout = Layout {
        version: 1,
        entry_point: globals.function(kernel.function).name.clone(),
        local_size: variant.local_size,
        local_args: local_args.collect(),
        local_bytes: globals.local_bytes(),
        bindings,
        formats: None,
    };
    let floats = [
        (target.floats.halves, Type::F16, "f16"),
        (target.floats.doubles != Doubles::Software, Type::F64, "wgpu_f64"),
    ];
    let mut head = String::new();
    for (is_native, ty, extension) in floats {
        if is_native && legal.module.functions.values().any(|function| mentions(function, ty)) {
            head += &format!("enable {extension};\n\n");
        }
    }
    if legal.group.max_lanes.is_some() && target.subgroups.is_some_and(|subgroups| subgroups.needs_directive)
    {
        // Some versions of Tint do not know that a subgroup's vote is the same in all its lanes.
        head += "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n\n";
    }
    let whole = head + &declarations + &globals.helpers(&code.text) + &code.text;
    let wgsl = whole.trim_start().to_owned();
    let total = wgsl.lines().count() as u32;
    let lines = code.spans.iter().map(|&(line, span)| (total + line - code.lines, span)).collect();
    let Legal { groups_per_workgroup, warnings, watched, .. } = legal;
    Ok(Shader { wgsl, layout, groups_per_workgroup, lines, warnings, watched })
}

fn mentions(function: &Function, ty: Type) -> bool {
    function.regs.values().any(|info| info.ty == ty)
        || function.body.any(&mut |inst| inst.args.iter().any(|&arg| function.type_of(arg) == ty))
}
