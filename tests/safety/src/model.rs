//! Interprets a kernel by the safety rules, with offsets that never overflow.

use crate::kernel::*;
use crate::launch::Launch;

/// A launch that takes more steps than this may never end.
const MAX_STEPS: u32 = 40_000;
/// Beyond this many bytes an offset may have overflowed, and so never come back.
const FAR: i128 = 1 << 30;
/// Within this many bytes of its object's start, a pointer survives as bits.
const NEAR: i128 = 1 << 19;

/// What the rules say that a launch does.
pub struct Outcome {
    pub memories: Vec<Vec<u8>>,
    pub hashes: Vec<u32>,
    /// Each entry is the end of the furthest access that fell inside an object.
    pub reach: Vec<u32>,
    /// These count the accesses inside their object, and those outside it.
    pub accesses: [u64; 2],
    /// The rules allow other results too.
    pub is_unspecified: bool,
}

/// Interprets a launch, and gives `None` if it takes too long.
pub fn run(kernel: &Kernel, launch: &Launch) -> Option<Outcome> {
    let items = launch.local[0] * launch.local[1];
    let groups = launch.groups[0] * launch.groups[1];
    let outcome = Outcome {
        memories: launch.memories.clone(),
        hashes: vec![0; (items * groups) as usize],
        reach: vec![0; kernel.objects.len()],
        accesses: [0, 0],
        is_unspecified: false,
    };
    let mut model =
        Model { kernel, launch, outcome, shared: Vec::new(), item: WorkItem::default(), steps: 0 };
    (0..groups).try_for_each(|group| model.group(group, items))?;
    Some(model.outcome)
}

#[derive(Clone, Copy, Default)]
struct Address {
    object: Option<usize>,
    offset: i128,
    /// The pointer has been so far out that it may have lost its object.
    has_strayed: bool,
    /// The pointer may point into any object of its address space.
    is_forged: bool,
}

impl Address {
    fn plus(self, bytes: i128) -> Address {
        let offset = self.offset + bytes;
        Address { offset, has_strayed: self.has_strayed || offset.abs().max(bytes.abs()) > FAR, ..self }
    }

    fn as_bits(self) -> Address {
        let is_far = self.offset.abs() > NEAR;
        let is_forged = self.is_forged || is_far && self.object.is_none();
        Address { has_strayed: self.has_strayed || is_far, is_forged, ..self }
    }
}

#[derive(Default)]
struct WorkItem {
    group: u32,
    index: u32,
    hash: u32,
    variables: Vec<i64>,
    /// Each address space has its slots and then its variable.
    pointers: [[Address; SLOTS + 1]; 4],
    private: Vec<Vec<u8>>,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

struct Model<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    outcome: Outcome,
    /// These are the bytes of each constant table and local object.
    shared: Vec<Vec<u8>>,
    item: WorkItem,
    steps: u32,
}

fn first_bytes(object: &Object) -> Vec<u8> {
    let unit = object.unit().bytes;
    let byte =
        |at: u32| if object.starts_zero { 0 } else { initial(at / unit).to_le_bytes()[(at % unit) as usize] };
    (0..object.size).map(byte).collect()
}

