//! Opens devices, and tells what each can do.

use super::platform::{DeviceState, Platform};
use crate::backend::cpu::{self, CpuOptions};
use crate::backend::gpu::{self, Gpu, GpuOptions};
use crate::backend::interface::{Backend, DeviceInfo, DeviceKind};
use crate::launch::launcher::Launcher;
use crate::report::error::{Result, fail};
use crate::watchdog::DEFAULT_BUDGET;
use std::any::Any;
use std::rc::Rc;
use webcl_front::Options;
use webcl_wgsl::Target;

/// Kernels can use these OpenCL extensions on every device.
pub const EXTENSIONS: &[&str] = &[
    "cl_ext_float_atomics",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroups",
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_extended_bit_ops",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_integer_dot_product",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
];

/// These extensions need [`DeviceInfo::int64_atomics`].
pub const INT64_ATOMICS: &[&str] = &["cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"];

const TYPE_DEFAULT: u64 = 1;
const TYPE_CPU: u64 = 2;
const TYPE_GPU: u64 = 4;
const TYPE_ACCELERATOR: u64 = 8;
const TYPE_ALL: u64 = 0xffff_ffff;

/// Clones are handles to one device.
#[derive(Clone)]
pub struct Device {
    platform: Platform,
    pub(super) state: Rc<DeviceState>,
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        Rc::ptr_eq(&self.state, &other.state)
    }
}

impl Platform {
    /// Opens a wgpu adapter as the platform's last device.
    pub async fn add_gpu(&self, options: GpuOptions) -> Result<Device> {
        let eager = options.eager;
        let (backend, info) = gpu::open(options).await?;
        Ok(self.add(backend, info, eager))
    }

    /// Opens the device that needs no driver as the platform's last device.
    pub fn add_cpu(&self, options: CpuOptions) -> Result<Device> {
        let (backend, info) = cpu::open(&options)?;
        Ok(self.add(backend, info, options.eager))
    }

    fn add(&self, backend: Rc<dyn Backend>, info: DeviceInfo, eager: bool) -> Device {
        let launcher = Rc::new(Launcher::new(backend, &info, eager, self.thread()));
        let index = self.with_scheduler(|scheduler| scheduler.add_device(launcher.clone()));
        let extensions = supported_extensions(&info).collect::<Vec<_>>().into();
        let state = Rc::new(DeviceState { index, info, launcher, budget: DEFAULT_BUDGET.into(), extensions });
        self.device_states().borrow_mut().push(state.clone());
        Device { platform: self.clone(), state }
    }

    /// Gives all the devices, the default one first.
    pub fn devices(&self) -> Vec<Device> {
        let states = self.device_states().borrow();
        states.iter().map(|state| Device { platform: self.clone(), state: state.clone() }).collect()
    }

    /// Gives the devices that any of OpenCL's `DEVICE_TYPE_` bits in `types` selects.
    pub fn devices_of_type(&self, types: u64) -> Result<Vec<Device>> {
        let known = TYPE_DEFAULT | TYPE_CPU | TYPE_GPU | TYPE_ACCELERATOR;
        if types != TYPE_ALL && (types == 0 || types & !known != 0) {
            fail!(InvalidDeviceType, "{types} is not a device type");
        }
        let mut devices = self.devices();
        let mut default = TYPE_DEFAULT;
        devices.retain(|device| types & (device.device_type() | std::mem::take(&mut default)) != 0);
        if devices.is_empty() {
            fail!(DeviceNotFound, "there is no device of this type; DEVICE_TYPE_DEFAULT always has one");
        }
        Ok(devices)
    }
}

fn supported_extensions(info: &DeviceInfo) -> impl Iterator<Item = &'static str> {
    EXTENSIONS.iter().chain(if info.int64_atomics { INT64_ATOMICS } else { &[] }).copied()
}

impl Device {
    /// Describes the wgpu adapters, in the order that [`GpuOptions::adapter`] counts them.
    pub async fn list() -> Vec<DeviceInfo> {
        gpu::list().await
    }

    /// Opens a wgpu adapter on a platform of its own.
    pub async fn open(options: GpuOptions) -> Result<Device> {
        Platform::default().add_gpu(options).await
    }

    /// Opens the CPU device on a platform of its own.
    pub fn cpu(options: CpuOptions) -> Result<Device> {
        Platform::default().add_cpu(options)
    }

    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.state.info
    }

    /// Gives OpenCL's `DEVICE_TYPE_CPU` or `DEVICE_TYPE_GPU`.
    pub fn device_type(&self) -> u64 {
        if self.info().kind == DeviceKind::Cpu { TYPE_CPU } else { TYPE_GPU }
    }

    /// Work-groups run best if their size is a multiple of this.
    pub fn preferred_group_multiple(&self) -> u32 {
        if self.info().kind == DeviceKind::Cpu { 4 } else { 32 }
    }

    /// Gives the options that a build starts from, which define the macros of the listed extensions.
    pub fn build_options(&self, strict: bool) -> Options {
        let extensions = self.extensions().into_iter().map(String::from).collect();
        Options { strict, extensions, ..Options::default() }
    }

    pub fn make_default(&self) {
        let mut states = self.platform.device_states().borrow_mut();
        states.retain(|state| !Rc::ptr_eq(state, &self.state));
        states.insert(0, self.state.clone());
    }

    /// Sets how many seconds one work-group of a later launch may take, which may be infinitely many.
    pub fn set_budget(&self, seconds: f64) -> Result<()> {
        Device::check_budget(seconds)?;
        self.state.budget.set(seconds);
        Ok(())
    }

    pub fn check_budget(seconds: f64) -> Result<()> {
        if seconds.is_nan() || seconds <= 0.0 {
            fail!(InvalidValue, "the budget must be above 0 seconds, not {seconds}");
        }
        Ok(())
    }

    /// Makes later launches suspend their work-groups in each iteration of each loop. This is for tests.
    pub fn suspend_at_every_chance(&self) {
        self.state.launcher.suspends_always.set(true);
    }

    /// Gives the OpenCL extensions that the device lists. At first these are all that it supports.
    pub fn extensions(&self) -> Vec<&'static str> {
        self.state.extensions.borrow().clone()
    }

    /// Lists an extension, if the device supports it, or hides it. Queries and later builds follow the list.
    pub fn set_extension(&self, name: &str, is_listed: bool) {
        let before = self.extensions();
        let keeps = |own: &&str| if *own == name { is_listed } else { before.contains(own) };
        self.state.extensions.replace(supported_extensions(self.info()).filter(keeps).collect());
    }

    /// Tells whether a call can block until this device has a result. Only a browser's WebGPU may not.
    pub fn can_block(&self) -> bool {
        self.backend().can_block()
    }

    /// Gives what kernels have printed since the last call, which includes all that completed launches did.
    pub fn take_output(&self) -> Vec<u8> {
        self.state.launcher.printing.text.take()
    }

    /// Gives the wgpu objects under a wgpu device. Other work on them comes after ours once a queue is flushed.
    pub fn wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        (&**self.backend() as &dyn Any).downcast_ref().map(Gpu::handles)
    }

    /// Tells what a wgpu device's shaders are compiled for.
    pub fn wgsl_target(&self) -> Option<Target> {
        self.gpu().map(|gpu| gpu.target())
    }

    pub(super) fn backend(&self) -> &Rc<dyn Backend> {
        &self.state.launcher.backend
    }

    pub(super) fn gpu(&self) -> Option<Rc<Gpu>> {
        (self.backend().clone() as Rc<dyn Any>).downcast().ok()
    }
}
