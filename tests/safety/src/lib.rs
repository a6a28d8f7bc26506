//! Runs generated kernels with wild indices and casts between canaries. `README.md` describes the test.

mod generate;
mod kernel;
mod launch;
mod model;
mod source;

use anyhow::{Context, Result, ensure};
use kernel::{Kind, SCALARS};
use launch::{Launch, View};
use model::Outcome;
use pollster::block_on;
use webcl_runtime::{
    Arg, ChannelOrder, ChannelType, CpuOptions, Device, Executable, GpuOptions, Image, ImageDescriptor,
    ImageFormat, ImageKind, Kernel, Options, Queue, Range, SUB_BUFFER_ALIGNMENT, Safety,
};

/// What has been checked so far.
#[derive(Debug, Default)]
pub struct Totals {
    pub kernels: u64,
    pub launches: u64,
    /// The rules fixed every byte of this many launches.
    pub modelled: u64,
    /// These count the accesses inside their object, and those outside it.
    pub accesses: [u64; 2],
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DeviceChoice {
    /// The wgpu device
    Gpu,
    /// The same, kept to standard WGSL and WebGPU's default limits, and once with its arrays spilled
    Portable,
    Cpu,
}

/// A device with all optimisations on, and one that keeps every guard.
pub struct Checker {
    devices: [Device; 2],
    pub totals: Totals,
}

/// Gives the source of a seed's kernel.
pub fn source(seed: u64) -> String {
    source::source(&launch::choose(seed).0)
}

impl Checker {
    /// `safety` is that of the first device.
    pub fn open(on: DeviceChoice, safety: Safety) -> Result<Checker> {
        let open = |safety, spills_always| match on {
            DeviceChoice::Cpu => Device::cpu(CpuOptions { safety, eager: true, ..CpuOptions::default() }),
            _ => block_on(Device::open(GpuOptions {
                safety,
                portable: on == DeviceChoice::Portable,
                eager: true,
                spills_always,
                wgpu_checks: Some(false),
                ..GpuOptions::default()
            })),
        };
        let devices = [
            open(safety, on == DeviceChoice::Portable)?,
            open(Safety { remove_guards: false, ..Safety::FULL }, false)?,
        ];
        Ok(Checker { devices, totals: Totals::default() })
    }

    pub fn device(&self) -> &Device {
        &self.devices[0]
    }

    pub fn check(&mut self, seed: u64) -> Result<()> {
        let (kernel, launches) = launch::choose(seed);
        let source = source::source(&kernel);
        let options = Options { language_version: Some(300), ..Options::default() };
        let built = Kernel::new(&Executable::build("wild.cl", source.as_bytes(), &options, &|_| None)?, "k")?;
        for (launch, expected) in &launches {
            let Launch { local, groups, offset, scalars, actor, image_size, views, .. } = launch;
            self.compare(&kernel, &built, launch, expected).with_context(|| {
                format!(
                    "groups {groups:?} of {local:?} from {offset:?}, scalars {scalars:?}, actor {actor:?}, \
                     images {image_size:?}, {views:?}"
                )
            })?;
            self.totals.launches += 1;
            self.totals.modelled += u64::from(!expected.is_unspecified);
            self.totals.accesses = [0, 1].map(|side| self.totals.accesses[side] + expected.accesses[side]);
        }
        self.totals.kernels += 1;
        Ok(())
    }

