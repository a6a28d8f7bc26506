//! Keeps a large function from being copied for each of its many calls, although it takes pointers.
//!
//! If the function reaches private memory only at constant offsets from those pointers, it gets a *core*: a
//! copy that takes the scalars at those offsets as arguments, and returns the ones that it writes. A call
//! becomes loads, a call of the core and stores, once its pointers are known and shown not to overlap. Until
//! then it is an `Invoke`, and if that never happens it is inlined after all.

use crate::analysis::ranges::{self, Facts};
use crate::analysis::usage;
use crate::clone::Cloner;
use crate::optimise::aggregates::first_byte;
use crate::rewrite::{reopen, resume};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use webcl_ir::{
    Access, Block, Builder, FuncId, Function, Inst, Module, Object, ObjectId, Op, Reg, Shape, Space, Storage,
    Type, Value, Values,
};

/// A smaller function gains more from being inlined than its copies cost.
const MIN_SIZE: usize = 400;
/// So does one whose further copies add fewer instructions than this.
const MIN_SAVING: usize = 4000;
/// No pointer is followed further than this many bytes.
const REACH: u32 = 1 << 16;
/// A core cannot be suspended, so each of its loops must end within so many iterations. `cost` relies on that.
pub const MAX_TRIPS: f64 = 16.0;

/// Returns how many copies of each function inlining would make. Callees must come before their callers.
pub fn copies(module: &Module) -> SecondaryMap<FuncId, usize> {
    let mut copies = SecondaryMap::<FuncId, usize>::new();
    copies[module.kernels[0].function] = 1;
    for (id, function) in module.functions.iter().rev() {
        function.body.walk(&mut |inst| {
            if let Op::Call(callee) = inst.op {
                copies[callee] = copies[callee].saturating_add(copies[id]);
            }
        });
    }
    copies
}

/// A piece is a scalar that a function accesses through a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    parameter: usize,
    offset: u32,
    ty: Type,
}

/// Each piece is mapped to whether the function writes it.
type Pieces = BTreeMap<Piece, bool>;

/// The core takes the function's scalar arguments and then all the pieces. It returns the function's results and
/// then the pieces that are written.
pub struct Outline {
    core: FuncId,
    pieces: Pieces,
}

impl Outline {
    /// Emits a call of the core and returns its results, or emits nothing if the arguments do not allow that.
    pub fn call(&self, module: &Module, b: &mut Builder, args: &[Value]) -> Option<Values> {
        let locate = |(piece, &is_written): (&Piece, &bool)| {
            let Value::Address { object, offset, .. } = args[piece.parameter] else { return None };
            let about = &module.objects[object];
            let start = offset.checked_add_unsigned(piece.offset).filter(|_| offset >= 0)?;
            let is_as_assumed = first_byte(about, Access::PLAIN, start, piece.ty, 1) == Some(start as u32);
            (about.space == Space::Private && is_as_assumed).then_some((*piece, is_written, object, start))
        };
        let located = self.pieces.iter().map(locate).collect::<Option<Vec<_>>>()?;
        for &(written, _, object, start) in located.iter().filter(|each| each.1) {
            let overlaps = |&(other, _, its_object, its_start): &(Piece, bool, ObjectId, i32)| {
                let meets = its_start < start + written.ty.bytes() as i32
                    && start < its_start + other.ty.bytes() as i32;
                other.parameter != written.parameter && its_object == object && meets
            };
            if located.iter().any(overlaps) {
                return None;
            }
        }

        let address = |object, offset| Value::Address { object, space: Space::Private, offset };
        let mut operands: Vec<Value> =
            args.iter().copied().filter(|&arg| !b.type_of(arg).is_pointer()).collect();
        for &(piece, _, object, start) in &located {
            operands.extend(b.load(Access::PLAIN, address(object, start), piece.ty, 1));
        }
        let mut results = b.emit(Op::Call(self.core), &operands, &module.functions[self.core].returns);
        for &(_, _, object, start) in located.iter().rev().filter(|each| each.1) {
            b.store(Access::PLAIN, address(object, start), &[results.pop()?]);
        }
        Some(results)
    }
}

/// A draft is a core in the making. Each of its pointer parameters has given way to an object of its own, which
/// `aggregates` leaves alone until the draft is closed.
pub struct Draft {
    pub function: Function,
    /// Each object comes with the position of its parameter.
    objects: FxHashMap<ObjectId, usize>,
    pieces: Pieces,
}

