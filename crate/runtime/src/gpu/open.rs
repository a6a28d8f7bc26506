//! Finds adapters, and learns what one can do.

use super::batch::Batch;
use super::blocking::{Blocking, BlockingReader, LEDGER_BYTES};
use super::faults::Faults;
use super::memory::Purpose;
use super::{Gpu, NATIVE, probe};
use crate::error::fail;
use crate::{Code, DeviceInfo, DeviceKind, Error, Result};
use std::rc::Rc;
use webcl_passes::{Doubles, Floats, Safety, Singles};
use webcl_wgsl::{LOCAL_SCRATCH_BYTES, Shader, Target};
use wgpu::Features;

pub type ShaderObserver = Rc<dyn Fn(&Shader)>;

/// All but `adapter` and `reader` are for tests and benchmarks, and must stay out of the reach of untrusted code.
#[derive(Clone)]
pub struct GpuOptions {
    /// An index into [`Device::list`](crate::Device::list). By default, the fastest.
    pub adapter: Option<usize>,
    /// Lets reads block in a browser.
    pub reader: Option<BlockingReader>,
    pub safety: Safety,
    /// Native wgpu's own bounds checks and zeroing of workgroup memory. By default they are on only if
    /// `safety` is not full.
    pub wgpu_checks: Option<bool>,
    /// Keep to standard WGSL and WebGPU's default limits, as [`Target::WEBGPU`] does. Buffers may
    /// still be as large as the adapter allows, which browsers grant on request.
    pub portable: bool,
    /// Prove guards at every launch and compile scalars in at once, even where that cannot pay.
    pub eager: bool,
    /// Sees each kernel's shader before the driver does.
    pub on_shader: Option<ShaderObserver>,
}

impl Default for GpuOptions {
    fn default() -> GpuOptions {
        GpuOptions {
            adapter: None,
            reader: None,
            safety: Safety::FULL,
            wgpu_checks: None,
            portable: false,
            eager: false,
            on_shader: None,
        }
    }
}

/// The device's limits, in the terms that the runtime needs.
pub struct Limits {
    pub buffer_bytes: u32,
    pub storage_bindings: u32,
    /// Of the start of any binding.
    pub alignment: u32,
}

impl Limits {
    fn of(limits: &wgpu::Limits) -> Limits {
        // Objects are under 2 GiB. Reading one takes a buffer with a word more.
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size.min(1 << 31) - 256);
        let beside_inputs = limits.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(1);
        Limits {
            buffer_bytes: bytes as u32 & !255,
            storage_bindings: limits.max_storage_buffers_per_shader_stage.min(beside_inputs),
            alignment: limits
                .min_storage_buffer_offset_alignment
                .max(limits.min_uniform_buffer_offset_alignment),
        }
    }
}

fn instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
}

const INT64_ATOMICS: Features = Features::SHADER_INT64.union(Features::SHADER_INT64_ATOMIC_ALL_OPS);
const DOUBLES: Features = Features::SHADER_INT64.union(Features::SHADER_F64);

fn describe(adapter: &wgpu::Adapter, limits: &wgpu::Limits, features: Features) -> DeviceInfo {
    let (info, ours) = (adapter.get_info(), Limits::of(limits));
    DeviceInfo {
        name: info.name,
        driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
        api: info.backend.to_str(),
        kind: match info.device_type {
            wgpu::DeviceType::DiscreteGpu => DeviceKind::Discrete,
            wgpu::DeviceType::IntegratedGpu => DeviceKind::Integrated,
            wgpu::DeviceType::Cpu => DeviceKind::Software,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => DeviceKind::Other,
        },
        max_buffer_bytes: ours.buffer_bytes.into(),
        max_local_bytes: limits.max_compute_workgroup_storage_size.saturating_sub(LOCAL_SCRATCH_BYTES),
        max_bound_buffers: ours.storage_bindings,
        int64_atomics: features.contains(INT64_ATOMICS),
    }
}

pub async fn list() -> Vec<DeviceInfo> {
    let adapters = instance().enumerate_adapters(wgpu::Backends::all()).await;
    adapters.iter().map(|adapter| describe(adapter, &adapter.limits(), adapter.features())).collect()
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
        Err(_) if NATIVE => fail!(
            DeviceNotFound,
            "no GPU adapter was found: install a Vulkan, Metal or Direct3D 12 driver, or Mesa's lavapipe to \
             run in software"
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
    let mut features = adapter.features() & (Features::SHADER_F16 | INT64_ATOMICS | DOUBLES);
    if options.portable {
        features = Features::empty();
    }
    let floats = Floats { halves: features.contains(Features::SHADER_F16), ..Floats::LEAST };
    let descriptor = wgpu::DeviceDescriptor {
        required_features: features,
        required_limits: limits.clone(),
        ..Default::default()
    };
    let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
        Error::new(Code::DeviceNotAvailable, format!("could not open the adapter: {error}"))
    })?;
    let target = Target {
        max_invocations: limits.max_compute_invocations_per_workgroup,
        max_workgroup_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        max_workgroup_bytes: limits.max_compute_workgroup_storage_size,
        native_int64: features.contains(Features::SHADER_INT64),
        int64_atomics: features.contains(INT64_ATOMICS),
        floats,
        clamps_indices: !extended,
        ..Target::WEBGPU
    };
    let gpu = Rc::new(Gpu {
        options,
        target: target.into(),
        limits: Limits::of(&limits),
        faults: Faults::new(&device),
        next_id: Default::default(),
        batch: Batch::new(&device).into(),
        spare: Default::default(),
        byte_copy: Default::default(),
        blocking: Default::default(),
        printing: Default::default(),
        is_reading_back: Default::default(),
        device,
        queue,
    });
    if let Some(reader) = gpu.options.reader.clone() {
        let ledger = gpu.create_memory(LEDGER_BYTES, Purpose::Storage)?;
        gpu.blocking.get_or_init(|| Blocking { reader, ledger, is_on: false.into(), reached: 0.into() });
    }
    if !gpu.options.portable {
        let has_doubles = features.contains(DOUBLES) && probe::has_sound_doubles(&gpu).await?;
        let doubles = if has_doubles { Doubles::Fused } else { Doubles::Software };
        let keeps_fma = probe::fuses_mad(&gpu, probe::Product::Visible).await?;
        let fuses = keeps_fma || probe::fuses_mad(&gpu, probe::Product::Opaque).await?;
        let singles = if fuses { Singles::Fused } else { Singles::Loose };
        let floats = Floats { singles, doubles, ..floats };
        gpu.target.set(Target { splits_fma: !keeps_fma, floats, ..target });
    }
    Ok((gpu, describe(&adapter, &limits, features)))
}