    /// The two devices get different canaries, so one that leaks makes their results differ.
    fn compare(
        &self,
        kernel: &kernel::Kernel,
        built: &Kernel,
        launch: &Launch,
        expected: &Outcome,
    ) -> Result<()> {
        let mut results = Vec::new();
        for (device, (which, canary)) in self.devices.iter().zip([("removed", 0xc3), ("kept", 0x96)]) {
            let before = with_canaries(&launch.memories, launch, canary);
            let (after, hashes) = run(device, kernel, built.clone(), launch, &before)?;
            ensure_equal(&after, &with_canaries(&after, launch, canary))
                .with_context(|| format!("a canary changed, with guards {which}"))?;
            let result = [with_canaries(&after, launch, 0), vec![hashes]].concat();
            if !expected.is_unspecified {
                let hashes = expected.hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
                ensure_equal(&result, &[with_canaries(&expected.memories, launch, 0), vec![hashes]].concat())
                    .with_context(|| format!("the rules give another result, with guards {which}"))?;
            }
            results.push(result);
        }
        ensure_equal(&results[0], &results[1])
            .context("a canary leaked, or removing guards changed the result")
    }
}

fn with_canaries(memories: &[Vec<u8>], launch: &Launch, canary: u8) -> Vec<Vec<u8>> {
    let mut all: Vec<_> = memories.iter().map(|memory| vec![canary; memory.len()]).collect();
    for view in launch.views.iter().flatten() {
        all[view.memory][view.bytes()].copy_from_slice(&memories[view.memory][view.bytes()]);
    }
    // The first and last bytes that `run` passes are the launch's own, and are put in their place here.
    for (memory, own) in all.iter_mut().zip(memories) {
        for at in binding_ends(own.len()) {
            memory[at] = own[at];
        }
    }
    all
}

/// Gives the offsets of the two one-byte buffers that stretch a binding over a memory's canaries.
fn binding_ends(size: usize) -> [usize; 2] {
    [0, size - SUB_BUFFER_ALIGNMENT as usize]
}

/// The hashes are the last memory.
fn ensure_equal(got: &[Vec<u8>], expected: &[Vec<u8>]) -> Result<()> {
    for (memory, (got, expected)) in got.iter().zip(expected).enumerate() {
        for (at, (got, expected)) in got.iter().zip(expected).enumerate() {
            ensure!(got == expected, "byte {at} of memory {memory} is {got:#x}, not {expected:#x}");
        }
    }
    Ok(())
}

/// Launches the kernel, and gives the memories and the hashes afterwards.
fn run(
    device: &Device,
    kernel: &kernel::Kernel,
    mut built: Kernel,
    launch: &Launch,
    memories: &[Vec<u8>],
) -> Result<(Vec<Vec<u8>>, Vec<u8>)> {
    // The queue has a new context, so the program's variables start afresh.
    let queue = Queue::on(device);
    let memories: Vec<_> =
        memories.iter().map(|bytes| queue.context().create_buffer_from(bytes)).collect::<Result<_, _>>()?;
    let part = |view: &View| memories[view.memory].sub_buffer(view.origin.into(), view.size.into());
    let mut index = 0;
    let mut push = |arg: Arg| {
        index += 1;
        built.set_arg(index - 1, arg)
    };
    for (object, view) in kernel.objects.iter().zip(&launch.views) {
        match (object.kind, view) {
            (Kind::Array, _) => {}
            (Kind::Image, Some(view)) => {
                push(Arg::Image(&Image::over(&part(view)?, image(launch.image_size))?))?
            }
            (_, Some(view)) => push(Arg::Buffer(&part(view)?))?,
            (_, None) => push(Arg::Local(object.size.into()))?,
        }
    }
    for (ty, scalar) in SCALARS.iter().zip(launch.scalars) {
        push(Arg::Value(&scalar.to_le_bytes()[..ty.bytes as usize]))?;
    }
    let global = [0, 1].map(|d| u64::from(launch.local[d] * launch.groups[d]));
    let hashes = queue.context().create_buffer(4 * global[0] * global[1])?;
    push(Arg::Buffer(&queue.context().create_buffer_from(&launch.actor.unwrap_or(0).to_le_bytes())?))?;
    push(Arg::Buffer(&hashes))?;
    for memory in launch.views.iter().flatten().map(|view| &memories[view.memory]) {
        for at in binding_ends(memory.size() as usize) {
            push(Arg::Buffer(&memory.sub_buffer(at as u64, 1)?))?;
        }
    }
    let [local, offset] = [launch.local, launch.offset].map(|sizes| sizes.map(u64::from));
    queue.launch(&built, &Range::new(&global).local(&local).offset(&offset))?;
    let mut all =
        memories.iter().chain([&hashes]).map(|buffer| queue.read(buffer)).collect::<Result<Vec<_>, _>>()?;
    let hashes = all.pop().unwrap_or_default();
    Ok((all, hashes))
}

fn image([width, height]: [u32; 2]) -> ImageDescriptor {
    let format = ImageFormat { order: ChannelOrder::Rgba, channel: ChannelType::UnsignedInt8 };
    ImageDescriptor { kind: ImageKind::D2, format, width, height, depth: 1 }
}
