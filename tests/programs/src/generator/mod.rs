//! Random OpenCL C programs whose results the language defines.
//!
//! Each construct is safe whatever surrounds it: operands are masked before they could overflow or divide
//! by zero, an index is reduced by its array's length, a loop counts in its own header, and a pointer's
//! type says how many elements it reaches. Expressions have no side effects. A work-item keeps to its own
//! slice of shared memory, but for atomics that commute, and for steps between two barriers in which each
//! does the same thing to another's slice.
//!
//! PoCL 3 crashes or hangs on most kernels that mix barriers with such control flow. With [`ALONE`], the
//! barriers vanish and each work-item takes those steps on its own slice, to the same effect.
//!
//! So any statement can be left out, and any expression replaced. Each of them is a *node* that draws from
//! a random stream of its own, whose seed names it. Pruning one leaves the others as they were, which is
//! all that shrinking needs.

mod control;
mod declarations;
mod expressions;
mod places;
mod statements;
mod types;

use control::Context;
use fastrand::Rng;
use places::{Site, Variable};
use std::collections::HashSet;
use std::rc::Rc;
use types::{Int, Pointer, Record, Space, Type};
use webcl_reference::{Arg, Element, Job, Launch, Memory};

const GROUP: u32 = 8;
const ITEMS: u32 = 2 * GROUP;
/// How many elements of each shared array belong to one work-item.
const SLICE: u32 = 4;
/// Each has a counter of its own, so the order of the work-items does not matter.
const ATOMICS: [&str; 4] = ["atomic_add", "atomic_xor", "atomic_max", "atomic_min"];

/// Keeps the code that only sets up or observes from outgrowing the rest.
const ROLLED: &str = "#pragma unroll 1\n";

const PRELUDE: &str = include_str!("prelude.h");
/// The build option under which a program gives the same results with no barriers.
pub const ALONE: &str = "-D ALONE";

/// Names a statement or an expression of one program.
pub type Node = u64;

pub struct Program {
    /// One launch. The names in its source differ from those of every other seed.
    pub job: Job,
    /// The statements, then the expressions, each before those inside it.
    pub nodes: Vec<Node>,
}

/// Returns the program for a seed, without the `pruned` nodes.
pub fn generate(seed: u64, pruned: &HashSet<Node>) -> Program {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        seed,
        scale: 1 + u32::from(seed % 10 == 9) + u32::from(seed % 100 == 99),
        spaces: Vec::new(),
        pruned,
        statements: Vec::new(),
        expressions: Vec::new(),
        names: 0,
        declarations: Vec::new(),
        records: Vec::new(),
        shared: Type::Int(Int::UINT),
        functions: Vec::new(),
        scope: Vec::new(),
        context: Context::default(),
    };
    let job = generator.job();
    Program { job, nodes: [generator.statements, generator.expressions].concat() }
}

#[derive(Clone)]
struct Function {
    name: String,
    /// Those after the ones that all functions take.
    parameters: Vec<Type>,
    result: Option<Type>,
    /// It may hold barriers, so the whole group must call it.
    collective: bool,
}

struct Generator<'a> {
    random: Rng,
    seed: u64,
    /// From 1 to 3. Most programs are small, since compiling them is nearly all that a run costs.
    scale: u32,
    /// Those that every function has a root in: private, at least one that is shared, perhaps constant.
    spaces: Vec<Space>,
    pruned: &'a HashSet<Node>,
    statements: Vec<Node>,
    expressions: Vec<Node>,
    names: u32,
    /// The name and text of each declaration that can go if nothing uses it.
    declarations: Vec<(String, String)>,
    records: Vec<Rc<Record>>,
    /// The element of the kernel's buffers. It holds no pointer.
    shared: Type,
    functions: Vec<Function>,
    scope: Vec<Variable>,
    context: Context,
}

