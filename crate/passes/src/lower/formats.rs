//! Compiles in the formats of images, so that the library's code for every other format folds away.
//!
//! An image can only be passed on from parameter to parameter. Each function that takes images is copied for the
//! formats that its callers give it. The code for other formats then goes before it is inlined, and not once for each
//! call in the kernel.

use crate::optimise::inline::MAX_INSTRUCTIONS;
use crate::rewrite::{one, rewrite};
use crate::{Passed, Variant};
use rustc_hash::FxHashMap;
use webcl_ir::{FuncId, ImageField, Module, Op, Storage, Value};

/// A format is a channel order and a channel type.
type Format = (u32, u32);
/// There is an item for each parameter of a function, which is empty unless that is an image of known format.
type Formats = Vec<Option<Format>>;

/// Leaves the functions out of order, with the originals of the copies still among them. Returns whether any format
/// is known.
pub fn run(module: &mut Module, variant: &Variant) -> bool {
    let arguments = argument_formats(module, variant);
    if arguments.is_empty() {
        return false;
    }
    let mut copies = Copies::default();
    answer(module, module.kernels[0].function, arguments, &mut copies);
    while let Some((id, formats)) = copies.unanswered.pop() {
        let params = module.functions[id].body.params.iter().zip(formats);
        let images = params.filter_map(|(&param, format)| Some((param.into(), format?))).collect();
        answer(module, id, images, &mut copies);
    }
    true
}

fn argument_formats(module: &Module, variant: &Variant) -> FxHashMap<Value, Format> {
    let images = module.objects.iter().filter_map(|(id, object)| {
        let Storage::Buffer { arg, .. } = object.storage else { return None };
        let &Passed::Image { format, .. } = variant.args.get(arg as usize)? else { return None };
        Some((module.address(id), format?))
    });
    images.collect()
}

#[derive(Default)]
struct Copies {
    all: FxHashMap<(FuncId, Formats), FuncId>,
    unanswered: Vec<(FuncId, Formats)>,
    instructions: usize,
}

impl Copies {
    /// Once the copies are more than could be inlined, this gives the original, which reads formats at run time.
    fn get(&mut self, module: &mut Module, original: FuncId, formats: Formats) -> FuncId {
        if formats.iter().all(Option::is_none) || self.instructions > MAX_INSTRUCTIONS {
            return original;
        }
        *self.all.entry((original, formats)).or_insert_with_key(|(_, formats)| {
            self.instructions += module.functions[original].body.size();
            let copy = module.functions.push(module.functions[original].clone());
            self.unanswered.push((copy, formats.clone()));
            copy
        })
    }
}

/// Answers a function's questions about the formats of `images`, and has it call the copies for those formats.
fn answer(module: &mut Module, id: FuncId, mut images: FxHashMap<Value, Format>, copies: &mut Copies) {
    let mut function = std::mem::take(&mut module.functions[id]);
    // An image's parameter is kept in a variable that nothing else is stored in. The keys are their addresses.
    let mut variables = FxHashMap::default();
    function.body.walk_mut(&mut |inst| match &mut inst.op {
        Op::Store(_) => variables.extend(images.get(&inst.args[2]).map(|&format| (inst.args[0], format))),
        Op::Load(_) => {
            images.extend(variables.get(&inst.args[0]).map(|&format| (inst.results[0].into(), format)))
        }
        Op::Call(callee) => {
            *callee =
                copies.get(module, *callee, inst.args.iter().map(|arg| images.get(arg).copied()).collect())
        }
        _ => {}
    });
    rewrite(&mut function, |_, inst, _| match inst.op {
        Op::ImageInfo(ImageField::ChannelOrder) => one(Value::u32(images.get(&inst.args[0])?.0)),
        Op::ImageInfo(ImageField::ChannelType) => one(Value::u32(images.get(&inst.args[0])?.1)),
        _ => None,
    });
    module.functions[id] = function;
}