impl Draft {
    /// Returns `None` if a core would not pay for this many copies, or could not do what the function does.
    pub fn of(module: &mut Module, original: &Function, copies: usize) -> Option<Draft> {
        let size = original.body.size();
        let is_pointer = |value| original.type_of(value).is_pointer();
        // Only the caller can tell how two pointers compare, and what the sanitizer must say of one.
        let needs_caller = &mut |inst: &Inst| {
            matches!(inst.op, Op::Compare(_) | Op::PtrDiff | Op::Check(_)) && is_pointer(inst.args[0])
        };
        let may_be_private = |&reg: &Reg| {
            !matches!(original.regs[reg].ty, Type::Ptr(Space::Global | Space::Local | Space::Constant))
        };
        let pays = size >= MIN_SIZE && size.saturating_mul(copies.saturating_sub(1)) >= MIN_SAVING;
        if !pays || !original.body.params.iter().all(may_be_private) || original.body.any(needs_caller) {
            return None;
        }

        let mut function = Function::new(&original.name, original.span);
        function.returns = original.returns.clone();
        let mut cloner = Cloner { source: Some(original), ..Cloner::default() };
        for id in usage::objects(original) {
            if module.objects[id].space == Space::Private {
                cloner.objects.insert(id, module.objects.push(module.objects[id].clone()));
            }
        }
        let mut objects = FxHashMap::default();
        for (position, &reg) in original.body.params.iter().enumerate() {
            let Type::Ptr(space) = original.regs[reg].ty else {
                let own = cloner.fresh(&mut function, reg);
                function.body.params.push(own);
                continue;
            };
            let object = module.objects.push(Object {
                name: original.regs[reg].name.clone().unwrap_or_default(),
                span: original.span,
                space: Space::Private,
                size: REACH,
                shape: Shape::Scalar { signed: false },
                storage: Storage::Argument { arg: 0 },
            });
            cloner.bind(&[reg], &[Value::Address { object, space, offset: 0 }]);
            objects.insert(object, position);
        }
        function.body.insts =
            original.body.insts.iter().map(|inst| cloner.inst(&mut function, inst)).collect();
        Some(Draft { function, objects, pieces: Pieces::new() })
    }

    /// Fills the objects from new parameters, and returns what is written to them. Returns false if the function
    /// does anything else with their addresses than to load and store at constant offsets.
    pub fn close(&mut self, module: &mut Module) -> bool {
        let Draft { function, objects, pieces } = self;
        if function.body.any(&mut |inst| note_pieces(module, function, objects, inst, pieces).is_none()) {
            return false;
        }
        let address = |piece: &Piece| {
            let (&object, _) = objects.iter().find(|each| *each.1 == piece.parameter).expect("it was noted");
            Value::Address { object, space: Space::Private, offset: piece.offset as i32 }
        };
        let written = || pieces.iter().filter(|each| *each.1).map(|each| each.0);
        function.returns.extend(written().map(|piece| piece.ty));
        let (mut b, insts) = reopen(function);
        for piece in pieces.keys() {
            let value = b.parameter(piece.ty);
            b.store(Access::PLAIN, address(piece), &[value]);
        }
        *function = resume(b, insts, |b, inst, args| {
            (inst.op == Op::Return).then(|| {
                let mut results = args.to_vec();
                results.extend(written().map(|piece| b.load(Access::PLAIN, address(piece), piece.ty, 1)[0]));
                b.jump(Op::Return, &results);
                Values::new()
            })
        });
        objects.keys().for_each(|&object| module.objects[object].storage = Storage::Variable);
        true
    }

    /// Returns whether the function's loops are few and short enough to run without the watchdog.
    pub fn ends_soon(&self, module: &Module) -> bool {
        let trips = ranges::run(&mut self.function.clone(), &Facts::of([1; 3]));
        let repeats = |inst: &Inst| match inst.op {
            Op::Call(callee) => !module.functions[callee].builtin,
            op => matches!(op, Op::Loop(..)),
        };
        let is_flat = |body: &Block| !body.any(&mut |inner| repeats(inner));
        !self.function.body.any(&mut |inst| {
            matches!(inst.op, Op::Loop(..))
                && !(ranges::trips(&trips, inst) <= MAX_TRIPS && is_flat(&inst.blocks[0]))
        })
    }

    pub fn finish(self, module: &mut Module) -> Outline {
        Outline { core: module.functions.push(self.function), pieces: self.pieces }
    }
}

/// Returns `None` if the instruction uses one of the objects in a way that a core cannot.
fn note_pieces(
    module: &Module,
    function: &Function,
    objects: &FxHashMap<ObjectId, usize>,
    inst: &Inst,
    pieces: &mut Pieces,
) -> Option<()> {
    for (position, &arg) in inst.args.iter().enumerate() {
        let Value::Address { object, offset, .. } = arg else { continue };
        let Some(&parameter) = objects.get(&object) else { continue };
        let (Op::Load(access) | Op::Store(access), 0) = (inst.op, position) else { return None };
        let (ty, components) = function.components(inst);
        let start = first_byte(&module.objects[object], access, offset, ty, components)?;
        for component in 0..components {
            let piece = Piece { parameter, offset: start + component * ty.bytes(), ty };
            *pieces.entry(piece).or_default() |= matches!(inst.op, Op::Store(_));
        }
    }
    Some(())
}
