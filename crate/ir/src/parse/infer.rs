//! Infers what the text leaves out: the types of results, variables and `null`, and which of several
//! functions with one name a call means.

use crate::{Block, FuncId, Function, Inst, Module, Op, Reg, Space, Type, Value};
use rustc_hash::FxHashMap;

/// The parser gives every `null` this value. It stays where the context accepts any pointer.
pub const UNTYPED_NULL: Value = Value::Const(Type::Ptr(Space::Private), 0);

struct Signature {
    name: String,
    params: Vec<Type>,
    /// A function that never returns, such as a prototype, has the results that its callers expect.
    returns: Option<Vec<Type>>,
}

/// Each call's `FuncId` is an index into `callees` before, and names a function after.
pub fn complete(module: &mut Module, callees: &[&str]) -> Result<(), String> {
    let mut signatures: Vec<_> = module.functions.values().map(signature).collect();
    for function in module.functions.values_mut() {
        infer_variables(function);
        resolve_calls(function, callees, &mut signatures)?;
    }
    for (function, signature) in module.functions.values_mut().zip(&signatures) {
        function.returns = signature.returns.clone().unwrap_or_default();
        type_nulls(function, &signatures);
    }
    Ok(())
}

fn types_of(function: &Function, regs: &[Reg]) -> Vec<Type> {
    regs.iter().map(|&reg| function.regs[reg].ty).collect()
}

/// The first `return` gives the results, but for those that it gives as `null`.
fn signature(function: &Function) -> Signature {
    let mut returned: Option<Vec<Value>> = None;
    function.body.walk(&mut |inst| {
        if inst.op == Op::Return {
            let values = returned.get_or_insert_with(|| inst.args.to_vec());
            let nulls = values.iter_mut().zip(&inst.args).filter(|(value, _)| **value == UNTYPED_NULL);
            nulls.for_each(|(value, &other)| *value = other);
        }
    });
    Signature {
        name: function.name.clone(),
        params: types_of(function, &function.body.params),
        returns: returned.map(|values| values.iter().map(|&value| function.type_of(value)).collect()),
    }
}

fn infer_variables(function: &mut Function) {
    let mut types = FxHashMap::default();
    function.body.walk(&mut |inst| match (inst.op, &inst.args[..], &inst.results[..]) {
        (Op::Get(var), _, &[result]) => {
            types.entry(var).or_insert(function.regs[result].ty);
        }
        (Op::Set(var), &[value], _) if value != UNTYPED_NULL => {
            types.entry(var).or_insert(function.type_of(value));
        }
        _ => {}
    });
    for (var, ty) in types {
        function.vars[var].ty = ty;
    }
}

/// A call means the first function of its name whose signature fits, or else the first of its name.
fn resolve_calls(
    function: &mut Function,
    callees: &[&str],
    signatures: &mut [Signature],
) -> Result<(), String> {
    let mut outcome = Ok(());
    let mut body = std::mem::take(&mut function.body);
    body.walk_mut(&mut |inst| {
        let Op::Call(index) = inst.op else { return };
        let name = callees[index.as_u32() as usize];
        let results = types_of(function, &inst.results);
        let accepts = |(&ty, &arg): (&Type, &Value)| {
            ty == function.type_of(arg) || ty.is_pointer() && arg == UNTYPED_NULL
        };
        let fits = |signature: &Signature| {
            signature.params.len() == inst.args.len()
                && signature.params.iter().zip(&inst.args).all(accepts)
                && signature.returns.as_ref().is_none_or(|returns| *returns == results)
        };
        let namesakes = signatures.iter_mut().enumerate().filter(|(_, signature)| signature.name == name);
        match namesakes.min_by_key(|(_, signature)| !fits(signature)) {
            Some((position, signature)) => {
                signature.returns.get_or_insert(results);
                inst.op = Op::Call(FuncId::from_u32(position as u32));
            }
            None => outcome = Err(format!("in {}: there is no function `{name}`", function.name)),
        }
    });
    function.body = body;
    outcome
}

/// Gives each `null` the pointer type that its instruction expects there.
fn type_nulls(function: &mut Function, signatures: &[Signature]) {
    let mut body = std::mem::take(&mut function.body);
    let mut jumps: FxHashMap<Op, Vec<Type>> = FxHashMap::default();
    let loop_params = |blocks: &[Block]| blocks.first().map(|block| types_of(function, &block.params));
    body.walk_mut(&mut |inst| {
        if let Some(label) = inst.op.label() {
            jumps.insert(Op::Break(label), types_of(function, &inst.results));
            jumps.insert(Op::Continue(label), loop_params(&inst.blocks).unwrap_or_default());
        }
        let expected = match inst.op {
            Op::Break(_) | Op::Continue(_) => jumps.get(&inst.op).cloned().unwrap_or_default(),
            Op::Loop(..) => loop_params(&inst.blocks).unwrap_or_default(),
            Op::Return => function.returns.clone(),
            Op::Call(id) => signatures[id.as_u32() as usize].params.clone(),
            Op::Set(var) => vec![function.vars[var].ty],
            _ => other_pointer(function, inst).map_or(Vec::new(), |ty| vec![ty; inst.args.len()]),
        };
        for (arg, ty) in inst.args.iter_mut().zip(expected) {
            if *arg == UNTYPED_NULL && ty.is_pointer() {
                *arg = Value::zero(ty);
            }
        }
    });
    function.body = body;
}

/// The type of the last pointer, other than `null`, among an instruction's operands and results.
fn other_pointer(function: &Function, inst: &Inst) -> Option<Type> {
    let values = inst.args.iter().copied().chain(inst.results.iter().map(|&reg| reg.into()));
    values
        .filter(|&value| value != UNTYPED_NULL)
        .map(|value| function.type_of(value))
        .rfind(|ty| ty.is_pointer())
}
