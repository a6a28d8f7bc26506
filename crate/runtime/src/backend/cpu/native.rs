//! Runs modules in wasmtime, on all cores.

use super::options::CpuOptions;
use crate::backend::host::Data;
use crate::report::error::{Code, Error, Result};
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;
use wasmtime::{
    Cache, CacheConfig, Caller, Config, Engine, Func, Instance, MemoryType, SharedMemory, Store, TypedFunc,
};
use webcl_cpu::MAX_PAGES;
use webcl_cpu::races::Detector;

/// wasmtime trims its cache to this size, at most once in the interval.
const CACHE_BYTES: u64 = 256 << 20;
const TRIM_INTERVAL: Duration = Duration::from_secs(60);

static ENGINE: LazyLock<Result<Engine>> = LazyLock::new(|| engine(None));
static CACHING_ENGINE: LazyLock<Result<Engine>> = LazyLock::new(|| engine(cache()));

fn engine(cache: Option<Cache>) -> Result<Engine> {
    Engine::new(Config::new().shared_memory(true).cache(cache)).map_err(failure(Code::DeviceNotAvailable))
}

/// There is none if the user has no folder for it. wasmtime deletes the files there that are not its own.
fn cache() -> Option<Cache> {
    let mut config = CacheConfig::new();
    config.with_directory(dirs::cache_dir()?.join("webcl-wgpu").join("cpu"));
    config.with_files_total_size_soft_limit(CACHE_BYTES).with_cleanup_interval(TRIM_INTERVAL);
    Cache::new(config).ok()
}

fn failure(code: Code) -> impl Fn(wasmtime::Error) -> Error {
    move |error| Error::new(code, format!("the WebAssembly engine failed: {error:#}"))
}

pub struct Memory {
    engine: Engine,
    shared: SharedMemory,
}

impl Memory {
    pub fn new(options: &CpuOptions) -> Result<Memory> {
        let engine = if options.caches_code { CACHING_ENGINE.clone() } else { ENGINE.clone() }?;
        let shared = SharedMemory::new(&engine, MemoryType::shared(1, MAX_PAGES));
        Ok(Memory { shared: shared.map_err(failure(Code::DeviceNotAvailable))?, engine })
    }

    pub fn is_shared(&self) -> bool {
        true
    }

    /// So many threads can use the memory at once.
    pub fn cores(&self) -> usize {
        rayon::current_num_threads()
    }

    /// Tells whether it now has at least so many pages.
    pub fn grow_to(&self, pages: u64) -> bool {
        pages <= self.shared.size() || self.shared.grow(pages - self.shared.size()).is_ok()
    }

    /// Panics unless all the bytes are in the memory.
    fn pointer(&self, address: u32, size: usize) -> *mut u8 {
        std::cell::UnsafeCell::raw_get(self.shared.data()[address as usize..][..size].as_ptr())
    }

    pub fn view<T>(&self, address: u32, size: u32, look: impl FnOnce(Data) -> T) -> T {
        let size = size as usize;
        // SAFETY: here and below, the bytes are in bounds, and other threads use them only during `Module::run`.
        look(Data::Bytes(unsafe { std::slice::from_raw_parts(self.pointer(address, size), size) }))
    }

    pub fn write(&self, address: u32, Data::Bytes(data): Data) {
        // SAFETY: as for `view`.
        unsafe { self.pointer(address, data.len()).copy_from(data.as_ptr(), data.len()) }
    }

    pub fn copy(&self, from: u32, to: u32, size: u32) {
        let size = size as usize;
        // SAFETY: as for `view`.
        unsafe { self.pointer(from, size).copy_to(self.pointer(to, size), size) }
    }

    pub fn clear(&self, address: u32, size: u32) {
        // SAFETY: as for `view`.
        unsafe { self.pointer(address, size as usize).write_bytes(0, size as usize) }
    }
}

pub struct Module {
    module: wasmtime::Module,
    memory: SharedMemory,
    workers: RefCell<Vec<Worker>>,
}

/// An instance, for one thread at a time.
struct Worker {
    store: Store<Option<Detector>>,
    run: TypedFunc<(u32, u32, u32), ()>,
}

impl Module {
    pub fn new(wasm: &[u8], memory: &Memory) -> Result<Module> {
        let module =
            wasmtime::Module::from_binary(&memory.engine, wasm).map_err(failure(Code::OutOfResources))?;
        Ok(Module { module, memory: memory.shared.clone(), workers: RefCell::default() })
    }

    fn worker(&self) -> wasmtime::Result<Worker> {
        let mut store = Store::new(self.module.engine(), None);
        let note = Func::wrap(
            &mut store,
            |mut caller: Caller<Option<Detector>>, event: u32, a: u32, b: u32, c: u32| {
                caller.data_mut().iter_mut().for_each(|detector| detector.note(event, [a, b, c]));
            },
        );
        let instance = Instance::new(&mut store, &self.module, &[self.memory.clone().into(), note.into()])?;
        Ok(Worker { run: instance.get_typed_func(&mut store, "run")?, store })
    }

    /// Uses a thread for each of `scratches`, which takes `claim` groups at a time. The first tells
    /// the `detector` what happens.
    pub fn run(
        &self,
        scratches: &[u32],
        groups: u32,
        claim: u32,
        detector: &mut Option<Detector>,
    ) -> Result<()> {
        let mut workers = self.workers.borrow_mut();
        while workers.len() < scratches.len() {
            workers.push(self.worker().map_err(failure(Code::OutOfResources))?);
        }
        let next = AtomicU64::new(0);
        let fault = OnceLock::new();
        let work = |Worker { store, run }: &mut Worker, scratch: u32| {
            while let Ok(first) = u32::try_from(next.fetch_add(claim.into(), Ordering::Relaxed))
                && first < groups
            {
                if let Err(trap) = run.call(&mut *store, (scratch, first, claim.min(groups - first))) {
                    fault.get_or_init(|| failure(Code::ImplementationFailure)(trap));
                    return;
                }
            }
        };
        let (own, others) = workers.split_first_mut().expect("there is a scratch");
        std::mem::swap(own.store.data_mut(), detector);
        rayon::in_place_scope(|scope| {
            for (worker, &scratch) in others.iter_mut().zip(&scratches[1..]) {
                scope.spawn(move |_| work(worker, scratch));
            }
            work(own, scratches[0]);
        });
        std::mem::swap(own.store.data_mut(), detector);
        fault.into_inner().map_or(Ok(()), Err)
    }
}
