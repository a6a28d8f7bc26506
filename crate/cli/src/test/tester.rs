//! Runs one file after another on a device, which it opens again after a crash or a loss.

use super::execute::{Rules, Runner, Status, Verdict};
use crate::console::Outcome;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use webcl_cases::Files;
use webcl_runtime::{Device, Queue};

pub struct Tester<'a> {
    open: &'a dyn Fn() -> Outcome<Device>,
    rules: Rules,
    pub queue: Queue,
}

impl<'a> Tester<'a> {
    pub fn new(open: &'a dyn Fn() -> Outcome<Device>, rules: Rules) -> Outcome<Tester<'a>> {
        Ok(Tester { open, rules, queue: Queue::on(&open()?) })
    }

    /// A crash or a lost device fails one file, and not all that follow.
    pub fn run(&mut self, path: &Path, files: Files) -> Outcome<Verdict> {
        let runner = Runner { queue: &self.queue, rules: &self.rules };
        let run = || webcl_cases::read(path, files).map(|plan| runner.run(&plan));
        let outcome = catch_unwind(AssertUnwindSafe(run));
        if outcome.is_err() || self.queue.flush().is_err() {
            self.queue = Queue::on(&(self.open)()?);
        }
        let outcome = outcome.unwrap_or_else(|_| Err("webcl crashed".into()));
        Ok(outcome.unwrap_or_else(|cause| Verdict::new(Status::Failed, [cause])))
    }
}