impl Model<'_> {
    fn group(&mut self, group: u32, items: u32) -> Option<()> {
        let kernel = self.kernel;
        let launch = self.launch;
        self.shared = kernel.objects.iter().map(first_bytes).collect();
        let mut variables = launch.scalars.to_vec();
        variables.resize(kernel.variables.len(), 0);
        let acts = |index: &u32| launch.actor.is_none_or(|actor| actor == group * items + index);
        let item = |index| WorkItem {
            group,
            index,
            hash: 1,
            variables: variables.clone(),
            private: self.shared.clone(),
            ..WorkItem::default()
        };
        let mut acting: Vec<WorkItem> = (0..items).filter(acts).map(item).collect();
        for phase in &kernel.phases {
            for (at, item) in acting.iter_mut().enumerate() {
                std::mem::swap(item, &mut self.item);
                match phase {
                    Phase::Statements(statements) => _ = self.statements(statements)?,
                    Phase::Copy(copy) if at == 0 => self.copy(copy),
                    Phase::Copy(_) => {}
                }
                std::mem::swap(item, &mut self.item);
            }
        }
        for item in acting {
            self.item = item;
            for (index, object) in
                kernel.objects.iter().enumerate().filter(|(_, it)| it.writable && !it.is_buffer())
            {
                let words: Vec<i64> =
                    self.bytes(index).chunks(object.unit().bytes as usize).map(number).collect();
                words.into_iter().for_each(|word| self.mix(word));
            }
            self.outcome.hashes[(group * items + self.item.index) as usize] = self.item.hash;
        }
        Some(())
    }

    fn mix(&mut self, word: i64) {
        self.item.hash = self.item.hash.wrapping_mul(31).wrapping_add(word as u32);
    }

    fn bytes(&mut self, object: usize) -> &mut [u8] {
        match &self.launch.views[object] {
            Some(view) => &mut self.outcome.memories[view.memory][view.bytes()],
            None if self.kernel.objects[object].space == Space::Private => &mut self.item.private[object],
            None => &mut self.shared[object],
        }
    }

    /// Gives the bytes of an access, if all are inside its object.
    fn find(&mut self, address: Address, alignment: u32, size: u32) -> Option<&mut [u8]> {
        let start = address.offset - address.offset.rem_euclid(alignment.into());
        let end = start + i128::from(size);
        let inside = address.object.filter(|&object| start >= 0 && end <= self.bytes(object).len() as i128);
        self.outcome.is_unspecified |= address.is_forged || address.has_strayed && inside.is_some();
        self.outcome.accesses[usize::from(inside.is_none())] += 1;
        let object = inside?;
        self.outcome.reach[object] = self.outcome.reach[object].max(end as u32);
        Some(&mut self.bytes(object)[start as usize..end as usize])
    }

    fn read(&mut self, address: Address, alignment: u32, size: u32) -> Vec<u8> {
        self.find(address, alignment, size).map_or(vec![0; size as usize], |bytes| bytes.to_vec())
    }

    fn write(&mut self, address: Address, alignment: u32, bytes: &[u8]) {
        if let Some(found) = self.find(address, alignment, bytes.len() as u32) {
            found.copy_from_slice(bytes);
        }
    }

    fn value(&self, expr: &Expr) -> i64 {
        let Launch { local, groups, offset, .. } = self.launch;
        let ty = expr.ty;
        ty.wrap(match &expr.form {
            &Form::Constant(value) => value,
            &Form::Variable(index) => self.item.variables[index],
            &Form::Query(function, d) => {
                let coordinate = |index: u32, sizes: &[u32; 2]| [index % sizes[0], index / sizes[0]][d];
                let item = coordinate(self.item.index, local);
                let group = coordinate(self.item.group, groups);
                i64::from(match function {
                    "get_global_id" => offset[d] + group * local[d] + item,
                    "get_local_id" => item,
                    "get_group_id" => group,
                    "get_local_size" => local[d],
                    "get_num_groups" => groups[d],
                    _ => groups[d] * local[d],
                })
            }
            Form::Cast(operand) => self.value(operand),
            Form::Select(parts) => self.value(&parts[if self.value(&parts[0]) != 0 { 1 } else { 2 }]),
            Form::Binary(op, operands) => {
                let [a, b] = operands.each_ref().map(|operand| ty.wrap(self.value(operand)));
                binary(op, a, b, 8 * ty.bytes.max(4))
            }
        })
    }

    /// A 32-bit index counts as signed.
    fn index(&self, expr: &Expr) -> i128 {
        let value = self.value(expr);
        if expr.ty.bytes == 4 { (value as i32).into() } else { value.into() }
    }

    /// `vloadn` and its kin take a `size_t`.
    fn size(&self, expr: &Expr) -> i128 {
        (self.value(expr) as i32).into()
    }

    fn slot(&self, index: &Expr) -> Option<usize> {
        usize::try_from(self.index(index)).ok().filter(|&slot| slot < SLOTS)
    }

    fn address(&self, space: Space, pointer: &Pointer) -> Address {
        let held = &self.item.pointers[space as usize];
        match pointer {
            &Pointer::Object(object) => Address { object: Some(object), ..Address::default() },
            Pointer::Null => Address::default(),
            Pointer::Variable => held[SLOTS],
            Pointer::Slot(index) => self.slot(index).map_or(Address::default(), |slot| held[slot]),
            Pointer::Add { base, step, index, subtract } => {
                let step = i128::from(match *step {
                    Step::Data(data) => data.bytes(),
                    Step::Row(size) => size,
                });
                self.address(space, base).plus(self.index(index) * if *subtract { -step } else { step })
            }
            Pointer::Select(condition, arms) => {
                self.address(space, &arms[usize::from(self.value(condition) == 0)])
            }
            Pointer::Bits(inner, None) => self.address(space, inner).as_bits(),
            Pointer::Bits(inner, Some(added)) => {
                let moved = self.address(space, inner).as_bits().plus(self.size(added)).as_bits();
                Address { is_forged: moved.is_forged || moved.has_strayed, ..moved }
            }
            Pointer::Loaded(_) => Address { is_forged: true, ..Address::default() },
        }
    }

    /// Gives the address, alignment and size of each part of an access that happens or not as a whole.
    fn parts(&self, Access { space, pointer, data, kind }: &Access) -> Vec<(Address, u32, u32)> {
        let address = self.address(*space, pointer);
        let component = data.component.bytes;
        let size = data.bytes();
        match kind {
            AccessKind::Plain | AccessKind::Volatile => vec![(address, component, size)],
            AccessKind::High => vec![(address.plus(size.into()), component, size)],
            AccessKind::Packed => vec![(address.plus(1), 1, size)],
            AccessKind::Vector(offset) | AccessKind::Half(offset) => {
                let first = address.plus(self.size(offset) * i128::from(size));
                (0..data.components)
                    .map(|at| (first.plus((at * component).into()), component, component))
                    .collect()
            }
        }
    }

    fn stored(&self, data: DataType, racing: bool) -> Vec<u8> {
        let hash = i64::from(self.item.hash).wrapping_mul(0x1_0000_0001);
        let components = (0..data.components)
            .map(|component| if racing { PATTERN } else { hash.wrapping_add(component.into()) });
        components
            .flat_map(|component| component.to_le_bytes().into_iter().take(data.component.bytes as usize))
            .collect()
    }

    fn pixel(&self, image: usize, at: &[Expr; 2], clamps: bool) -> Address {
        let [width, height] = self.launch.image_size.map(i128::from);
        let [mut x, mut y] = at.each_ref().map(|coordinate| self.size(coordinate));
        if clamps {
            x = x.clamp(0, width - 1);
            y = y.clamp(0, height - 1);
        }
        let object = ((0..width).contains(&x) && (0..height).contains(&y)).then_some(image);
        Address { object, offset: 4 * (y * width + x), ..Address::default() }
    }

    fn copy(&mut self, Copy { data, global, local, to_local, count, stride }: &Copy) {
        let size = data.bytes();
        let stride = stride.as_ref().map_or(1, |stride| self.size(stride));
        for at in (0..self.size(count)).map(|at| at * i128::from(size)) {
            let global = self.address(Space::Global, global).plus(at * stride);
            let local = self.address(Space::Local, local).plus(at);
            let (from, to) = if *to_local { (global, local) } else { (local, global) };
            let bytes = self.read(from, data.component.bytes, size);
            self.write(to, data.component.bytes, &bytes);
        }
    }

    fn assign(&mut self, variable: usize, value: i64) {
        self.item.variables[variable] = self.kernel.variables[variable].wrap(value);
    }

    fn statements(&mut self, statements: &[Statement]) -> Option<Flow> {
        for statement in statements {
            self.steps += 1;
            let flow = self.statement(statement).filter(|_| self.steps < MAX_STEPS)?;
            if flow != Flow::Next {
                return Some(flow);
            }
        }
        Some(Flow::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Option<Flow> {
        match statement {
            Statement::Assign(variable, value) => self.assign(*variable, self.value(value)),
            Statement::SetPointer(space, None, pointer) => {
                self.item.pointers[*space as usize][SLOTS] = self.address(*space, pointer);
            }
            Statement::SetPointer(space, Some(index), pointer) => {
                if let Some(slot) = self.slot(index) {
                    self.item.pointers[*space as usize][slot] = self.address(*space, pointer).as_bits();
                }
            }
            Statement::Load(variable, access) => self.load(*variable, access),
            Statement::Store { access, racing } => {
                // 203.25 as a half is the pattern.
                let bytes = self.stored(access.data, *racing || matches!(access.kind, AccessKind::Half(_)));
                for (at, (address, alignment, size)) in self.parts(access).into_iter().enumerate() {
                    self.write(address, alignment, &bytes[at * size as usize..][..size as usize]);
                }
            }
            Statement::Atomic { function, space, pointer, racing } => {
                let address = self.address(*space, pointer);
                let hash = self.item.hash;
                let old = number(&self.read(address, 4, 4)) as u32;
                let new = match *function {
                    _ if *racing => PATTERN as u32,
                    "add" => old.wrapping_add(hash),
                    "xor" => old ^ hash,
                    "max" => old.max(hash),
                    "cmpxchg" if old != 4 => old,
                    _ => hash,
                };
                self.write(address, 4, &new.to_le_bytes());
                if !racing {
                    self.mix(old.into());
                }
            }
            Statement::Builtin(index, space, pointer) => {
                self.write(self.address(*space, pointer), 4, &BUILTINS[*index].2.to_le_bytes());
            }
            Statement::ReadImage { image, addressing, at } => {
                let pixel = self.read(self.pixel(*image, at, *addressing == Some("CLAMP_TO_EDGE")), 1, 4);
                self.mix(number(&pixel));
            }
            Statement::WriteImage { image, at, racing } => {
                let pixel = self.stored(DataType { component: Scalar::UCHAR, components: 4 }, *racing);
                self.write(self.pixel(*image, at, false), 1, &pixel);
            }
            Statement::If(condition, arms) => {
                return self.statements(&arms[usize::from(self.value(condition) == 0)]);
            }
            Statement::Loop(repeated) => self.repeat(repeated)?,
            Statement::Break => return Some(Flow::Break),
            Statement::Continue => return Some(Flow::Continue),
        }
        Some(Flow::Next)
    }

    fn load(&mut self, variable: usize, access: &Access) {
        let parts = self.parts(access).into_iter();
        let bytes: Vec<u8> =
            parts.flat_map(|(address, alignment, size)| self.read(address, alignment, size)).collect();
        for (at, component) in bytes.chunks(access.data.component.bytes as usize).enumerate() {
            let word = match (&access.kind, access.data.component.wrap(number(component))) {
                (AccessKind::Half(_), bits) => i64::from(bits & 0x7fff != 0),
                (_, bits) if component.len() == 8 => bits ^ bits >> 32,
                (_, bits) => bits,
            };
            self.mix(word);
            if at == 0 {
                self.assign(variable, (word as u32).into());
            }
        }
    }

    fn repeat(&mut self, Loop { counter, first, condition, next, tests_after, body }: &Loop) -> Option<()> {
        self.assign(*counter, self.value(first));
        let mut is_due = *tests_after;
        while (std::mem::take(&mut is_due) || self.value(condition) != 0)
            && self.statements(body)? != Flow::Break
        {
            self.assign(*counter, self.value(next));
        }
        Some(())
    }
}

fn number(bytes: &[u8]) -> i64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | i64::from(byte))
}

fn binary(op: &str, a: i64, b: i64, bits: u32) -> i64 {
    match op {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a / b,
        "%" => a % b,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << (b as u32 % bits),
        ">>" => a >> (b as u32 % bits),
        "min" => a.min(b),
        "max" => a.max(b),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "&&" => (a != 0 && b != 0).into(),
        _ => (a != 0 || b != 0).into(),
    }
}
