//! Lets a process exit at any moment.
//!
//! Graphics drivers take themselves apart in exit handlers and crash if they are in use then. Our handler is
//! registered after theirs, so it runs first, and leaves them idle.
//!
//! A driver may register more handlers as it works, which would run before ours. `exit` destroys its thread's own
//! variables before it runs any handler, so one of those leaves the GPU idle too.

use super::shared::{DRIVER, GPU};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use webcl_runtime::wgpu::PollType;

/// The handler waits at most so long for a call to end, since a signal's handler may be exiting from within it.
const CALL_PATIENCE: Duration = Duration::from_secs(5);
/// The GPU's work is short, but a software GPU compiles each shader as it first runs it, which may take long.
const GPU_PATIENCE: Duration = Duration::from_secs(120);
/// The host's other threads are held back for so long. A later handler may join them, so they must go on in the end.
const HOLD: Duration = Duration::from_secs(1);

static MAIN_ENDED_AT: OnceLock<Instant> = OnceLock::new();
static BEGAN_AT: OnceLock<Instant> = OnceLock::new();
static PROCESS: OnceLock<u32> = OnceLock::new();

thread_local! {
    static IS_EXITING_THREAD: Cell<bool> = const { Cell::new(false) };
    static MAIN_THREAD: Option<MainThread> = if is_main_thread() { Some(MainThread) } else { None };
}

/// The main thread's variables are destroyed only when the process exits, unlike those of other threads.
struct MainThread;

impl Drop for MainThread {
    fn drop(&mut self) {
        if is_forked() {
            return;
        }
        let _guard = DRIVER.try_lock_for(CALL_PATIENCE);
        wait_for_gpu(GPU_PATIENCE);
        MAIN_ENDED_AT.get_or_init(Instant::now);
    }
}

#[cfg(target_os = "linux")]
fn is_main_thread() -> bool {
    // SAFETY: these calls take nothing and cannot fail.
    unsafe { libc::gettid() == libc::getpid() }
}

/// Only Mesa's software driver is known to need this.
#[cfg(not(target_os = "linux"))]
fn is_main_thread() -> bool {
    false
}

/// Each thread must call this before it gives the GPU work.
pub fn watch_thread() {
    // The variable is gone if the thread is ending.
    _ = MAIN_THREAD.try_with(|_| ());
}

/// A forked child has none of the threads that would release the lock or finish the GPU's work.
fn is_forked() -> bool {
    PROCESS.get() != Some(&std::process::id())
}

pub fn register() {
    PROCESS.get_or_init(std::process::id);
    // SAFETY: the library is never unloaded.
    unsafe { libc::atexit(on_exit) };
}

pub fn has_begun() -> bool {
    BEGAN_AT.get().is_some()
}

/// Tells how long this thread must keep away from the devices.
pub fn hold() -> Option<Duration> {
    HOLD.checked_sub(BEGAN_AT.get().filter(|_| !IS_EXITING_THREAD.get())?.elapsed())
}

/// Tells how long the worker thread must keep away from them. One of the host's handlers may wait for its work.
pub fn hold_worker() -> Option<Duration> {
    HOLD.checked_sub(MAIN_ENDED_AT.get()?.elapsed())
}

extern "C" fn on_exit() {
    if is_forked() {
        return;
    }
    IS_EXITING_THREAD.set(true);
    let _guard = DRIVER.try_lock_for(CALL_PATIENCE);
    wait_for_gpu(GPU_PATIENCE);
    BEGAN_AT.get_or_init(Instant::now);
}

/// Returns when the GPU has done all that it was given, or after `timeout`. It needs no lock.
pub fn wait_for_gpu(timeout: Duration) {
    if let Some(gpu) = GPU.get() {
        // wgpu panics if the device is lost, which the runtime's own next poll reports.
        _ = catch_unwind(AssertUnwindSafe(|| {
            gpu.poll(PollType::Wait { submission_index: None, timeout: Some(timeout) })
        }));
    }
}
