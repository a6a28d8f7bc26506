//! Makes a kernel. Most indices are of the kinds that the compiler can prove things about, with
//! numbers that are either small or about to overflow.

use crate::kernel::*;
use fastrand::Rng;

/// These are the limits of the integer types, divided by common sizes, and the distances between objects'
/// addresses.
const EDGES: [i64; 16] = [
    0x7f,
    0xff,
    0x7fff,
    0x1_0000,
    0x20_0000,
    0x20_0100,
    0x800_0000,
    0x1000_0000,
    0x1555_5555,
    0x2000_0000,
    0x4000_0000,
    0x5555_5555,
    0x8000_0000,
    0x1_0000_0000,
    0x4000_0000_0000_0000,
    i64::MAX,
];

/// An object has at most this many bytes.
pub const MAX_SIZE: u32 = 384;

pub fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

pub fn wild(rng: &mut Rng) -> i64 {
    let edge = pick(rng, &EDGES).wrapping_add(rng.i64(-3..=3));
    if rng.u8(..3) == 0 { edge.wrapping_neg() } else { edge }
}

/// Its arrays have [`MAX_SIZE`] bytes, to be cut down once it is known how far it reaches.
pub fn kernel(rng: &mut Rng) -> Kernel {
    let has_one_actor = rng.bool();
    let forges_pointers = has_one_actor && rng.u8(..4) == 0;
    let kernel = Kernel {
        objects: objects(rng, has_one_actor),
        variables: SCALARS.into(),
        phases: Vec::new(),
        has_one_actor,
        forges_pointers,
        is_generic: rng.u8(..3) == 0,
    };
    let usual_type = data(rng);
    let wildness = pick(rng, &[0, 0, 10, 35]);
    let mut generator = Generator {
        rng,
        kernel,
        usual_type,
        wildness,
        live_variables: Vec::new(),
        pointers: Vec::new(),
        uniform: false,
    };
    for phase in 0..generator.rng.usize(1..=2) {
        let has =
            |space| generator.kernel.objects.iter().any(|it| it.space == space && it.kind != Kind::Image);
        if has_one_actor && has(Space::Global) && has(Space::Local) && generator.chance(60) {
            let copy = generator.copy();
            generator.kernel.phases.push(Phase::Copy(Box::new(copy)));
        }
        let statements = generator.statements(2 - phase, 3);
        generator.kernel.phases.push(Phase::Statements(statements));
    }
    generator.kernel
}

fn objects(rng: &mut Rng, has_one_actor: bool) -> Vec<Object> {
    use {Kind::*, Space::*};
    let classes = [
        (Global, Argument),
        (Global, Argument),
        (Global, Argument),
        (Global, Array),
        (Global, Image),
        (Constant, Argument),
        (Constant, Array),
        (Local, Argument),
        (Local, Array),
        (Private, Array),
        (Private, Array),
    ];
    let mut class = classes[0];
    let object = |index| {
        if index > 0 && rng.u8(..4) > 0 {
            class = pick(rng, &classes);
        }
        let (space, kind) = class;
        // A global variable is hashed at the end, so only a lone actor may write it.
        let can_write = space != Constant && (class != (Global, Array) || has_one_actor);
        let writable = space == Private || can_write && rng.u8(..3) > 0;
        let readable = !writable || kind != Image && (has_one_actor || space == Private);
        let starts_zero = matches!(space, Local | Private) && writable && rng.u8(..4) == 0;
        Object { name: format!("m{index}"), space, kind, size: MAX_SIZE, readable, writable, starts_zero }
    };
    (0..3).map(object).collect()
}

fn data(rng: &mut Rng) -> DataType {
    use Scalar as S;
    let component = pick(rng, &[S::UINT, S::UINT, S::INT, S::FLOAT, S::UCHAR, S::CHAR, S::USHORT, S::LONG]);
    DataType { component, components: pick(rng, &[1, 1, 1, 1, 1, 2, 4, 4, 8]) }
}

fn constant(ty: Scalar, value: i64) -> Expr {
    Expr { ty, form: Form::Constant(ty.wrap(value)) }
}

fn binary(ty: Scalar, a: Expr, op: &'static str, b: Expr) -> Expr {
    Expr { ty, form: Form::Binary(op, Box::new([a, b])) }
}

struct Generator<'a> {
    rng: &'a mut Rng,
    kernel: Kernel,
    /// Most accesses have this type, so that arrays get elements of every width.
    usual_type: DataType,
    /// This percentage of numbers is wild, which means near one of the [`EDGES`].
    wildness: u8,
    /// These variables have been set, and are likely to be used.
    live_variables: Vec<usize>,
    /// These pointers have been set.
    pointers: Vec<(Space, Pointer)>,
    /// Only what is the same in all work-items may be used.
    uniform: bool,
}

