//! Seeded sequences of commands on two queues, beside a model in which each takes effect at once. Wait lists put
//! the commands that share a buffer in that same order, and user events hold some of them back.

use crate::code;
use fastrand::Rng;
use std::cell::RefCell;
use std::rc::Rc;
use std::task::Waker;
use webcl_runtime::{
    Arg, Buffer, Code, Context, Device, Endpoint, Event, HostBytes, HostEndpoint, Kernel, Program, Queue,
    Range, RectLayout, Result,
};

const SOURCE: &str = "kernel void mix(global uchar *to, global uchar *from, uint by) {
    size_t i = get_global_id(0);
    to[i] = to[i] * 3 + from[i] + by;
}";

/// What a buffer and its sub-buffer share.
struct Root {
    bytes: Vec<u8>,
    /// This is the last command on these bytes, and the index of its queue.
    last: Option<(Event, usize)>,
}

#[derive(Clone)]
struct Memory {
    buffer: Buffer,
    root: Rc<RefCell<Root>>,
}

impl Memory {
    fn get(&self, offsets: &[usize]) -> Vec<u8> {
        offsets
            .iter()
            .map(|offset| self.root.borrow().bytes[self.buffer.origin() as usize + offset])
            .collect()
    }

    fn set(&self, offsets: &[usize], bytes: &[u8]) {
        for (offset, &byte) in offsets.iter().zip(bytes) {
            self.root.borrow_mut().bytes[self.buffer.origin() as usize + offset] = byte;
        }
    }

    fn all(&self) -> Vec<usize> {
        (0..self.buffer.size() as usize).collect()
    }
}

struct Model {
    random: Rng,
    context: Context,
    queues: [Queue; 2],
    second_is_in_order: bool,
    kernel: Kernel,
    memories: Vec<Memory>,
    gates: Vec<Event>,
    /// Each read has its target, and what that must come to hold.
    reads: Vec<(Event, Rc<HostBytes>, Vec<u8>)>,
    compared: usize,
}

/// Gives the offset of each byte of a rectangle.
fn offsets(layout: RectLayout, [width, rows, slices]: [u64; 3]) -> Vec<usize> {
    let [x, y, z] = layout.origin;
    let row_start =
        |row: u64| x + (y + row % rows) * layout.row_pitch + (z + row / rows) * layout.slice_pitch;
    (0..rows * slices)
        .flat_map(|row| row_start(row)..row_start(row) + width)
        .map(|offset| offset as usize)
        .collect()
}