impl Generator<'_> {
    fn below(&mut self, limit: u32) -> u32 {
        self.random.u32(..limit)
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn file_scope_name(&mut self, stem: &str) -> String {
        format!("{}_{}", self.name(stem), self.seed)
    }

    /// Makes a node on its own random stream, unless it is pruned.
    fn node(
        &mut self,
        list: fn(&mut Self) -> &mut Vec<Node>,
        make: impl FnOnce(&mut Self) -> String,
    ) -> Option<String> {
        let node = self.random.u64(..);
        if self.pruned.contains(&node) {
            return None;
        }
        list(self).push(node);
        let outer = std::mem::replace(&mut self.random, Rng::with_seed(node));
        let text = make(self);
        self.random = outer;
        Some(text)
    }

    /// Returns a statement that declares nothing for those after it.
    fn optional(&mut self, make: impl FnOnce(&mut Self) -> String) -> String {
        self.node(|this| &mut this.statements, make).unwrap_or_default()
    }

    fn removable(&mut self, name: &str, text: String) -> String {
        self.declarations.push((name.to_owned(), text.clone()));
        text
    }

    fn slice(&self, space: Space) -> Pointer {
        Pointer { space, target: Rc::new(self.shared.clone()), reach: SLICE }
    }

    /// Brings a pointer to a whole slice into scope. It cannot be changed.
    fn add_slice(&mut self, name: &str, space: Space) {
        let site = Site::value(Type::Pointer(self.slice(space)), 0);
        self.scope.push(Variable { name: name.to_owned(), site });
    }

    /// Runs `make` with the variables that all functions have: `x` differs between work-items, and `u`
    /// is the same within a group.
    fn in_function(&mut self, context: Context, make: impl FnOnce(&mut Self) -> String) -> String {
        self.within(context, |this| {
            for name in ["x", "u"] {
                this.add_counter(name, Int::UINT);
            }
            for space in this.spaces.clone() {
                this.add_slice(space.root(), space);
            }
            make(this)
        })
    }

    fn function(&mut self) -> String {
        let name = self.file_scope_name("f");
        let parameters: Vec<_> = (0..self.below(2 + self.scale)).map(|_| self.parameter_type()).collect();
        let result = (!self.one_in(5)).then(|| self.result_type());
        let collective = self.one_in(5);
        let text = self.in_function(Context::function(result.clone(), collective), |this| {
            let mut list = vec!["uint *sum, uint x, uint u".to_owned()];
            list.extend(
                this.spaces.iter().map(|&space| Type::Pointer(this.slice(space)).declare(space.root())),
            );
            for ty in &parameters {
                let name = this.name("a");
                list.push(ty.declare(&name));
                this.scope.push(Variable { name, site: Site { holds: 0, ..Site::variable(ty.clone(), 1) } });
            }
            let head = format!("{name}({})", list.join(", "));
            let head = result.as_ref().map_or(format!("void {head}"), |ty| ty.declare(&head));
            format!("{head} {{\n{}{}}}\n", this.sequence(1 + this.scale), this.leave_function())
        });
        self.functions.push(Function { name: name.clone(), parameters, result, collective });
        self.removable(&name, text)
    }

    fn kernel(&mut self, name: &str) -> String {
        let shared = self.shared.declare("");
        let own = self.initialiser(&Type::Array(Rc::new(self.shared.clone()), SLICE), None);
        let broadcast =
            "if (LEADER) flag = out[ITEMS + get_group_id(0)];\nSYNC(CLK_LOCAL_MEM_FENCE);\nu = flag;\n";
        let uniform =
            self.pick(&["", "u ^= (uint)get_group_id(0) * 0x55555555u;\n", "u = out[ITEMS];\n", broadcast]);
        let uniform = self.optional(|_| uniform.replace("ITEMS", &ITEMS.to_string()));
        let mut text = format!(
            "kernel void {name}(global uint *out, global uint *tally, global {shared}*data, global {shared}*more, \
             constant {shared}*k, local {shared}*scratch, uint u) {{\n\
             int id = get_global_id(0);\n\
             uint total = 0, *sum = &total, x = out[id];\n"
        );
        let fill =
            |name: &str, from: &str| format!("{ROLLED}for (int i = 0; i < {SLICE}; i++) {name}[i] = {from};");
        for (name, line) in [
            ("flag", "local uint flag;".to_owned()),
            ("p", format!("{shared}p[{SLICE}] = {own};")),
            ("g", format!("global {shared}*g = data + id * {SLICE};")),
            ("h", format!("global {shared}*h = more + id * {SLICE};")),
            ("tile", format!("local {shared}tile[{GROUP}][{SLICE}];")),
            (
                "l",
                format!("local {shared}*l = tile[LID];\n{}", fill("l", &format!("data[id * {SLICE} + i]"))),
            ),
            ("m", format!("local {shared}*m = scratch + LID * {SLICE};\n{}", fill("m", "k[i]"))),
        ] {
            text += &self.removable(name, line + "\n");
        }
        let has_barriers = self.one_in(3);
        text + &uniform + &self.in_function(Context::kernel(has_barriers), Self::kernel_body)
    }

    /// Barriers may come only in the first part, so that work-items can return at will in the second.
    fn kernel_body(&mut self) -> String {
        for (name, space) in [("h", Space::Global), ("m", Space::Local)] {
            if self.spaces.contains(&space) && self.one_in(2) {
                self.add_slice(name, space);
            }
        }
        let mut body = self.sequence(2 * self.scale);
        self.context.together = false;
        body += &self.sequence(self.scale);
        // The host compares global memory itself, unless it has padding.
        let unseen = ["p", "l", "m", "g", "h"].into_iter().take(if self.shared.is_dense() { 3 } else { 5 });
        let slice = Type::Array(Rc::new(self.shared.clone()), SLICE);
        for name in unseen {
            let used = uses(&body, name) > 0;
            body += &self.optional(|this| if used { this.observe(name, &slice) } else { String::new() });
        }
        body + "out[id] = total;\n}\n"
    }

    fn job(&mut self) -> Job {
        let shared = self.pick(&[&[Space::Global][..], &[Space::Local], &[Space::Global, Space::Local]]);
        self.spaces = [&[Space::Private], shared].concat();
        if self.one_in(2) {
            self.spaces.push(Space::Constant);
        }
        let mut source = self.file_scope();
        for _ in 0..self.below(2 + self.scale) {
            source += &self.function();
        }
        let kernel = format!("program_{}", self.seed);
        source += &self.kernel(&kernel);
        let source = format!("#define GROUP {GROUP}\n{PRELUDE}\n{}", indent(&self.without_unused(source)));

        let slice_bytes = self.shared.size() * SLICE;
        let dense = self.shared.is_dense();
        let sizes = [(4 * (ITEMS + ITEMS / GROUP), true), (4 * ATOMICS.len() as u32, true)]
            .into_iter()
            .chain([(slice_bytes * ITEMS, dense), (slice_bytes * ITEMS, dense), (slice_bytes, false)]);
        let memories: Vec<_> = sizes
            .map(|(size, output)| Memory {
                element: Element::Uchar,
                bytes: self.input(size),
                image: None,
                output,
            })
            .collect();
        let mut args: Vec<_> = (0..memories.len()).map(|memory| Arg::Memory { memory }).collect();
        args.push(Arg::Local { local: slice_bytes * GROUP });
        args.push(Arg::Value { value: self.random.u32(..).to_le_bytes().to_vec(), element: Element::Uint });
        let file = format!("{kernel}.cl");
        let launches = vec![Launch { kernel, global: vec![ITEMS], local: Some(vec![GROUP]), args }];
        Job { file, source, options: "-w".to_owned(), memories, launches }
    }

    /// Random bytes, with runs that make the extremes of every type.
    fn input(&mut self, size: u32) -> Vec<u8> {
        let mut bytes = vec![0; size as usize];
        self.random.fill(&mut bytes);
        for run in bytes.chunks_mut(8) {
            if self.one_in(4) {
                let edge = self.edge_value(64).to_le_bytes();
                run.copy_from_slice(&edge[..run.len()]);
            }
        }
        bytes
    }

    /// Later declarations go first, since they may hold the only uses of earlier ones.
    fn without_unused(&self, mut source: String) -> String {
        for (name, text) in self.declarations.iter().rev() {
            if uses(&source, name) == uses(text, name) {
                source = source.replacen(text, "", 1);
            }
        }
        source
    }
}

/// Returns how often `name` occurs as a whole word.
fn uses(text: &str, name: &str) -> usize {
    let in_word =
        |at: usize| text.as_bytes().get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    text.match_indices(name)
        .filter(|&(at, _)| !in_word(at.wrapping_sub(1)) && !in_word(at + name.len()))
        .count()
}

fn indent(source: &str) -> String {
    let mut depth = 0;
    let lines = source.lines().map(|line| {
        depth -= usize::from(line.starts_with('}'));
        let indented = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    });
    lines.collect()
}