impl Generator<'_> {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn ty(&mut self) -> Scalar {
        use Scalar as S;
        let rare = [S::UINT, S::UINT, S::UINT, S::LONG, S::LONG, S::CHAR, S::UCHAR, S::SHORT, S::USHORT];
        if self.chance(60) { S::INT } else { pick(self.rng, &rare) }
    }

    fn number(&mut self, ty: Scalar) -> Expr {
        let value = if self.chance(self.wildness) { wild(self.rng) } else { self.rng.i64(-1..10) };
        constant(ty, value)
    }

    fn variable(&self, index: usize) -> Expr {
        Expr { ty: self.kernel.variables[index], form: Form::Variable(index) }
    }

    fn declare(&mut self, ty: Scalar) -> usize {
        self.kernel.variables.push(ty);
        self.kernel.variables.len() - 1
    }

    fn leaf(&mut self, ty: Scalar) -> Expr {
        let recent = &self.live_variables[self.live_variables.len().saturating_sub(2)..];
        let variable = self.rng.choice(recent).copied();
        let scalar = self.rng.usize(..SCALARS.len());
        let ids = ["get_global_id", "get_global_id", "get_local_id", "get_local_id", "get_group_id"];
        let sizes = ["get_global_size", "get_local_size", "get_num_groups"];
        let dimension = usize::from(self.chance(20));
        match (self.rng.u8(..20), variable) {
            (0..9, Some(variable)) if !self.uniform => self.variable(variable),
            (0..13, _) if !self.uniform && self.chance(75) => {
                Expr { ty, form: Form::Query(pick(self.rng, &ids), dimension) }
            }
            (..17, _) => self.variable(scalar),
            (17, _) => Expr { ty, form: Form::Query(pick(self.rng, &sizes), dimension) },
            _ => self.number(ty),
        }
    }

    fn expr(&mut self, depth: u32) -> Expr {
        let ty = self.ty();
        if depth == 0 || self.chance(25) {
            return self.leaf(ty);
        }
        let a = self.expr(depth - 1);
        let (op, b) = match self.rng.u8(..20) {
            0..4 => (pick(self.rng, &["+", "-"]), self.number(ty)),
            4..8 => (pick(self.rng, &["+", "+", "-"]), self.expr(depth - 1)),
            8..10 => ("*", if self.chance(60) { self.number(ty) } else { self.leaf(ty) }),
            10..12 => ("&", constant(ty, pick(self.rng, &[1, 3, 7, 7, 15, 6, 12, 31]))),
            12 | 13 => {
                (pick(self.rng, &["%", "%", "/"]), constant(ty, pick(self.rng, &[2, 3, 4, 5, 8, 11, -3])))
            }
            14 => (
                pick(self.rng, &["<<", ">>", ">>"]),
                constant(ty, pick(self.rng, &[1, 2, 5, 28, 29, 30, 31, 61])),
            ),
            15 => {
                let floor = binary(ty, a, "max", constant(ty, self.rng.i64(-1..=1)));
                return binary(ty, floor, "min", self.bound(ty));
            }
            16 => (pick(self.rng, &["min", "max", "|", "^", "&"]), self.leaf(ty)),
            17 => return Expr { ty, form: Form::Select(Box::new([self.condition(), a, self.leaf(ty)])) },
            18 => return binary(ty, self.number(ty), "-", a),
            _ => return Expr { ty, form: Form::Cast(Box::new(a)) },
        };
        binary(ty, a, op, b)
    }

    fn bound(&mut self, ty: Scalar) -> Expr {
        let scalar = self.rng.usize(..SCALARS.len());
        if self.chance(55) { self.number(ty) } else { self.variable(scalar) }
    }

    fn comparison(&mut self, tested: Expr) -> Expr {
        let ty = if self.chance(75) { tested.ty } else { self.ty() };
        let test = pick(self.rng, &["<", "<", "<", "<=", "<=", ">", ">=", ">=", "==", "!="]);
        binary(ty, tested, test, self.bound(ty))
    }

    fn condition(&mut self) -> Expr {
        let ty = self.ty();
        let tested = match self.live_variables.last() {
            Some(&variable) if !self.uniform && self.rng.bool() => self.variable(variable),
            _ => self.leaf(ty),
        };
        let ty = tested.ty;
        let first = self.comparison(tested.clone());
        match self.rng.u8(..6) {
            0 | 1 => binary(Scalar::INT, binary(ty, tested, ">=", constant(ty, 0)), "&&", first),
            2 => binary(Scalar::INT, first, pick(self.rng, &["||", "&", "|"]), self.comparison(tested)),
            _ => first,
        }
    }

    fn usable(&self, space: Space, writes: bool) -> Vec<usize> {
        let suits = |object: &Object| {
            object.space == space
                && object.kind != Kind::Image
                && if writes { object.writable } else { object.readable }
        };
        (0..self.kernel.objects.len()).filter(|&index| suits(&self.kernel.objects[index])).collect()
    }

    fn pointer(&mut self, space: Space, writes: bool, data: DataType) -> Pointer {
        let base = self.base(space, writes);
        self.moved(base, data)
    }

    fn moved(&mut self, base: Pointer, data: DataType) -> Pointer {
        let step = match self.rng.u8(..20) {
            0 => return base,
            1 | 2 => Step::Data(self::data(self.rng)),
            3 => Step::Row(pick(self.rng, &[3, 5, 12, 28, 1 << 16, 1 << 30])),
            _ => Step::Data(data),
        };
        Pointer::Add { base: Box::new(base), step, index: self.expr(2), subtract: self.chance(8) }
    }

    fn base(&mut self, space: Space, writes: bool) -> Pointer {
        let pointers = self.pointers.iter().rfind(|entry| entry.0 == space).map(|entry| entry.1.clone());
        let object = self.usable(space, writes);
        let usual_type = self.usual_type;
        let object = self.rng.choice(object).map_or(Pointer::Null, Pointer::Object);
        let forges_pointers = self.kernel.forges_pointers && !self.uniform;
        match (self.rng.u8(..40), pointers) {
            (0..4, _) => self.pointer(space, writes, usual_type),
            (4..7, _) => {
                let other = if self.chance(20) { Pointer::Null } else { self.base(space, writes) };
                Pointer::Select(self.condition(), Box::new([object, other]))
            }
            (7 | 8, _) => {
                let added = self.rng.bool().then(|| self.expr(1));
                Pointer::Bits(Box::new(self.pointer(space, writes, usual_type)), added)
            }
            (9..16, _) if forges_pointers => {
                Pointer::Bits(Box::new(object), Some(constant(Scalar::INT, wild(self.rng))))
            }
            (16..22, _) if forges_pointers => {
                Pointer::Loaded(Box::new(self.pointer(Space::Global, false, usual_type)))
            }
            (9..32, Some(pointers)) if !self.uniform => pointers,
            _ => object,
        }
    }

    fn access(&mut self, space: Space, writes: bool) -> Access {
        let mut data = if self.chance(75) { self.usual_type } else { data(self.rng) };
        let kind = match self.rng.u8(..20) {
            0 => AccessKind::Volatile,
            1 => AccessKind::High,
            2 => AccessKind::Packed,
            3..6 => {
                data.components = pick(self.rng, &[2, 3, 4]);
                AccessKind::Vector(self.expr(2))
            }
            6 => {
                data = DataType { component: Scalar::USHORT, components: 1 };
                AccessKind::Half(self.expr(2))
            }
            _ => AccessKind::Plain,
        };
        let has_offset = matches!(kind, AccessKind::Vector(_) | AccessKind::Half(_));
        let pointer = if has_offset { self.base(space, writes) } else { self.pointer(space, writes, data) };
        Access { space, pointer, data, kind }
    }

    fn copy(&mut self) -> Copy {
        let data = self.usual_type;
        let to_local = self.rng.bool();
        self.uniform = true;
        let copy = Copy {
            data,
            global: self.pointer(Space::Global, !to_local, data),
            local: self.pointer(Space::Local, to_local, data),
            to_local,
            count: binary(Scalar::INT, self.expr(1), "&", constant(Scalar::INT, 15)),
            // With a stride of zero, work-items would race.
            stride: self.rng.bool().then(|| binary(Scalar::INT, self.expr(1), "|", constant(Scalar::INT, 1))),
        };
        self.uniform = false;
        copy
    }

    fn statements(&mut self, depth: usize, most: usize) -> Vec<Statement> {
        let mut list = Vec::new();
        for _ in 0..self.rng.usize(1..=most) {
            match self.rng.u8(..20) {
                0..5 if depth > 0 => self.repeat(depth, &mut list),
                5..8 if depth > 0 => {
                    let condition = self.condition();
                    let yes = self.statements(depth - 1, 2);
                    let no = if self.chance(30) { self.statements(0, 1) } else { Vec::new() };
                    list.push(Statement::If(condition, [yes, no]));
                }
                _ => {
                    self.prepare(&mut list);
                    list.push(self.memory_statement());
                }
            }
        }
        list
    }

    /// Perhaps adds what an access will depend on: a variable, an early exit, or a pointer that is kept.
    fn prepare(&mut self, list: &mut Vec<Statement>) {
        if self.chance(25) {
            let ty = self.ty();
            let value = self.expr(2);
            let variable = self.declare(ty);
            list.push(Statement::Assign(variable, value));
            self.live_variables.push(variable);
        }
        if self.chance(15) {
            let leave = pick(self.rng, &[Statement::Break, Statement::Continue]);
            list.push(Statement::If(self.condition(), [Vec::new(), vec![leave]]));
        }
        let space = pick(self.rng, &self.kernel.objects).space;
        let cannot_race = self.kernel.has_one_actor || matches!(space, Space::Private | Space::Constant);
        if cannot_race && self.chance(25) {
            let slot = self.rng.bool().then(|| self.expr(1));
            let usual_type = self.usual_type;
            let slot = slot.map(|slot| match self.chance(70) {
                true => binary(Scalar::UINT, slot, "%", constant(Scalar::UINT, 3)),
                false => slot,
            });
            list.push(Statement::SetPointer(space, slot.clone(), self.pointer(space, false, usual_type)));
            self.pointers.push((space, slot.map_or(Pointer::Variable, Pointer::Slot)));
        }
    }

    /// Makes a statement that reaches memory.
    fn memory_statement(&mut self) -> Statement {
        let index = self.rng.usize(..self.kernel.objects.len());
        let Object { space, kind, readable, writable, .. } = self.kernel.objects[index];
        let racing = !self.kernel.has_one_actor && space != Space::Private;
        let word = DataType { component: Scalar::UINT, components: 1 };
        if kind == Kind::Image {
            let at = [(); 2].map(|()| Expr { ty: Scalar::INT, form: Form::Cast(Box::new(self.expr(1))) });
            let addressing = pick(self.rng, &[None, Some("NONE"), Some("CLAMP"), Some("CLAMP_TO_EDGE")]);
            return match writable {
                true => Statement::WriteImage { image: index, at, racing },
                false => Statement::ReadImage { image: index, addressing, at },
            };
        }
        if !writable || readable && self.chance(45) {
            let access = self.access(space, false);
            let variable = self.declare(Scalar::INT);
            if self.chance(30) {
                self.live_variables.push(variable);
            }
            return Statement::Load(variable, access);
        }
        match self.rng.u8(..10) {
            0 | 1 if space != Space::Private => {
                let function = pick(self.rng, &["add", "xor", "max", "xchg", "cmpxchg"]);
                Statement::Atomic { function, space, pointer: self.pointer(space, true, word), racing }
            }
            2 if !racing => {
                Statement::Builtin(self.rng.usize(..BUILTINS.len()), space, self.pointer(space, true, word))
            }
            _ => Statement::Store { access: self.access(space, true), racing },
        }
    }

    fn repeat(&mut self, depth: usize, list: &mut Vec<Statement>) {
        let ty = self.ty();
        let int = Scalar::INT;
        let counter = self.declare(ty);
        let zero = constant(ty, 0);
        let start = if self.rng.bool() { zero.clone() } else { self.expr(1) };
        let end = self.bound(ty);
        let step = if self.chance(70) { constant(ty, self.rng.i64(1..=2)) } else { self.leaf(ty) };
        let (first, test, bound, op, step) = match self.rng.u8(..12) {
            0..6 => (start, pick(self.rng, &["<", "<", "<="]), end, "+", step),
            6 | 7 => (end, pick(self.rng, &[">", ">="]), start, "-", step),
            8 => (start, "!=", end, "+", step),
            9 => (binary(ty, start, "|", constant(ty, 1)), "<", end, pick(self.rng, &["*", "<<"]), step),
            10 => (end, pick(self.rng, &[">", "!="]), zero, pick(self.rng, &[">>", "/"]), constant(ty, 2)),
            // A few steps that may overflow.
            _ => (start.clone(), "<=", binary(ty, start, "+", constant(ty, self.rng.i64(0..5))), "+", step),
        };
        let condition = binary(ty, self.variable(counter), test, bound);
        let next = binary(ty, self.variable(counter), op, step);
        let mut body = Vec::new();
        if self.kernel.forges_pointers || self.chance(35) {
            let trips = self.declare(int);
            list.push(Statement::Assign(trips, constant(int, 0)));
            body.push(Statement::Assign(trips, binary(int, self.variable(trips), "+", constant(int, 1))));
            let is_spent = binary(int, self.variable(trips), ">", constant(int, 70));
            body.push(Statement::If(is_spent, [vec![Statement::Break], Vec::new()]));
        }
        self.live_variables.push(counter);
        body.extend(self.statements(depth - 1, 2));
        let tests_after = self.chance(15);
        list.push(Statement::Loop(Box::new(Loop { counter, first, condition, next, tests_after, body })));
    }
}
