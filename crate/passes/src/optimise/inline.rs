//! Inlines calls. A function stays a function only if its result depends on its scalar arguments
//! alone, so that later passes see every pointer, barrier and launch input in the entry point, and may
//! treat the remaining calls as pure. `outline` gives a large function with pointers such a form.

use crate::Capabilities;
use crate::analysis::usage;
use crate::clone::Cloner;
use crate::optimise::outline::Outline;
use crate::rewrite::rewrite;
use webcl_ir::{
    Block, Builder, Convert, Diagnostic, Function, Inst, Module, Op, Space, Storage, Type, Value, Values,
};

/// A function this small costs no more than its call.
const TINY: usize = 16;
/// Up to this size, a function is inlined where constant arguments are likely to fold most of it.
const FOLDABLE: usize = 400;
/// Each inlined copy has its own private objects up to this size, and can turn them into scalars or not as
/// its own accesses allow. Larger ones are shared, since their lifetimes cannot overlap.
const OWN_OBJECT_BYTES: u32 = 1024;
pub const MAX_INSTRUCTIONS: usize = 1_000_000;
const MAX_EXPANDED: usize = 4_000_000;
const MAX_DEPTH: usize = 600;

/// Holds the facts that decide whether calls of a simplified function are inlined.
pub struct Summary {
    size: usize,
    depth: usize,
    /// Even one constant argument, such as a loop's count or an image's format, is likely to fold much of
    /// the function.
    specialises: bool,
    pub can_stay: bool,
    pub outline: Option<Outline>,
}

/// Says what becomes of the function that calls are inlined into.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    /// It may itself be inlined, where more is known of its pointers.
    Inner,
    /// It is not, so no `Invoke` may stay in it.
    Root,
    /// It is the entry point, before the kernel's own function is inlined.
    Entry,
}

impl Summary {
    /// With `loops_end`, the function's loops are known to end soon.
    pub fn of(module: &Module, function: &Function, capabilities: &Capabilities, loops_end: bool) -> Summary {
        let is_pointer = |&reg| function.regs[reg].ty.is_pointer();
        let objects = usage::objects(function);
        let privates =
            objects.iter().map(|&id| &module.objects[id]).filter(|object| object.is_private_variable());
        let private_bytes: u64 = privates.map(|object| u64::from(object.size).next_multiple_of(16)).sum();
        let must_inline = function.body.params.iter().any(is_pointer)
            || function.returns.iter().any(|ty| ty.is_pointer())
            || private_bytes > capabilities.max_private_bytes.into()
            || objects
                .iter()
                .any(|&id| !matches!(module.objects[id].space, Space::Private | Space::Constant))
            || function.body.any(&mut |inst| match inst.op {
                Op::Query(_) | Op::Input(_) | Op::Barrier { .. } | Op::Fence | Op::Print(_) => true,
                Op::Check(_) | Op::Invoke(_) | Op::Vote | Op::Collective(_) => true,
                // The watchdog must be able to end the work-item from there.
                Op::Loop(..) => !loops_end,
                Op::Convert(Convert::PtrToInt | Convert::IntToPtr) => true,
                Op::Load(_) | Op::Store(_) => matches!(function.components(inst).0, Type::Ptr(_)),
                _ => false,
            });
        Summary {
            size: function.body.size(),
            depth: function.body.depth(),
            specialises: function.builtin || function.body.any(&mut |inst| matches!(inst.op, Op::Loop(..))),
            can_stay: !must_inline && function.body.params.len() <= capabilities.max_parameters,
            outline: None,
        }
    }

    /// Returns the summary of a function that `outline` has made, which is never inlined.
    pub fn of_core() -> Summary {
        Summary { size: usize::MAX, depth: 0, specialises: false, can_stay: true, outline: None }
    }

    fn is_inlined_with(&self, args: &[Value]) -> bool {
        let constants = args.iter().filter(|arg| arg.reg().is_none()).count();
        let folds = constants == args.len() || (constants > 0 && self.specialises);
        !self.can_stay || self.size <= TINY || (folds && self.size <= FOLDABLE)
    }
}

