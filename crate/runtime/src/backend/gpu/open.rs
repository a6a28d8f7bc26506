//! Finds adapters, and learns what one can do.

use super::backend::Gpu;
use super::batch::{LEDGER_BYTES, Recorder};
use super::blocking::BlockingReads;
use super::device::{GpuDevice, Limits, NATIVE};
use super::dxc;
use super::errors::ErrorScopes;
use super::hardware::Hardware;
use super::memory::{Memory, Purpose};
use super::options::GpuOptions;
use super::probe;
use super::readback::Reader;
use crate::backend::interface::{DeviceInfo, DeviceKind};
use crate::report::error::{Code, Error, Result, fail};
use std::rc::Rc;
use webcl_ir::SUB_GROUP_SIZES;
use webcl_wgsl::{Subgroups, Target};
use wgpu::Features;

fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let mut descriptor = descriptor.with_env();
    if cfg!(windows) {
        dxc::require(&mut descriptor);
    }
    wgpu::Instance::new(descriptor)
}

const INT64_ATOMICS: Features = Features::SHADER_INT64.union(Features::SHADER_INT64_ATOMIC_ALL_OPS);

fn describe(adapter: &wgpu::Adapter, limits: &wgpu::Limits, int64_atomics: bool) -> DeviceInfo {
    let info = adapter.get_info();
    let ours = Limits::of(limits);
    let hardware = Hardware::of(adapter);
    let target = Target { max_workgroup_bytes: limits.max_compute_workgroup_storage_size, ..Target::WEBGPU };
    DeviceInfo {
        // A browser may keep the name to itself.
        name: if info.name.is_empty() { "WebGPU adapter".into() } else { info.name },
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        api: info.backend.to_str(),
        kind: match info.device_type {
            wgpu::DeviceType::DiscreteGpu => DeviceKind::Discrete,
            wgpu::DeviceType::IntegratedGpu => DeviceKind::Integrated,
            wgpu::DeviceType::Cpu => DeviceKind::Software,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => DeviceKind::Other,
        },
        max_buffer_bytes: ours.buffer_bytes.into(),
        max_local_bytes: target.max_local_bytes(),
        max_bound_buffers: ours.storage_bindings,
        int64_atomics,
        compute_units: hardware.compute_units.unwrap_or(16),
        memory_bytes: reported_memory(hardware.memory_bytes.unwrap_or(0), ours.buffer_bytes.into()),
    }
}

/// OpenCL promises a buffer of 1 GiB or of a quarter of the memory, and programs size theirs by that.
fn reported_memory(memory_bytes: u64, buffer_bytes: u64) -> u64 {
    let most = if buffer_bytes < 1 << 30 { 4 * buffer_bytes } else { u64::MAX };
    memory_bytes.clamp(buffer_bytes, most)
}

pub async fn list() -> Vec<DeviceInfo> {
    let adapters = instance().enumerate_adapters(wgpu::Backends::all()).await;
    adapters
        .iter()
        .map(|adapter| describe(adapter, &adapter.limits(), adapter.features().contains(INT64_ATOMICS)))
        .collect()
}

async fn find_adapter(index: Option<usize>) -> Result<wgpu::Adapter> {
    let instance = instance();
    if let Some(index) = index {
        let adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
        let Some(adapter) = adapters.get(index) else {
            fail!(DeviceNotFound, "there is no adapter {index}: {} found, counted from 0", adapters.len());
        };
        return Ok(adapter.clone());
    }
    let power_preference = wgpu::PowerPreference::HighPerformance;
    match instance
        .request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() })
        .await
    {
        Ok(adapter) => Ok(adapter),
        Err(_) if cfg!(windows) => fail!(
            DeviceNotFound,
            "no GPU adapter was found: install a Vulkan driver, or for Direct3D 12 put DXC's dxcompiler.dll \
             beside the program"
        ),
        Err(_) if NATIVE => fail!(
            DeviceNotFound,
            "no GPU adapter was found: install a Vulkan or Metal driver, or Mesa's lavapipe to run in software"
        ),
        Err(_) => fail!(DeviceNotFound, "no GPU adapter was found: WebGPU is missing or turned off here"),
    }
}

pub async fn open(options: GpuOptions) -> Result<(Rc<Gpu>, DeviceInfo)> {
    let adapter = find_adapter(options.adapter).await?;
    let extended = NATIVE && !options.portable;
    let mut limits = adapter.limits();
    if options.portable {
        let defaults = wgpu::Limits {
            max_compute_workgroup_storage_size: Target::WEBGPU.max_workgroup_bytes,
            max_buffer_size: limits.max_buffer_size,
            max_storage_buffer_binding_size: limits.max_storage_buffer_binding_size,
            ..Default::default()
        };
        limits = defaults.or_worse_values_from(&limits);
    }
    let mut features = adapter.features()
        & (Features::SHADER_F16
            | Features::SUBGROUP
            | Features::TIMESTAMP_QUERY
            | Features::SHADER_FLOAT32_ATOMIC
            | Features::SHADER_F64
            | INT64_ATOMICS);
    if options.portable {
        features = Features::empty();
    }
    let descriptor = wgpu::DeviceDescriptor {
        required_features: features,
        required_limits: limits.clone(),
        ..Default::default()
    };
    let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
        Error::new(Code::DeviceNotAvailable, format!("could not open the adapter: {error}"))
    })?;
    let info = adapter.get_info();
    let subgroups = Subgroups {
        min_lanes: info.subgroup_min_size,
        max_lanes: info.subgroup_max_size,
        needs_directive: !NATIVE,
    };
    let mut target = Target {
        max_invocations: limits.max_compute_invocations_per_workgroup,
        max_workgroup_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        max_workgroup_bytes: limits.max_compute_workgroup_storage_size,
        int64_atomics: features.contains(INT64_ATOMICS),
        clamps_indices: !extended,
        is_browser: !NATIVE,
        subgroups: (!options.portable && subgroups.min_lanes >= SUB_GROUP_SIZES[0]).then_some(subgroups),
        ..Target::WEBGPU
    };
    if options.spills_always {
        target = target.spilling_everything();
    }
    let errors = ErrorScopes::new(&device);
    let device = Rc::new(GpuDevice { raw: device, queue, limits: Limits::of(&limits), errors });
    let mut blocking = None;
    if let Some(read) = options.reader.clone() {
        let ledger = Memory::new(&device, LEDGER_BYTES, Purpose::Storage)?;
        blocking = Some(BlockingReads { read, ledger, calls_done: 0.into() });
    }
    let recorder = Rc::new(Recorder::new(device, blocking.as_ref().map(|blocking| blocking.ledger.clone())));
    // Natively nothing would wake a probe that did not block.
    let reader = Rc::new(Reader { recorder: recorder.clone(), blocking, is_blocking: NATIVE.into() });
    probe::refine(&mut target, &reader, features, options.portable).await?;
    reader.is_blocking.set(false);
    let info = describe(&adapter, &limits, target.int64_atomics);
    #[cfg(target_arch = "wasm32")]
    let info = match info.kind {
        DeviceKind::Other if super::hardware::is_named_chip(&recorder.device.raw) => {
            DeviceInfo { kind: DeviceKind::Integrated, ..info }
        }
        _ => info,
    };
    Ok((Rc::new(Gpu { recorder, reader, options, target, stopwatch: Default::default() }), info))
}