impl Model {
    fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.random.u8(..)).collect()
    }

    fn create(&mut self) {
        let size = self.random.usize(300..600);
        let is_blank = self.random.bool();
        let bytes = if is_blank { vec![0; size] } else { self.bytes(size) };
        let buffer = if is_blank {
            self.context.create_buffer(size as u64)
        } else {
            self.context.create_buffer_from(&bytes)
        };
        let buffer = buffer.unwrap();
        let part = buffer.sub_buffer(128, self.random.u64(150..size as u64 - 128)).unwrap();
        let root = Rc::new(RefCell::new(Root { bytes, last: None }));
        self.memories.extend([buffer, part].map(|buffer| Memory { buffer, root: root.clone() }));
    }

    fn pick(&mut self) -> Memory {
        self.random.choice(&self.memories).unwrap().clone()
    }

    /// Gives the size of a rectangle that fits in any of the buffers.
    fn size(&mut self) -> [u64; 3] {
        if self.random.bool() {
            return [self.random.u64(1..=140), 1, 1];
        }
        [self.random.u64(1..=9), self.random.u64(1..=4), self.random.u64(1..=2)]
    }

    fn layout(&mut self, size @ [width, rows, _]: [u64; 3], room: u64) -> RectLayout {
        let row_pitch = width + self.random.u64(..4);
        let packed =
            RectLayout { origin: [0; 3], row_pitch, slice_pitch: row_pitch * (rows + self.random.u64(..2)) };
        let end = *offsets(packed, size).last().unwrap() as u64 + 1;
        RectLayout { origin: [self.random.u64(..=room - end), 0, 0], ..packed }
    }

    fn enqueue(
        &mut self,
        used: &[&Memory],
        enqueue: impl FnOnce(&Queue, &[Event]) -> Result<Event>,
    ) -> Event {
        let index = self.random.usize(..2);
        let is_in_order = index == 0 || self.second_is_in_order;
        let earlier = used.iter().filter_map(|memory| memory.root.borrow().last.clone());
        let mut waits: Vec<_> =
            earlier.filter(|&(_, queue)| queue != index || !is_in_order).map(|(event, _)| event).collect();
        if self.random.u8(..12) == 0 {
            self.gates.push(self.context.create_user_event());
            waits.extend(self.gates.last().cloned());
        }
        let event = enqueue(&self.queues[index], &waits).unwrap();
        used.iter().for_each(|memory| memory.root.borrow_mut().last = Some((event.clone(), index)));
        event
    }

    fn read(&mut self, memory: &Memory, layout: RectLayout, size: [u64; 3]) {
        let room = 200.max(size[0] + 3);
        let host_layout = self.layout(size, room);
        let mut wanted = self.bytes(room as usize);
        let host = HostBytes::copy_of(&wanted).unwrap();
        for (offset, byte) in offsets(host_layout, size).into_iter().zip(memory.get(&offsets(layout, size))) {
            wanted[offset] = byte;
        }
        let to = HostEndpoint { memory: host.clone(), layout: host_layout };
        let from = Endpoint::Rect(&memory.buffer, layout);
        let event = self.enqueue(&[memory], |queue, waits| queue.enqueue_read(from, to, size, false, waits));
        self.reads.push((event, host, wanted));
    }

    fn write(&mut self, memory: &Memory, layout: RectLayout, size: [u64; 3]) {
        let host_layout = self.layout(size, 200);
        let bytes = self.bytes(200);
        let written: Vec<_> = offsets(host_layout, size).into_iter().map(|offset| bytes[offset]).collect();
        memory.set(&offsets(layout, size), &written);
        let host = HostBytes::copy_of(&bytes).unwrap();
        let from = HostEndpoint { memory: host.clone(), layout: host_layout };
        let to = Endpoint::Rect(&memory.buffer, layout);
        let blocking = self.random.bool();
        self.enqueue(&[memory], |queue, waits| queue.enqueue_write(from, to, size, blocking, waits));
        if blocking {
            host.0.borrow_mut().fill(0);
        }
    }

    fn copy(&mut self, target: &Memory, layout: RectLayout, size: [u64; 3]) {
        let source = self.pick();
        let source_layout = self.layout(size, source.buffer.size());
        let from = Endpoint::Rect(&source.buffer, source_layout);
        let to = Endpoint::Rect(&target.buffer, layout);
        let [read, written] = [(&source, source_layout), (target, layout)].map(|(memory, layout)| {
            offsets(RectLayout { origin: [layout.origin[0] + memory.buffer.origin(), 0, 0], ..layout }, size)
        });
        if Rc::ptr_eq(&source.root, &target.root) && read.iter().any(|offset| written.contains(offset)) {
            return assert_eq!(
                code(self.queues[0].enqueue_copy(from, to, size, &[])),
                Some(Code::MemCopyOverlap)
            );
        }
        target.set(&offsets(layout, size), &source.get(&offsets(source_layout, size)));
        self.enqueue(&[&source, target], |queue, waits| queue.enqueue_copy(from, to, size, waits));
    }

    fn fill(&mut self, memory: &Memory) {
        let length = 1 << self.random.usize(..8);
        let pattern = if self.random.bool() { vec![0; length] } else { self.bytes(length) };
        let room = memory.buffer.size() as usize / length;
        let count = self.random.usize(..=room);
        let offset = length * self.random.usize(..=room - count);
        memory.set(&memory.all()[offset..], &pattern.repeat(count));
        self.enqueue(&[memory], |queue, waits| {
            queue.enqueue_fill_buffer(&memory.buffer, &pattern, offset as u64, (count * length) as u64, waits)
        });
    }

    /// The launch is often larger than the buffers, outside which reads are zero and writes are lost.
    fn launch(&mut self, to: &Memory) {
        let from = self.pick();
        if Rc::ptr_eq(&from.root, &to.root) {
            return;
        }
        let by = self.random.u8(..);
        let items = 64 * self.random.usize(1..=8);
        let added = from.get(&from.all()).into_iter().chain(std::iter::repeat(0));
        let mixed = to
            .get(&to.all())
            .into_iter()
            .zip(added)
            .map(|(old, added)| old.wrapping_mul(3).wrapping_add(added).wrapping_add(by));
        to.set(&to.all(), &mixed.take(items).collect::<Vec<_>>());
        self.kernel.set_arg(0, Arg::Buffer(&to.buffer)).unwrap();
        self.kernel.set_arg(1, Arg::Buffer(&from.buffer)).unwrap();
        self.kernel.set_arg(2, Arg::Value(&u32::from(by).to_le_bytes())).unwrap();
        let kernel = self.kernel.clone();
        self.enqueue(&[&from, to], |queue, waits| {
            queue.enqueue_launch(&kernel, &Range::new(&[items as u64]).local(&[64]), waits)
        });
    }

    fn compare(&mut self) {
        let platform = self.context.platform();
        self.gates.drain(..).rev().for_each(|gate| platform.set_user_event_status(&gate, 0).unwrap());
        for (event, host, wanted) in self.reads.drain(..) {
            platform.wait(&event).unwrap();
            assert_eq!(*host.0.borrow(), wanted);
            self.compared += 1;
        }
    }

    fn step(&mut self) {
        let memory = self.pick();
        let size = self.size();
        let layout = self.layout(size, memory.buffer.size());
        let queue = self.queues[self.random.usize(..2)].clone();
        match self.random.u8(..26) {
            0..5 => self.read(&memory, layout, size),
            5..8 => self.write(&memory, layout, size),
            8..11 => self.copy(&memory, layout, size),
            11..14 => self.fill(&memory),
            14..18 => self.launch(&memory),
            18 => queue.flush().unwrap(),
            19 => drop(queue.enqueue_barrier(None).unwrap()),
            20 => drop(queue.enqueue_marker(None).unwrap()),
            21 => _ = self.context.platform().poll(Waker::noop()),
            22 => {
                self.memories.retain(|other| !Rc::ptr_eq(&other.root, &memory.root));
                self.create();
            }
            23 | 24 if !self.gates.is_empty() => {
                let gate = self.gates.swap_remove(self.random.usize(..self.gates.len()));
                self.context.platform().set_user_event_status(&gate, 0).unwrap();
            }
            23 | 24 => {}
            _ => self.compare(),
        }
    }
}

