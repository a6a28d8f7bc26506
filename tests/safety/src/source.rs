//! Prints a kernel as OpenCL C.

use crate::kernel::*;
use std::fmt::{self, Display, Formatter};

impl Display for Space {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(["global", "constant", "local", "private"][*self as usize])
    }
}

impl Display for DataType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.components == 1 {
            f.write_str(self.component.name)
        } else {
            write!(f, "{}{}", self.component.name, self.components)
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let ty = self.ty.name;
        let own = |operand: &Expr| format!("{}{operand}", cast(operand.ty, self.ty));
        match &self.form {
            Form::Constant(value @ 0..) if self.ty == Scalar::INT => write!(f, "{value}"),
            Form::Constant(value) => write!(f, "({ty}){value:#x}ul"),
            Form::Variable(index) => write!(f, "v{index}"),
            Form::Query(function, dimension) => write!(f, "({ty}){function}({dimension})"),
            Form::Cast(operand) => f.write_str(&own(operand)),
            Form::Binary(op @ ("min" | "max"), operands) => {
                write!(f, "{op}({}, {})", own(&operands[0]), own(&operands[1]))
            }
            Form::Binary(op, operands) => {
                let is_test = ["<", "<=", ">", ">=", "==", "!=", "&&", "||"].contains(op);
                let given = if is_test || self.ty.bytes < 4 { Scalar::INT } else { self.ty };
                write!(f, "{}({} {op} {})", cast(given, self.ty), own(&operands[0]), own(&operands[1]))
            }
            Form::Select(parts) => {
                write!(f, "({ty})({} ? {} : {})", parts[0], own(&parts[1]), own(&parts[2]))
            }
        }
    }
}

