//! `webcl devices`, and the choice of a device for other commands.

use crate::console::{self, Failure, Outcome};
use pollster::block_on;
use serde_json::json;
use webcl_runtime::{DEFAULT_BUDGET, Device, DeviceKind, GpuOptions, MAX_LOCAL_ITEMS};

#[derive(clap::Args)]
pub struct Devices {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub fn execute(self) -> Outcome {
        let devices = block_on(Device::list());
        if devices.is_empty() {
            // Opening says what is missing.
            block_on(Device::open(GpuOptions::default()))?;
        }
        if self.json {
            return console::json(&json!({ "devices": devices }));
        }
        for (index, info) in devices.iter().enumerate() {
            let kind = match info.kind {
                DeviceKind::Discrete => "discrete GPU",
                DeviceKind::Integrated => "integrated GPU",
                DeviceKind::Software => "software",
                DeviceKind::Other => "GPU",
            };
            console::line(format_args!("{index}: {} ({kind}; {}; {})", info.name, info.api, info.driver))?;
            console::line(format_args!(
                "   buffers of up to {} MiB, {} bound at once; groups of up to {MAX_LOCAL_ITEMS} with {} bytes \
                 of local memory",
                info.max_buffer_bytes >> 20,
                info.max_bound_buffers,
                info.max_local_bytes
            ))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// A wgpu adapter, software ones included
    Gpu,
    #[value(hide = true)]
    Cpu,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Device options")]
pub struct DeviceArgs {
    /// The kind of device
    #[arg(long, value_name = "KIND", default_value = "gpu")]
    device: Kind,
    /// An adapter's number in `webcl devices` [default: the fastest]
    #[arg(long, value_name = "N")]
    adapter: Option<usize>,
    /// Keep to what every browser offers: standard WGSL and WebGPU's default limits
    #[arg(long)]
    portable: bool,
    /// How long one work-group may take before the launch is stopped
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_BUDGET)]
    budget: f64,
}

impl DeviceArgs {
    /// `options` has what the command line does not set.
    pub fn open(&self, options: GpuOptions) -> Outcome<Device> {
        if self.device == Kind::Cpu {
            return Err(Failure::Failed("there is no CPU device yet; use --device gpu".into()));
        }
        let device =
            block_on(Device::open(GpuOptions { adapter: self.adapter, portable: self.portable, ..options }))?;
        device.set_budget(self.budget)?;
        Ok(device)
    }
}