/// The first queue is on the first device, and the second on the last.
pub fn check(devices: &[Device]) {
    let context = Context::new(devices).unwrap();
    let mut program = Program::new(&context, "mix.cl".into(), SOURCE.into()).unwrap();
    program.build(devices, "", false, &|_| None).unwrap();
    for seed in 0..12 {
        let properties = seed % 4;
        let mut model = Model {
            random: Rng::with_seed(seed),
            context: context.clone(),
            queues: [(&devices[0], 0), (devices.last().unwrap(), properties)]
                .map(|(device, properties)| Queue::new(&context, device, properties).unwrap()),
            second_is_in_order: properties & Queue::OUT_OF_ORDER == 0,
            kernel: program.kernel("mix").unwrap(),
            memories: Vec::new(),
            gates: Vec::new(),
            reads: Vec::new(),
            compared: 0,
        };
        (0..3).for_each(|_| model.create());
        (0..500).for_each(|_| model.step());
        for memory in model.memories.clone() {
            let size = memory.buffer.size();
            model.read(
                &memory,
                RectLayout { origin: [0; 3], row_pitch: size, slice_pitch: size },
                [size, 1, 1],
            );
        }
        model.compare();
        model.queues.iter().for_each(|queue| queue.finish().unwrap());
        assert!(model.compared > 50, "seed {seed} compared only {} reads", model.compared);
    }
}

#[test]
fn random_commands_match_a_model() {
    check(&[crate::Host::new().device]);
}
