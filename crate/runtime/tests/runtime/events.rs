//! Order, user events, callbacks, maps, and the way that a failure travels.

use crate::{Host, code, kernel};
use std::cell::RefCell;
use std::rc::Rc;
use webcl_runtime::{
    Arg, Buffer, Code, Endpoint, Event, HostBytes, HostEndpoint, Kernel, MapMode, Obstacle, Queue, Range,
    Status,
};

struct Counter {
    host: Host,
    buffer: Buffer,
    increment: Kernel,
}

impl Counter {
    fn new() -> Counter {
        let host = Host::new();
        let buffer = host.zeros(1);
        let mut increment = kernel("kernel void k(global uint *n) { ++*n; }");
        increment.set_arg(0, Arg::Buffer(&buffer)).unwrap();
        Counter { host, buffer, increment }
    }

    fn launch(&self, wait_list: &[&Event]) -> Event {
        let wait_list: Vec<_> = wait_list.iter().copied().cloned().collect();
        self.host.queue.enqueue_launch(&self.increment, &Range::new(&[1]), &wait_list).unwrap()
    }

    fn gate(&self) -> Event {
        self.host.queue.context().create_user_event()
    }

    fn set(&self, gate: &Event, status: i32) {
        self.host.device.platform().set_user_event_status(gate, status).unwrap();
    }
}

#[test]
fn a_failed_user_event_fails_only_what_waits_for_it_and_is_reported_once() {
    let counter = Counter::new();
    let [good, bad] = [counter.gate(), counter.gate()];
    let first = counter.launch(&[&good]);
    let second = counter.launch(&[&bad]);
    let third = counter.launch(&[&second]);
    let fourth = counter.launch(&[]);
    assert_eq!(counter.host.device.platform().block(std::slice::from_ref(&fourth)), Err(Obstacle::UserEvent));
    assert_eq!(code(counter.host.try_bytes(&counter.buffer)), Some(Code::InvalidOperation));
    counter.set(&bad, -7);
    assert_eq!([bad.execution_status(), first.execution_status()], [-7, Status::Queued as i32]);
    counter.set(&good, 0);
    assert_eq!(counter.host.words(&counter.buffer), [2]);
    assert_eq!(code(counter.host.queue.finish()), Some(Code::FailedWaitList));
    counter.host.queue.finish().unwrap();
    assert_eq!([first, second, third, fourth].map(|event| event.execution_status()), [0, -14, -14, 0]);
}

#[test]
fn a_cancelled_command_fails_at_once_and_keeps_its_place() {
    let counter = Counter::new();
    let gate = counter.gate();
    let cancelled = counter.launch(&[&gate]);
    let later = counter.launch(&[]);
    counter.host.device.platform().cancel(&cancelled);
    assert_eq!(code(cancelled.check()), Some(Code::Cancelled));
    assert_eq!(later.status(), Status::Queued);
    counter.set(&gate, 0);
    assert_eq!(counter.host.words(&counter.buffer), [1]);
}

#[test]
fn a_launch_that_is_refused_in_its_turn_fails_reads_of_its_output() {
    let counter = Counter::new();
    let mut huge = kernel("kernel void k(global int *p) { int a[1 << 28]; a[*p] = 1; *p = a[p[1]]; }");
    huge.set_arg(0, Arg::Buffer(&counter.buffer)).unwrap();
    let gate = counter.gate();
    counter.host.queue.enqueue_launch(&huge, &Range::new(&[1]), std::slice::from_ref(&gate)).unwrap();
    counter.set(&gate, 0);
    assert_eq!(code(counter.host.try_bytes(&counter.buffer)), Some(Code::InvalidProgramExecutable));
    assert_eq!(counter.host.words(&counter.buffer), [0]);
    counter.host.queue.finish().unwrap();
}

