//! Kernels that store bytes, shorts or words under any control flow, of which one invocation runs several work-items.

use crate::kernel;
use crate::tuning::watching;
use fastrand::Rng;
use webcl_runtime::{Arg, Range};

const SEEDS: u64 = 80;

/// A value that a statement tests. Each is taken modulo a small number, or compared with one.
#[derive(Clone, Copy)]
enum Source {
    Sum,
    X,
    Y,
    LocalId,
    GroupId,
    Groups,
    Limit,
}

#[derive(Clone, Copy)]
struct Condition {
    source: Source,
    is_modulo: bool,
    number: u32,
}

enum Statement {
    /// Adds the input's element `stride * x + offset` to the checksum.
    Load {
        stride: i32,
        offset: i32,
    },
    /// These two reach one of the work-item's own elements of the output.
    Reload(u32),
    Store(u32),
    If(Condition, Vec<Statement>, Vec<Statement>),
    Switch(Source, [Vec<Statement>; 3]),
    /// Counts from the source's value modulo 4 up to 4.
    Loop(Source, Vec<Statement>),
    Break,
    Continue,
    Return,
}

struct Generator {
    rng: Rng,
    /// Each work-item owns this many elements.
    owned: u32,
}

impl Generator {
    fn source(&mut self) -> Source {
        use Source::*;
        self.rng.choice([Sum, Sum, X, X, X, Y, LocalId, GroupId, Groups, Limit]).unwrap()
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) -> Vec<Statement> {
        let mut block = Vec::new();
        for _ in 0..self.rng.u32(1..4) {
            match self.rng.u32(..if depth > 0 { 11 } else { 6 }) {
                0 | 1 => {
                    let (stride, first) = (self.rng.i32(0..4), self.rng.i32(-2..3));
                    block.extend(
                        (first..first + self.rng.i32(1..5)).map(|offset| Statement::Load { stride, offset }),
                    );
                }
                2 => block.push(Statement::Reload(self.rng.u32(..self.owned))),
                3 => block.push(Statement::Store(self.rng.u32(..self.owned))),
                4 | 5 => block.extend((0..self.owned).map(Statement::Store)),
                6..9 => block.push(self.branch(depth - 1, is_in_loop)),
                9 => block.push(Statement::Loop(self.source(), self.block(depth - 1, true))),
                _ => {
                    block.push(Statement::Switch(self.source(), [0; 3].map(|_| self.block(depth - 1, false))))
                }
            }
        }
        block
    }

    fn branch(&mut self, depth: u32, is_in_loop: bool) -> Statement {
        let is_modulo = self.rng.bool();
        let number = self.rng.u32(2..if is_modulo { 5 } else { 30 });
        let condition = Condition { source: self.source(), is_modulo, number };
        let mut arms =
            [0; 2].map(|_| if self.rng.bool() { self.block(depth, is_in_loop) } else { Vec::new() });
        arms[self.rng.usize(..2)].extend(match self.rng.u8(..6) {
            0 => Some(Statement::Return),
            1 | 2 if is_in_loop => Some(Statement::Break),
            3 if is_in_loop => Some(Statement::Continue),
            _ => None,
        });
        let [yes, no] = arms;
        Statement::If(condition, yes, no)
    }
}

const SOURCES: [&str; 7] =
    ["sum", "x", "y", "get_local_id(0)", "get_group_id(0)", "get_num_groups(0)", "limit"];

fn text(block: &[Statement]) -> String {
    let name = |source: &Source| format!("(uint){}", SOURCES[*source as usize]);
    let each = block.iter().map(|statement| match statement {
        Statement::Load { stride, offset } => format!("sum = sum * 31 + in[{stride} * x + {offset}];"),
        Statement::Reload(at) => format!("sum = sum * 31 + out[own + {at}];"),
        Statement::Store(at) => format!("out[own + {at}] = sum = sum * 5 + 1;"),
        Statement::If(Condition { source, is_modulo, number }, yes, no) => {
            let operator = if *is_modulo { "%" } else { "<" };
            format!("if ({} {operator} {number}) {{ {} }} else {{ {} }}", name(source), text(yes), text(no))
        }
        Statement::Switch(source, cases) => {
            let [first, second, other] = cases.each_ref().map(|case| text(case));
            format!("switch ({} % 5) {{ case 0: {first} break; case 1: case 3: {second} break; default: {other} }}", name(source))
        }
        Statement::Loop(source, body) => {
            format!("for (int i = {} % 4; i < 4; i++) {{ sum += i; {} }}", name(source), text(body))
        }
        Statement::Break => "break;".into(),
        Statement::Continue => "continue;".into(),
        Statement::Return => "return;".into(),
    });
    each.collect::<Vec<_>>().join("\n")
}

