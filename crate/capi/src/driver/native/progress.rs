//! Makes commands progress.
//!
//! The runtime advances only when it is polled. A thread that waits polls it, and otherwise the *worker* thread does.
//! No thread waits for the GPU with the lock, so one thread's `clFinish` does not hold up another's calls. Events'
//! callbacks have a thread of their own, so that a slow one holds up only other callbacks.

use super::STACK_BYTES;
use super::exit;
use super::shared::{CHANGED, Demand, DueCallback, GPU};
use crate::boundary::error::{Result, fail};
use crate::driver::call::Call;
use parking_lot::MutexGuard;
use std::cell::Cell;
use std::sync::Once;
use std::task::Waker;
use std::time::Duration;
use webcl_runtime::{Device, Event, NextPoll};

/// A busy GPU is polled at least this often.
const POLL_PERIOD: Duration = Duration::from_micros(500);
/// A host that only enqueues polls after so many commands, which frees those that have ended.
const COMMANDS_PER_POLL: u32 = 4096;
/// Hosts often expect an event's callbacks to have run when a wait returns. A callback may need a mutex that the
/// waiting thread holds, though, so the wait gives up this long after the oldest became due.
const CALLBACK_PATIENCE: Duration = Duration::from_millis(20);

thread_local! {
    static RUNS_CALLBACKS: Cell<bool> = const { Cell::new(false) };
}

impl Call {
    /// Prepares to wait for these devices, which have just been opened.
    pub(super) fn adopt_devices(&self, devices: &[Device]) {
        if let Some((gpu, _)) = devices.iter().find_map(Device::wgpu) {
            GPU.get_or_init(|| gpu.clone());
        }
        exit::register();
    }

    pub fn poll(&self) -> NextPoll {
        self.progress.enqueued_since_poll.set(0);
        let next = self.platform().poll(Waker::noop());
        self.print_output();
        next
    }

    pub fn note_command(&self) {
        self.progress.enqueued_since_poll.update(|count| count + 1);
        if self.progress.enqueued_since_poll.get() >= COMMANDS_PER_POLL {
            self.poll();
        }
        self.print_output();
        self.raise_demand(Demand::Enqueued);
    }

    /// Sees to it that the commands so far end with no further call.
    pub fn keep_going(&self) {
        self.print_output();
        self.raise_demand(Demand::Flushed);
        CHANGED.notify_all();
    }

    fn raise_demand(&self, demand: Demand) {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| spawn("webcl worker", Call::work));
        exit::watch_thread();
        if demand > self.progress.demand.get() && self.progress.demand.replace(demand) == Demand::None {
            CHANGED.notify_all();
        }
    }

    pub fn start_callbacks(&self) {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| spawn("webcl callbacks", Call::run_callback));
    }

    /// Ends the call with `rest` once the events are complete, well or not.
    pub fn after<Events: AsRef<[Event]>>(
        &mut self,
        events: Events,
        rest: impl FnOnce(&Call, Events) -> Result<()>,
    ) -> Result<()> {
        events.as_ref().iter().try_for_each(|event| self.wait(event))?;
        rest(self, events)
    }

    /// Sees to it that a host which asks about this event in a loop will find it complete.
    pub fn let_progress(&mut self, _: &Event) {
        self.keep_going();
    }

    /// Returns when the event is complete. Other threads' calls may run meanwhile.
    fn wait(&mut self, event: &Event) -> Result<()> {
        while !event.is_complete() {
            let next = self.poll();
            match next {
                _ if event.is_complete() => break,
                NextPoll::Idle if self.progress.has_panicked.get() => {
                    fail!(
                        CL_OUT_OF_RESOURCES,
                        "the command may have been lost in an earlier fault of the driver"
                    )
                }
                NextPoll::Idle => CHANGED.wait(&mut self.driver),
                NextPoll::Soon => MutexGuard::bump(&mut self.driver),
                NextPoll::WhenWoken => {
                    MutexGuard::unlocked_fair(&mut self.driver, || exit::wait_for_gpu(POLL_PERIOD))
                }
            }
            self.hold_during_exit();
        }
        self.print_output();
        self.await_callbacks();
        Ok(())
    }

    pub fn await_callbacks(&mut self) {
        let oldest = |call: &Call| {
            call.progress
                .running_callback
                .get()
                .or_else(|| call.due_callbacks.0.borrow().front().map(|due| due.since))
        };
        let Some(since) = oldest(self).filter(|_| !RUNS_CALLBACKS.get()) else { return };
        while oldest(self).is_some()
            && !CHANGED.wait_until(&mut self.driver, since + CALLBACK_PATIENCE).timed_out()
        {}
    }

    /// This is one turn of the worker thread.
    fn work(&mut self) {
        if self.progress.demand.get() == Demand::None {
            return CHANGED.wait(&mut self.driver);
        }
        let call_count = self.progress.call_count.get();
        MutexGuard::unlocked(&mut self.driver, || std::thread::sleep(POLL_PERIOD));
        if self.progress.demand.get() == Demand::Enqueued && self.progress.call_count.get() != call_count {
            return;
        }
        while !exit::has_begun() {
            if let Some(pause) = exit::hold_worker() {
                return MutexGuard::unlocked(&mut self.driver, || std::thread::sleep(pause));
            }
            match self.poll() {
                NextPoll::Soon => MutexGuard::bump(&mut self.driver),
                NextPoll::WhenWoken => return,
                NextPoll::Idle => return self.progress.demand.set(Demand::None),
            }
        }
    }

    /// This is one turn of the callbacks' thread.
    fn run_callback(&mut self) {
        let next = self.due_callbacks.0.borrow_mut().pop_front();
        let Some(DueCallback { callback, since, _event }) = next else {
            return CHANGED.wait(&mut self.driver);
        };
        RUNS_CALLBACKS.set(true);
        self.progress.running_callback.set(Some(since));
        MutexGuard::unlocked(&mut self.driver, callback);
        self.progress.running_callback.set(None);
        CHANGED.notify_all();
    }
}

/// Starts a thread that takes turns until the process exits.
fn spawn(name: &str, turn: fn(&mut Call)) {
    let run = move || {
        let mut call = Call::lock();
        while !exit::has_begun() {
            let outcome = call.catch(|call| {
                turn(call);
                Ok(())
            });
            if outcome.is_err() {
                call.progress.demand.set(Demand::None);
                CHANGED.notify_all();
            }
            call.run_deferred();
        }
    };
    let thread = std::thread::Builder::new().name(name.into()).stack_size(2 * STACK_BYTES);
    thread.spawn(run).expect("the system has room for a thread");
}