fn cast(from: Scalar, to: Scalar) -> String {
    if from == to { String::new() } else { format!("({})", to.name) }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// The arguments are the objects that are not arrays, the scalars, the acting work-item's number, the
/// hashes, and for each buffer two that are unused but stretch its binding over the canaries.
pub fn source(kernel: &Kernel) -> String {
    let mut printer = Printer { kernel, text: String::new(), depth: 0 };
    let is_shared = |object: &&Object| matches!(object.space, Space::Constant | Space::Global);
    for object @ Object { name, space, .. } in
        kernel.objects.iter().filter(|it| it.kind == Kind::Array).filter(is_shared)
    {
        let values = (0..length(object)).map(|at| object.unit().wrap(initial(at).into()).to_string());
        printer.line(format!("{space} {} {name}[] = {{{}}};", object.unit().name, list(values)));
    }
    let objects = kernel.objects.iter().filter_map(|Object { name, space, kind, writable, .. }| match kind {
        Kind::Argument => Some(format!("{space} uchar *{name}")),
        Kind::Image => Some(format!("{}_only image2d_t {name}", if *writable { "write" } else { "read" })),
        Kind::Array => None,
    });
    let scalars = SCALARS.iter().enumerate().map(|(index, ty)| format!("{} v{index}", ty.name));
    let binding_ends = kernel.objects.iter().filter(|object| object.is_buffer());
    let binding_ends = binding_ends
        .map(|Object { name, .. }| format!("global uchar *before_{name}, global uchar *after_{name}"));
    let own = ["constant uint *actor, global uint *hashes".to_owned()];
    printer
        .line(format!("kernel void k({}) {{", list(objects.chain(scalars).chain(own).chain(binding_ends))));
    printer.depth += 1;
    printer.body();
    printer.text + "}\n"
}

fn length(object: &Object) -> u32 {
    object.size / object.unit().bytes
}

struct Printer<'a> {
    kernel: &'a Kernel,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn block(&mut self, start: impl Display, statements: &[Statement], end: impl Display) {
        self.line(start);
        self.depth += 1;
        statements.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
        self.line(end);
    }

    fn body(&mut self) {
        let kernel = self.kernel;
        self.line("uint item = get_local_id(1) * get_local_size(0) + get_local_id(0), h = 1;");
        self.line("uint items = get_local_size(0) * get_local_size(1);");
        self.line("uint group = get_group_id(1) * get_num_groups(0) + get_group_id(0);");
        for (index, ty) in kernel.variables.iter().enumerate().skip(SCALARS.len()) {
            self.line(format!("{} v{index};", ty.name));
        }
        for space in Space::ALL.into_iter().filter(|&space| kernel.objects.iter().any(|it| it.space == space))
        {
            let qualifier = self.qualifier(space);
            self.line(format!("{qualifier} uchar *{space}_pointer, *{space}_slots[{SLOTS}];"));
        }
        let own = || kernel.objects.iter().filter(|it| matches!(it.space, Space::Local | Space::Private));
        let each = |object: &Object| format!("for (int i = 0; i < {}; i++)", length(object));
        let element =
            |object: &Object| format!("(({} {} *){})[i]", object.space, object.unit().name, object.name);
        for object @ Object { name, space, .. } in own() {
            if object.kind == Kind::Array {
                self.line(format!("{space} {} {name}[{}];", object.unit().name, length(object)));
            }
            if !object.starts_zero {
                let who = if *space == Space::Local { "if (item == 0) " } else { "" };
                self.line(format!("{who}{} {} = i * 3 + 1;", each(object), element(object)));
            }
        }
        let has_local = own().any(|object| object.space == Space::Local);
        let barrier = if has_local { "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);" } else { "" };
        let acting = if kernel.has_one_actor { "if (group * items + item == *actor) " } else { "" };
        for phase in &kernel.phases {
            self.line(barrier);
            match phase {
                Phase::Statements(statements) => {
                    self.block(format!("{acting}do {{"), statements, "} while (0);")
                }
                Phase::Copy(copy) => self.copy(copy),
            }
        }
        self.line(barrier);
        for object in kernel.objects.iter().filter(|object| object.writable && !object.is_buffer()) {
            self.line(format!("{} h = h * 31 + {};", each(object), element(object)));
        }
        self.line(format!("{acting}hashes[group * items + item] = h;"));
    }

    fn copy(&mut self, Copy { data, global, local, to_local, count, stride }: &Copy) {
        let mut sides = [(Space::Local, local), (Space::Global, global)];
        sides.rotate_left(usize::from(!to_local));
        let sides = list(
            sides
                .into_iter()
                .map(|(space, pointer)| format!("({space} {data} *){}", self.typed(space, data, pointer))),
        );
        let call = match stride {
            Some(stride) => format!("async_work_group_strided_copy({sides}, {count}, {stride}, 0)"),
            None => format!("async_work_group_copy({sides}, {count}, 0)"),
        };
        self.line(format!(
            "if (group == *actor / items) {{ event_t e = {call}; wait_group_events(1, &e); }}"
        ));
    }

    /// Gives the address space that is written for a pointer into `space`.
    fn qualifier(&self, space: Space) -> String {
        if self.kernel.is_generic && space != Space::Constant { "generic".into() } else { space.to_string() }
    }

    fn typed(&self, space: Space, ty: impl Display, pointer: &Pointer) -> String {
        format!("({} {ty} *){}", self.qualifier(space), self.pointer(space, pointer))
    }

    fn pointer(&self, space: Space, pointer: &Pointer) -> String {
        let bytes = |pointer| self.typed(space, "uchar", pointer);
        match pointer {
            &Pointer::Object(index) => self.kernel.objects[index].name.clone(),
            Pointer::Null => "0".into(),
            Pointer::Variable => format!("{space}_pointer"),
            Pointer::Slot(index) => format!("{space}_slots[{index}]"),
            Pointer::Add { base, step, index, subtract } => {
                let base = match step {
                    Step::Data(data) => self.typed(space, data, base),
                    Step::Row(size) => {
                        format!("({} uchar (*)[{size}]){}", self.qualifier(space), self.pointer(space, base))
                    }
                };
                format!("({base} {} {index})", if *subtract { '-' } else { '+' })
            }
            Pointer::Select(condition, arms) => {
                format!("({condition} ? {} : {})", bytes(&arms[0]), bytes(&arms[1]))
            }
            Pointer::Bits(inner, None) => format!("(ulong){}", bytes(inner)),
            Pointer::Bits(inner, Some(added)) => format!("((uint){} + (uint){added})", bytes(inner)),
            Pointer::Loaded(from) => {
                format!("*({} uchar *global *){}", self.qualifier(space), self.pointer(Space::Global, from))
            }
        }
    }

    /// Prints the access as something to read, or with a value as a whole store.
    fn access(&self, Access { space, pointer, data, kind }: &Access, value: Option<&str>) -> String {
        let typed = |ty: &dyn Display| self.typed(*space, ty, pointer);
        let (components, operand) = match kind {
            AccessKind::Plain => (data.components, format!("*{}", typed(data))),
            AccessKind::Volatile => (data.components, format!("*{}", typed(&format!("volatile {data}")))),
            AccessKind::High => (
                data.components,
                format!("({})->hi", typed(&DataType { components: data.components * 2, ..*data })),
            ),
            AccessKind::Packed => {
                let record = format!("struct __attribute__((packed)) {{ uchar tag; {data} member; }}");
                (data.components, format!("({})->member", typed(&record)))
            }
            AccessKind::Vector(offset) => {
                (data.components, format!("{offset}, {}", typed(&data.component.name)))
            }
            AccessKind::Half(offset) => (1, format!("{offset}, {}", typed(&"half"))),
        };
        match (kind, value) {
            (AccessKind::Vector(_), None) => format!("vload{components}({operand})"),
            (AccessKind::Vector(_), Some(value)) => format!("vstore{components}({value}, {operand});"),
            (AccessKind::Half(_), None) => format!("(as_uint(vload_half({operand})) & 0x7fffffff) != 0"),
            (AccessKind::Half(_), Some(_)) => format!("vstore_half(203.25f, {operand});"),
            (_, None) => operand,
            (_, Some(value)) => format!("{operand} = {value};"),
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::Assign(variable, value) => format!("v{variable} = {value};"),
            Statement::SetPointer(space, slot, pointer) => {
                let target = slot.clone().map_or(Pointer::Variable, Pointer::Slot);
                format!("{} = {};", self.pointer(*space, &target), self.typed(*space, "uchar", pointer))
            }
            Statement::Load(variable, access @ Access { data, .. }) => {
                let word = |component: u32| {
                    let component =
                        if data.components == 1 { "t".into() } else { format!("t.s{component:x}") };
                    match data.component {
                        Scalar::FLOAT => format!("as_uint({component})"),
                        Scalar::LONG => format!("(uint)({component} ^ {component} >> 32)"),
                        _ => format!("(uint){component}"),
                    }
                };
                let mix: String = (0..data.components)
                    .map(|component| format!(" h = h * 31 + {};", word(component)))
                    .collect();
                format!("{{ {data} t = {};{mix} v{variable} = {}; }}", self.access(access, None), word(0))
            }
            Statement::Store { access, racing } => self.access(access, Some(&stored(access.data, *racing))),
            Statement::Atomic { function, space, pointer, racing } => {
                let pointer = self.typed(*space, "uint", pointer);
                let named = format!("({space} uint *){pointer}");
                let is_generic = self.kernel.is_generic;
                match *function {
                    "add" | "sub" | "and" | "or" | "xor" | "min" | "max" if is_generic && !racing => {
                        format!(
                            "h = h * 31 + atomic_fetch_{function}_explicit({pointer}, h, memory_order_relaxed);"
                        )
                    }
                    _ if *racing => format!("atomic_xchg({named}, {}u);", PATTERN as u32),
                    "cmpxchg" => format!("h = h * 31 + atomic_cmpxchg({named}, 4u, h);"),
                    _ => format!("h = h * 31 + atomic_{function}({named}, h);"),
                }
            }
            Statement::Builtin(index, space, pointer) => {
                let (call, ty, _) = BUILTINS[*index];
                format!("{call}{});", self.typed(*space, ty, pointer))
            }
            Statement::ReadImage { image, addressing, at: [x, y] } => {
                let sampler = addressing.map(|mode| format!("CLK_FILTER_NEAREST | CLK_ADDRESS_{mode}, "));
                let image = &self.kernel.objects[*image].name;
                let sampler = sampler.unwrap_or_default();
                format!(
                    "h = h * 31 + as_uint(convert_uchar4(read_imageui({image}, {sampler}(int2)({x}, {y}))));"
                )
            }
            Statement::WriteImage { image, at: [x, y], racing } => {
                let pixel = stored(DataType { component: Scalar::UCHAR, components: 4 }, *racing);
                let image = &self.kernel.objects[*image].name;
                format!("write_imageui({image}, (int2)({x}, {y}), convert_uint4({pixel}));")
            }
            Statement::If(condition, [yes, no]) => {
                self.block(format!("if ({condition}) {{"), yes, "}");
                if !no.is_empty() {
                    self.block("else {", no, "}");
                }
                return;
            }
            Statement::Loop(repeated) => {
                let Loop { counter, first, condition, next, tests_after, body } = &**repeated;
                let (start, end) = match tests_after {
                    true => (
                        format!("v{counter} = {first}; do {{"),
                        format!("}} while (v{counter} = {next}, {condition});"),
                    ),
                    false => (
                        format!("for (v{counter} = {first}; {condition}; v{counter} = {next}) {{"),
                        "}".into(),
                    ),
                };
                return self.block(start, body, end);
            }
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
        };
        self.line(line);
    }
}

fn stored(data: DataType, racing: bool) -> String {
    let component = |component: u32| {
        let bits = if racing { format!("{PATTERN:#x}") } else { format!("(h * 0x100000001 + {component})") };
        match data.component {
            Scalar::FLOAT => format!("as_float((uint){bits})"),
            ty => format!("({}){bits}", ty.name),
        }
    };
    format!("({data})({})", list((0..data.components).map(component)))
}