/// Inlines the calls in `function` that must be inlined or gain from it. `summaries` has an item for each
/// function before this one, and any other stays. Returns whether any call was inlined or outlined.
pub fn run(
    module: &mut Module,
    function: &mut Function,
    summaries: &[Summary],
    caller: Caller,
) -> Result<bool, Diagnostic> {
    if !function.body.any(&mut |inst| matches!(inst.op, Op::Call(_) | Op::Invoke(_))) {
        return Ok(false);
    }
    let entry = caller == Caller::Entry;
    let mut size = function.body.size();
    let depth = function.body.depth();
    let mut fault = None;
    let mut inlined = false;
    rewrite(function, |b, inst, args| {
        let (Op::Call(callee) | Op::Invoke(callee)) = inst.op else { return None };
        let summary = summaries.get(callee.as_u32() as usize)?;
        if let Some(outline) = &summary.outline {
            if let Some(results) = outline.call(module, b, args) {
                inlined = true;
                return Some(results);
            } else if caller == Caller::Inner {
                return Some(b.emit(Op::Invoke(callee), args, &module.functions[callee].returns));
            }
        }
        if fault.is_some() || !(entry || summary.is_inlined_with(args)) {
            return None;
        }
        size += summary.size;
        let excess = if size > MAX_INSTRUCTIONS {
            format!("grows past the limit of {MAX_INSTRUCTIONS} instructions")
        } else if depth + summary.depth > MAX_DEPTH {
            format!("nests deeper than the limit of {MAX_DEPTH} levels")
        } else {
            inlined = true;
            return Some(splice(module, b, inst, args, entry));
        };
        fault = Some(Diagnostic::error(
            "inlining-limit",
            inst.span,
            format!("counting any calls that are inlined, the code {excess}"),
        ));
        None
    });
    fault.map_or(Ok(inlined), Err)
}

/// Replaces a call with a copy of its callee. If the call `is_last` in a function with no result, the
/// callee's returns stay returns.
fn splice(module: &mut Module, b: &mut Builder, call: &Inst, args: &[Value], is_last: bool) -> Values {
    let (Op::Call(callee) | Op::Invoke(callee)) = call.op else { unreachable!("only calls are inlined") };
    let callee = &module.functions[callee];
    let mut cloner =
        Cloner { source: Some(callee), span: callee.builtin.then_some(call.span), ..Cloner::default() };
    for id in usage::objects(callee) {
        let object = &module.objects[id];
        if object.space == Space::Private
            && object.storage == Storage::Variable
            && object.size <= OWN_OBJECT_BYTES
        {
            cloner.objects.insert(id, module.objects.push(object.clone()));
        }
    }
    cloner.bind(&callee.body.params, args);
    let label = b.function.label();
    let insts = callee.body.insts.iter().map(|inst| cloner.inst(&mut b.function, inst)).collect();
    let mut body = Block { insts, ..Block::default() };
    body.walk_mut(&mut |inst| {
        if inst.op == Op::Return && !is_last {
            inst.op = Op::Break(label);
        }
        if callee.builtin {
            inst.results.iter().for_each(|&reg| b.function.regs[reg].name = None);
        }
    });
    b.construct(Op::Scope(label), &[], vec![body], &callee.returns)
}

/// Refuses a module that would be too large with all its calls inlined, as a later compiler may inline
/// them.
pub fn check_growth(module: &Module) -> Result<(), Diagnostic> {
    let mut sizes: Vec<usize> = Vec::new();
    for function in module.functions.values() {
        let mut size = 0;
        let mut fault = None;
        function.body.walk(&mut |inst| {
            if fault.is_none() {
                size += if let Op::Call(callee) = inst.op { sizes[callee.as_u32() as usize] } else { 1 };
                fault = (size > MAX_EXPANDED).then_some(inst.span);
            }
        });
        if let Some(span) = fault {
            let message = format!(
                "with all calls inlined, the code grows past the limit of {MAX_EXPANDED} instructions"
            );
            return Err(Diagnostic::error("inlining-limit", span, message));
        }
        sizes.push(size);
    }
    Ok(())
}
