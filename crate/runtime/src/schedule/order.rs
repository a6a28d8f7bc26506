//! What a command queue's own order adds to each command's wait list.

use super::command::{Dependencies, Dependency};
use super::event::{Event, Status};

pub struct QueueOrder {
    pub is_in_order: bool,
    /// Every later command comes after this one. In order, it is the last command.
    barrier: Option<Event>,
    /// Once these have ended, all the commands since the barrier have. In order, the list is empty.
    since_barrier: Vec<Event>,
}

impl QueueOrder {
    pub fn new(is_in_order: bool) -> QueueOrder {
        QueueOrder { is_in_order, barrier: None, since_barrier: Vec::new() }
    }

    /// Gives what a new command comes after. One that `follows_all` comes after all the commands so far.
    pub fn dependencies(&self, wait_list: &[Event], follows_all: bool) -> Dependencies {
        let earlier = self.barrier.iter().chain(if follows_all { &self.since_barrier[..] } else { &[] });
        let mut dependencies = Dependencies::new();
        for event in wait_list {
            dependencies.push((event.clone(), Dependency::WaitList));
        }
        for event in earlier.filter(|event| event.status.get() != Status::Complete) {
            dependencies.push((event.clone(), Dependency::Order));
        }
        dependencies
    }

    /// Records a command that the scheduler has accepted.
    pub fn push(&mut self, event: &Event, follows_all: bool, is_barrier: bool) {
        if follows_all {
            self.since_barrier.clear();
        }
        if self.is_in_order || is_barrier {
            self.barrier = Some(event.clone());
            return;
        }
        if self.since_barrier.len() == self.since_barrier.capacity() {
            self.since_barrier.retain(|earlier| earlier.status.get() != Status::Complete);
            self.since_barrier.reserve(self.since_barrier.len());
        }
        self.since_barrier.push(event.clone());
    }
}
