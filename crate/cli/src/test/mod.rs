//! `webcl test`. Each worker thread has a device of its own and takes the next file; results are
//! printed in the order of the files.

mod canary;
mod compare;
mod exceptions;
mod execute;
mod tester;

use crate::console::{self, Failure, Outcome};
use crate::devices::DeviceArgs;
use exceptions::Exceptions;
pub use execute::Status;
use execute::{Rules, Verdict};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Once, RwLock};
pub use tester::Tester;
use webcl_cases::plan::Plan;
use webcl_runtime::{GpuOptions, Safety};

/// A worker has as much stack as a main thread, because drivers' shader compilers recurse deeply.
const WORKER_STACK_BYTES: usize = 8 << 20;

/// One work-group may take so many seconds.
pub const DEFAULT_BUDGET: f64 = 10.0;

#[derive(clap::Args)]
pub struct Test {
    /// Test files, or folders to search for .cl and .program_test files
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    /// How many files to run at once [default: one for each core, up to 8]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run only every Nth file, starting with the Kth
    #[arg(long, value_name = "K/N", value_parser = share, default_value = "1/1")]
    share: (usize, usize),
    /// Skip the files and tests listed in this file
    #[arg(long, value_name = "FILE")]
    except: Option<PathBuf>,
    /// Save every shader that is compiled in this folder
    #[arg(long, value_name = "DIR")]
    emit: Option<PathBuf>,
    /// Keep wgpu's own bounds checks and zeroing, which the guards make redundant
    #[arg(long)]
    wgpu_checks: bool,
    /// Put each launch's buffers in one allocation, so that only the guards keep them apart
    #[arg(long)]
    adjacent: bool,
    /// Fail a test in which the sanitizer finds anything
    #[arg(long)]
    sanitize: bool,
    /// Prove guards at launch and compile scalars in, however small the launch
    #[arg(long, hide = true)]
    eager: bool,
    /// Suspend and resume work-groups in each iteration of each loop
    #[arg(long, hide = true)]
    suspend: bool,
    /// Keep every private and local array in a buffer
    #[arg(long, hide = true)]
    spill: bool,
    /// Leave out the guards, to show that a test depends on them
    #[arg(long, hide = true)]
    no_guards: bool,
    /// Leave out the zeroing of local and private memory, likewise
    #[arg(long, hide = true)]
    no_zero_init: bool,
    /// Print the parsed files as JSON, and run nothing
    #[arg(long, hide = true)]
    json_plan: bool,
    #[command(flatten)]
    device: DeviceArgs,
}

fn share(text: &str) -> Result<(usize, usize), String> {
    let parsed = text.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
    parsed.filter(|&(k, n)| (1..=n).contains(&k)).ok_or("expected K/N with K from 1 to N, such as 1/4".into())
}

/// What the workers share.
struct Work {
    files: Vec<PathBuf>,
    next: AtomicUsize,
    rules: Rules,
    announced: Once,
    /// A worker holds the read lock while it uses its device, and the write lock while it closes it. NVIDIA's
    /// driver (580) can hang if one thread closes a device while another compiles.
    in_use: RwLock<()>,
}