/// One work-item, as OpenCL and the safety rules have it.
struct Item<'a> {
    /// These are the values of the `SOURCES`.
    values: [u32; 7],
    own: i32,
    size: usize,
    input: &'a [u8],
    output: &'a mut [u8],
}

impl Item<'_> {
    fn bytes(&self, index: i32) -> std::ops::Range<usize> {
        let start = index as u32 as usize * self.size;
        start..start + self.size
    }

    fn add(&mut self, bytes: Option<Vec<u8>>) {
        let value = bytes.iter().flatten().rfold(0, |value, &byte| value << 8 | u32::from(byte));
        self.values[0] = self.values[0].wrapping_mul(31).wrapping_add(value);
    }

    /// Gives the jump that has left the block, if any has.
    fn run<'s>(&mut self, block: &'s [Statement]) -> Option<&'s Statement> {
        block.iter().find_map(|statement| self.step(statement))
    }

    fn step<'s>(&mut self, statement: &'s Statement) -> Option<&'s Statement> {
        match statement {
            Statement::Load { stride, offset } => {
                let bytes = self.bytes(stride * self.values[Source::X as usize] as i32 + offset);
                self.add(self.input.get(bytes).map(Vec::from));
            }
            Statement::Reload(at) => {
                self.add(self.output.get(self.bytes(self.own + *at as i32)).map(Vec::from))
            }
            Statement::Store(at) => {
                self.values[0] = self.values[0].wrapping_mul(5).wrapping_add(1);
                if let Some(place) = self.output.get_mut(self.bytes(self.own + *at as i32)) {
                    place.copy_from_slice(&self.values[0].to_le_bytes()[..self.size]);
                }
            }
            Statement::If(Condition { source, is_modulo, number }, yes, no) => {
                let value = self.values[*source as usize];
                let holds = if *is_modulo { !value.is_multiple_of(*number) } else { value < *number };
                return self.run(if holds { yes } else { no });
            }
            Statement::Switch(source, cases) => {
                return self.run(&cases[[0, 1, 2, 1, 2][self.values[*source as usize] as usize % 5]]);
            }
            Statement::Loop(source, body) => {
                for counter in self.values[*source as usize] % 4..4 {
                    self.values[0] = self.values[0].wrapping_add(counter);
                    match self.run(body) {
                        Some(Statement::Break) => break,
                        jump @ Some(Statement::Return) => return jump,
                        _ => {}
                    }
                }
            }
            jump => return Some(jump),
        }
        None
    }
}

