//! `webcl devices`, and the choice of a device for other commands.

use crate::console::{self, Outcome};
use pollster::block_on;
use serde_json::json;
use webcl_runtime::{CpuOptions, Device, DeviceInfo, DeviceKind, GpuOptions, MAX_LOCAL_ITEMS};

#[derive(clap::Args)]
pub struct Devices {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn execute(self) -> Outcome {
        let mut devices = block_on(Device::list());
        devices.push(Device::cpu(CpuOptions::default())?.info().clone());
        if self.json {
            return console::json(&json!({ "devices": devices }));
        }
        for (index, info) in devices.iter().enumerate() {
            let (index, bound) = match info.kind {
                DeviceKind::Cpu => ("cpu".into(), "any number".into()),
                _ => (index.to_string(), info.max_bound_buffers.to_string()),
            };
            console::line(format_args!("{index}: {}", title(info)))?;
            console::line(format_args!(
                "   buffers of up to {} MiB, {bound} bound at once; groups of up to {MAX_LOCAL_ITEMS} with {} bytes \
                 of local memory",
                info.max_buffer_bytes >> 20,
                info.max_local_bytes
            ))?;
        }
        Ok(())
    }
}

pub fn title(info: &DeviceInfo) -> String {
    let kind = match info.kind {
        DeviceKind::Discrete => "discrete GPU",
        DeviceKind::Integrated => "integrated GPU",
        DeviceKind::Software => "software",
        DeviceKind::Other => "GPU",
        DeviceKind::Cpu => "no driver needed",
    };
    format!("{} ({kind}; {}; {})", info.name, info.api, info.driver)
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// A wgpu adapter, software ones included
    Gpu,
    /// The built-in device, which needs no driver
    Cpu,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Device options")]
pub struct DeviceArgs {
    /// The kind of device [default: a GPU if there is one, and otherwise the CPU]
    #[arg(long, value_name = "KIND")]
    device: Option<Kind>,
    /// An adapter's number in `webcl devices` [default: the fastest]
    #[arg(long, value_name = "N")]
    adapter: Option<usize>,
    /// Keep to what every browser offers: standard WGSL and WebGPU's default limits
    #[arg(long)]
    portable: bool,
    /// How long one work-group may take before the launch is stopped [default: 10 for tests, and otherwise no limit]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<f64>,
}

impl DeviceArgs {
    fn kind(&self) -> Option<Kind> {
        self.device.or((self.adapter.is_some() || self.portable).then_some(Kind::Gpu))
    }

    /// Tells whether the CPU device stands in for a GPU, without the user having asked for it.
    pub fn fell_back_to(&self, device: &Device) -> bool {
        self.kind().is_none() && device.info().kind == DeviceKind::Cpu
    }

    pub fn announce(&self, device: &Device) {
        if self.fell_back_to(device) {
            console::note(format_args!("no hardware GPU was found, so this runs on the CPU device"));
        }
    }

    /// Gives the environment variables that tell the OpenCL driver what the command line sets.
    pub fn driver_variables(&self) -> Outcome<Vec<(&'static str, String)>> {
        self.budget.map_or(Ok(()), Device::check_budget)?;
        let variables = [
            ("WEBCL_DEVICE", self.kind().map(|kind| if kind == Kind::Cpu { "cpu" } else { "gpu" }.into())),
            ("WEBCL_ADAPTER", self.adapter.map(|index| index.to_string())),
            ("WEBCL_PORTABLE", self.portable.then(|| "1".into())),
            ("WEBCL_BUDGET", self.budget.map(|seconds| seconds.to_string())),
        ];
        Ok(variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
    }

    /// `options` and `default_budget` have what the command line does not set.
    pub fn open(&self, options: GpuOptions, default_budget: f64) -> Outcome<Device> {
        let cpu = CpuOptions { safety: options.safety, eager: options.eager, ..CpuOptions::default() };
        let gpu = GpuOptions { adapter: self.adapter, portable: self.portable, ..options };
        let device = match self.kind() {
            Some(Kind::Cpu) => Device::cpu(cpu)?,
            Some(Kind::Gpu) => block_on(Device::open(gpu))?,
            None => match block_on(Device::open(gpu)) {
                Ok(device) if device.info().kind != DeviceKind::Software => device,
                _ => Device::cpu(cpu)?,
            },
        };
        device.set_budget(self.budget.unwrap_or(default_budget))?;
        Ok(device)
    }
}