impl Test {
    pub fn execute(self) -> Outcome {
        let files = self.files()?;
        let exceptions = self.except.as_deref().map(Exceptions::read).transpose()?.unwrap_or_default();
        if self.json_plan {
            let plan = |file: &PathBuf| {
                webcl_cases::read(file, &from_disk).map_err(|cause| Failure::unreadable(file, cause))
            };
            let mut plans = files.iter().map(plan).collect::<Outcome<Vec<_>>>()?;
            for Plan { path, skip, launches, .. } in &mut plans {
                *skip = skip.take().or_else(|| exceptions.reason(path, None));
                launches.retain(|launch| exceptions.reason(path, Some(&launch.name)).is_none());
            }
            return console::json(&plans);
        }
        if let Some(dir) = &self.emit {
            std::fs::create_dir_all(dir).map_err(|error| Failure::unwritable(dir, error))?;
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let jobs = self.jobs.map_or(cores.min(8), NonZeroUsize::get).min(files.len()).max(1);
        let work = Work {
            files,
            next: AtomicUsize::new(0),
            rules: Rules { exceptions, adjacent: self.adjacent, sanitize: self.sanitize },
            announced: Once::new(),
            in_use: RwLock::new(()),
        };
        let (sender, receiver) = channel();
        let statuses = std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, jobs) {
                let test = &self;
                let work = &work;
                let worker = move || test.work(work, &sender).or_else(|failure| sender.send(Err(failure)));
                let thread = std::thread::Builder::new().stack_size(WORKER_STACK_BYTES);
                thread
                    .spawn_scoped(scope, worker)
                    .map_err(|error| Failure::Failed(format!("cannot start a job: {error}")))?;
            }
            report(&work.files, receiver)
        })?;
        summarise(&statuses)
    }

    fn files(&self) -> Outcome<Vec<PathBuf>> {
        let mut files = vec![];
        for path in &self.paths {
            let before = files.len();
            if path.metadata().map_err(|error| Failure::unreadable(path, error))?.is_dir() {
                find_tests(path, &mut files).map_err(|error| Failure::unreadable(path, error))?;
            } else {
                files.push(path.clone());
            }
            if files.len() == before {
                return Err(Failure::WrongCall(format!(
                    "{} has no .cl or .program_test files",
                    path.display()
                )));
            }
        }
        Ok(files.into_iter().skip(self.share.0 - 1).step_by(self.share.1).collect())
    }

    /// Runs files until none is left, or nobody listens.
    fn work(&self, work: &Work, results: &Sender<Outcome<(usize, Verdict)>>) -> Outcome {
        let shaders = Rc::new(RefCell::new(vec![]));
        let seen = shaders.clone();
        let options = GpuOptions {
            safety: Safety { guards: !self.no_guards, zero_init: !self.no_zero_init, ..Safety::FULL },
            wgpu_checks: Some(self.wgpu_checks),
            spills_always: self.spill,
            on_shader: Some(Rc::new(move |shader| seen.borrow_mut().push(shader.wgsl.clone()))),
            eager: self.eager,
            ..GpuOptions::default()
        };
        let open = || {
            let device = self.device.open(options.clone(), DEFAULT_BUDGET)?;
            if self.suspend {
                device.suspend_at_every_chance();
            }
            Ok(device)
        };
        let using = work.in_use.read();
        let mut tester = Tester::new(&open, work.rules.clone())?;
        work.announced.call_once(|| self.device.announce(tester.queue.device()));
        loop {
            let index = work.next.fetch_add(1, Ordering::Relaxed);
            let Some(file) = work.files.get(index) else {
                drop(using);
                let _closing = work.in_use.write();
                drop(tester);
                return Ok(());
            };
            let verdict = tester.run(file, &from_disk)?;
            self.emit(file, shaders.take())?;
            if results.send(Ok((index, verdict))).is_err() {
                return Ok(());
            }
        }
    }

    /// Names each shader after its test file and its text.
    fn emit(&self, file: &Path, shaders: Vec<String>) -> Outcome {
        let Some(dir) = &self.emit else { return Ok(()) };
        for wgsl in shaders {
            let mut hasher = DefaultHasher::new();
            wgsl.hash(&mut hasher);
            let stem = file.file_stem().unwrap_or_default().display();
            let path = dir.join(format!("{stem}.{:016x}.wgsl", hasher.finish()));
            std::fs::write(&path, wgsl).map_err(|error| Failure::unwritable(&path, error))?;
        }
        Ok(())
    }
}

fn from_disk(path: &Path) -> Result<Vec<u8>, String> {
    std::fs::read(path).map_err(|error| error.to_string())
}

/// Adds a folder's tests in order of name. Links to folders are not followed, so the search ends.
fn find_tests(dir: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let mut entries = dir.read_dir()?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        if entry.file_type()?.is_dir() {
            find_tests(&entry.path(), files)?;
        } else if entry.path().extension().is_some_and(|end| end == "cl" || end == "program_test") {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn report(files: &[PathBuf], results: Receiver<Outcome<(usize, Verdict)>>) -> Outcome<Vec<Status>> {
    let mut out_of_order = BTreeMap::new();
    let mut statuses = vec![];
    for result in results {
        let (index, verdict) = result?;
        out_of_order.insert(index, verdict);
        while let Some(verdict) = out_of_order.remove(&statuses.len()) {
            verdict.print(&files[statuses.len()])?;
            statuses.push(verdict.status);
        }
    }
    Ok(statuses)
}

/// Prints the counts, and fails if a file did.
pub fn summarise(statuses: &[Status]) -> Outcome {
    let count = |status| statuses.iter().filter(|&&other| other == status).count();
    let passed = count(Status::Passed);
    let failed = count(Status::Failed);
    let skipped = count(Status::Skipped);
    console::line(format_args!("{passed} passed, {failed} failed, {skipped} skipped"))?;
    if failed == 0 { Ok(()) } else { Err(Failure::Reported) }
}