#[test]
fn jammed_work_items_do_what_they_would_alone() {
    let (host, shaders) = watching(true);
    // `WEBCL_FIRST_SEED` chooses other kernels, for a longer run on a real GPU.
    let first_seed = std::env::var("WEBCL_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut jammed = 0;
    for seed in first_seed..first_seed + SEEDS {
        let mut rng = Rng::with_seed(seed);
        let owned = rng.choice([1, 1, 2, 3, 3, 5]).unwrap();
        let mut generator = Generator { rng: rng.fork(), owned };
        let mut body = generator.block(rng.u32(..4), false);
        body.extend((0..owned).map(Statement::Store));
        let (ty, size) = rng.choice([("uchar", 1), ("uchar", 1), ("ushort", 2), ("uint", 4)]).unwrap();
        // A barrier rules out jamming, so that each work-item merges only its own accesses.
        let barrier = if seed % 4 == 0 { "barrier(CLK_GLOBAL_MEM_FENCE);" } else { "" };
        let source = format!(
            "kernel void k(global {ty} *in, global {ty} *out, int pitch, int first, uint limit) {{
                 int x = get_global_id(0), y = get_global_id(1), own = y * pitch + x * {owned} + first;
                 uint sum = x + 7 * y;
                 {barrier}
                 {}
             }}",
            text(&body)
        );
        let program = kernel(&source);
        // The second launch has other scalars, so that they are no longer compiled in.
        for _ in 0..2 {
            let width = rng.choice([1, 3, 4, 6, 8, 16]).unwrap();
            let (groups, start) = (rng.u32(1..7), rng.choice([0, 0, 5]).unwrap());
            let pitch = ((width * groups + start) * owned + rng.u32(..4)) as i32;
            let (first, limit) = (rng.i32(-2..3), rng.u32(..30));
            let mut random_bytes = |full: usize| -> Vec<u8> {
                let length = if rng.bool() { full } else { rng.usize(full / 2..full) };
                (0..length).map(|_| rng.u8(..)).collect()
            };
            let input = random_bytes(size * (3 * (width * groups + start) as usize + 8));
            let mut output = random_bytes(size * (2 * pitch as usize + 2));
            let [from, to] =
                [&input, &output].map(|bytes| host.queue.context().create_buffer_from(bytes).unwrap());
            let scalars = [pitch, first, limit as i32].map(i32::to_le_bytes);
            let args =
                [&[Arg::Buffer(&from), Arg::Buffer(&to)][..], &scalars.each_ref().map(|it| Arg::Value(it))]
                    .concat();
            let (global, local, offset) =
                ([u64::from(width * groups), 2], [width.into(), 1], [start.into(), 0]);
            host.launch(&program, &args, Range::new(&global).local(&local).offset(&offset));

            for (at, y) in (0..width * groups).flat_map(|at| [(at, 0), (at, 1)]) {
                let x = at + start;
                let values = [x + 7 * y, x, y, at % width, at / width, groups, limit];
                let own = y as i32 * pitch + (x * owned) as i32 + first;
                Item { values, own, size, input: &input, output: &mut output }.run(&body);
            }
            assert_eq!(host.try_bytes(&to).unwrap(), output, "seed {seed}: {source}");
        }
        jammed += u64::from(shaders.take().iter().any(|wgsl| wgsl.contains("dispatch_width")));
    }
    assert!(jammed > SEEDS / 3, "only {jammed} of {SEEDS} kernels were jammed");
}

#[test]
fn neighbours_behind_a_barrier_store_whole_words() {
    let (host, shaders) = watching(true);
    let has_lanes = host.device.wgsl_target().unwrap().subgroups.is_some();
    for (length, first) in [1, 2, 3].into_iter().flat_map(|length| [(length, 0), (length, 3), (length, 4)]) {
        let k = kernel(&format!(
            "kernel void k(global uchar *p, uint first) {{
                 uint x = get_global_id(0);
                 barrier(CLK_GLOBAL_MEM_FENCE);
                 if (x == 13) return;
                 for (int c = 0; c < {length}; c++) p[first + {length} * x + c] = 100 * c + x + 1;
             }}"
        ));
        let size = first + 30 * length - 1;
        let buffer = host.queue.context().create_buffer(size.into()).unwrap();
        host.launch(
            &k,
            &[Arg::Buffer(&buffer), Arg::Value(&u32::to_le_bytes(first))],
            Range::new(&[36]).local(&[18]),
        );
        let byte = |at: u32| {
            at.checked_sub(first)
                .filter(|at| at / length != 13)
                .map_or(0, |at| 100 * (at % length) + at / length + 1)
        };
        assert_eq!(host.try_bytes(&buffer).unwrap(), Vec::from_iter((0..size).map(|at| byte(at) as u8)));
        let shuffles = shaders.take().pop().unwrap().contains("subgroupShuffle");
        assert!(shuffles == has_lanes || first % 4 != 0, "{length} bytes");
    }
}

#[test]
fn only_a_launch_that_fills_the_device_is_jammed() {
    let (host, shaders) = watching(false);
    let k = kernel(
        "kernel void k(global uchar *p, uint n) {
             for (uint i = get_global_id(0); i < n; i += get_global_size(0)) p[i] = i;
         }",
    );
    for (items, is_jammed) in [(1 << 10, false), (1 << 17, true)] {
        let bytes = 2 * items + 3;
        let buffer = host.queue.context().create_buffer(bytes + 2).unwrap();
        host.launch(
            &k,
            &[Arg::Buffer(&buffer), Arg::Value(&(bytes as u32).to_le_bytes())],
            Range::new(&[items]),
        );
        let expected: Vec<u8> = (0..bytes).map(|i| i as u8).chain([0, 0]).collect();
        assert!(host.try_bytes(&buffer).unwrap() == expected);
        assert_eq!(shaders.borrow().last().unwrap().contains("dispatch_width"), is_jammed);
    }
}