#[test]
fn a_barrier_orders_an_out_of_order_queue() {
    let counter = Counter::new();
    let queue = Queue::new(counter.host.queue.context(), &counter.host.device, Queue::OUT_OF_ORDER).unwrap();
    let gate = counter.gate();
    queue.enqueue_launch(&counter.increment, &Range::new(&[1]), std::slice::from_ref(&gate)).unwrap();
    queue.enqueue_marker(None).unwrap();
    assert_eq!(queue.read(&counter.buffer).unwrap(), [0; 4]);
    queue.enqueue_barrier(None).unwrap();
    assert_eq!(code(queue.read(&counter.buffer)), Some(Code::InvalidOperation));
    counter.set(&gate, 0);
    assert_eq!(queue.read(&counter.buffer).unwrap(), [1, 0, 0, 0]);
}

#[test]
fn callbacks_come_once_and_may_use_the_runtime() {
    let counter = Rc::new(Counter::new());
    let gate = counter.gate();
    let event = counter.launch(&[&gate]);
    let seen = Rc::new(RefCell::new(Vec::new()));
    for status in [Status::Submitted, Status::Complete] {
        let counter = counter.clone();
        let seen = seen.clone();
        event.on_status(status, move |event| {
            assert!(event.status() <= status);
            seen.borrow_mut().push(status);
            counter.launch(&[]);
        });
    }
    assert!(seen.borrow().is_empty());
    counter.set(&gate, 0);
    counter.host.queue.finish().unwrap();
    assert_eq!(*seen.borrow(), [Status::Submitted, Status::Complete]);
    assert_eq!(counter.host.words(&counter.buffer), [3]);
}

#[test]
fn a_long_chain_behind_user_events_runs_in_order() {
    let counter = Counter::new();
    let gates: Vec<_> = (0..50_000).map(|_| counter.gate()).collect();
    gates.iter().for_each(|gate| drop(counter.launch(&[gate])));
    gates.iter().rev().for_each(|gate| counter.set(gate, 0));
    assert_eq!(counter.host.words(&counter.buffer), [50_000]);
}

#[test]
fn a_write_waits_for_the_read_that_fills_its_memory() {
    let counter = Counter::new();
    let queue = &counter.host.queue;
    let other = Queue::new(queue.context(), queue.device(), 0).unwrap();
    let target = counter.host.zeros(2);
    let bytes = HostBytes::copy_of(&[9; 8]).unwrap();
    let host = || HostEndpoint::packed(bytes.clone());
    let gate = counter.gate();
    counter.launch(&[&gate]);
    queue.enqueue_read(Endpoint::Buffer(&counter.buffer, 0), host(), [4, 1, 1], false, &[]).unwrap();
    let write =
        |blocking| other.enqueue_write(host(), Endpoint::Buffer(&target, 0), [8, 1, 1], blocking, &[]);
    assert_eq!(code(write(true)), Some(Code::InvalidOperation));
    write(false).unwrap();
    counter.set(&gate, 0);
    assert_eq!(other.read(&target).unwrap(), [1, 0, 0, 0, 9, 9, 9, 9]);
}

#[test]
fn a_map_reads_unless_it_invalidates_and_an_unmap_writes_unless_it_only_read() {
    let host = Host::new();
    for (mode, seen, left) in [
        (MapMode::Read, [2, 3], [1, 2, 3, 4]),
        (MapMode::Write, [2, 3], [1, 8, 8, 4]),
        (MapMode::WriteInvalidate, [0, 0], [1, 8, 8, 4]),
    ] {
        let buffer = host.queue.context().create_buffer_from(&[1, 2, 3, 4]).unwrap();
        let bytes = HostBytes::zeros(2).unwrap();
        let mapped = host.queue.enqueue_map(
            Endpoint::Buffer(&buffer, 1),
            HostEndpoint::packed(bytes.clone()),
            [2, 1, 1],
            mode,
            &[],
        );
        let (mapping, event) = mapped.unwrap();
        host.device.platform().wait(&event).unwrap();
        assert_eq!(*bytes.0.borrow(), seen);
        bytes.0.borrow_mut().fill(8);
        host.queue.enqueue_unmap(&mapping, &[]).unwrap();
        assert_eq!(host.try_bytes(&buffer).unwrap(), left);
    }
}
