//! Reports what becomes of the guard of each access in the source.

use crate::analysis::probe::{Probe, has_guard};
use crate::analysis::usage;
use crate::pipeline::prepare_with;
use crate::{Prepared, Settings};
use std::collections::BTreeMap;
use webcl_ir::{Convert, Diagnostic, Input, Inst, Kernel, Module, Op, Span, Storage, Value};

/// A guard counts as provable at launch if one of these launches proves it. Each pair is the number of
/// groups in every dimension and the value of every scalar.
const TRIAL_LAUNCHES: [(u32, u32); 4] = [(2, 64), (2, 2), (1, 1), (1, 0)];
const TRIAL_BUFFER_BYTES: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    Proved,
    /// The host checks the launch's sizes and arguments, and leaves the guard out if they fit.
    AtLaunch,
    Remains,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub span: Span,
    pub write: bool,
    /// These are the names of the objects that the access may reach.
    pub objects: Vec<String>,
    pub guard: Guard,
    pub reason: &'static str,
}

/// Returns the accesses in source order. One that was copied, by inlining or unrolling, has its worst
/// copy's outcome.
pub fn accesses(program: &Module, kernel: &Kernel, settings: Settings) -> Result<Vec<Outcome>, Diagnostic> {
    let prepared = prepare_with(program, kernel, settings, &mut |_, _, _| {}, false)?;
    let mut found = BTreeMap::new();
    let key = |inst: &Inst| (inst.span.file, inst.span.start, inst.span.end, !matches!(inst.op, Op::Load(_)));
    for (inst, guard, reason) in classify(&prepared) {
        let object = inst.op.access().and_then(|access| Some(&prepared.module.objects[access.object()?]));
        let Some(object) =
            object.filter(|object| !matches!(object.storage, Storage::Print | Storage::Findings))
        else {
            continue;
        };
        let first = Outcome { span: inst.span, write: key(inst).3, objects: Vec::new(), guard, reason };
        let outcome = found.entry(key(inst)).or_insert(first);
        if guard > outcome.guard {
            outcome.guard = guard;
            outcome.reason = reason;
        }
        if !outcome.objects.iter().any(|name| **name == *object.name) {
            outcome.objects.push(object.name.to_string());
        }
    }
    let functions =
        usage::callees_first(program, kernel.function).into_iter().map(|id| &program.functions[id]);
    for function in functions.filter(|function| !function.builtin) {
        function.body.walk(&mut |inst| {
            if inst.op.access().is_some() && inst.args[0].reg().is_some() {
                let reason =
                    "no access is left: it became a register, is shared with an equal one, or has no effect";
                let span = inst.span;
                let write = key(inst).3;
                found.entry(key(inst)).or_insert(Outcome {
                    span,
                    write,
                    objects: Vec::new(),
                    guard: Guard::Proved,
                    reason,
                });
            }
        });
    }
    Ok(found.into_values().collect())
}

fn classify(prepared: &Prepared) -> Vec<(&Inst, Guard, &'static str)> {
    let probe = Probe::of(prepared);
    let entry = prepared.entry();
    let trials = TRIAL_LAUNCHES.map(|(groups, scalar)| {
        let input = |input| match input {
            Input::GroupCount(_) => Some(groups),
            Input::GlobalOffset(_) => Some(0),
            Input::Size { .. } | Input::PrintSize => Some(TRIAL_BUFFER_BYTES),
            _ => Some(scalar),
        };
        probe.run(prepared, &input).proved
    });
    let loaded = usage::derived(entry, |inst| inst.op.access().is_some());
    let computed =
        usage::derived(entry, |inst| matches!(inst.op, Op::Convert(Convert::FToS | Convert::FToU)));
    let mut all = Vec::new();
    let mut guards = 0..;
    for function in prepared.module.functions.values() {
        let is_entry = std::ptr::eq(function, entry);
        function.body.walk(&mut |inst| {
            if inst.op.access().is_none() {
                return;
            }
            let number = (is_entry && has_guard(inst)).then(|| guards.next()).flatten();
            let from = |set: &cranelift_entity::EntitySet<_>| {
                is_entry && inst.args[0].reg().is_some_and(|reg| set.contains(reg))
            };
            let (guard, reason) = match inst.args[1] {
                Value::TRUE => (Guard::Proved, "every value of the index is inside the object"),
                _ if number.is_some_and(|number| trials.iter().any(|proved| proved.contains(number))) => {
                    (Guard::AtLaunch, "the index's extremes follow from the launch's sizes and arguments")
                }
                _ if from(&loaded) => (Guard::Remains, "the index depends on data read from memory"),
                _ if from(&computed) => (Guard::Remains, "the index is converted from a float"),
                _ => (Guard::Remains, "the conditions around it do not keep the index inside the object"),
            };
            all.push((inst, guard, reason));
        });
    }
    all
}
