//! What wgpu does not tell of an adapter, and programs and the watchdog size their work by.

/// Only Vulkan is asked for these facts, and one that it does not give is absent.
#[derive(Default)]
pub struct Hardware {
    pub compute_units: Option<u32>,
    pub memory_bytes: Option<u64>,
}

impl Hardware {
    #[cfg(not(any(target_os = "linux", target_os = "android", windows)))]
    pub fn of(_: &wgpu::Adapter) -> Hardware {
        Hardware::default()
    }

    #[cfg(any(target_os = "linux", target_os = "android", windows))]
    pub fn of(adapter: &wgpu::Adapter) -> Hardware {
        use ash::{amd, nv, vk};
        // SAFETY: the adapter is only queried.
        let Some(adapter) = (unsafe { adapter.as_hal::<wgpu::hal::api::Vulkan>() }) else {
            return Hardware::default();
        };
        let instance = adapter.shared_instance().raw_instance();
        let device = adapter.raw_physical_device();
        let has = |extension| adapter.physical_device_capabilities().supports_extension(extension);

        let mut nvidia = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
        let mut amd = vk::PhysicalDeviceShaderCoreProperties2AMD::default();
        let asked = if has(nv::shader_sm_builtins::NAME) {
            Some(vk::PhysicalDeviceProperties2::default().push_next(&mut nvidia))
        } else {
            has(amd::shader_core_properties2::NAME)
                .then(|| vk::PhysicalDeviceProperties2::default().push_next(&mut amd))
        };
        if let Some(mut properties) = asked {
            // SAFETY: the device has the extension, and so Vulkan 1.1.
            unsafe { instance.get_physical_device_properties2(device, &mut properties) };
        }
        // SAFETY: the device is the instance's.
        let memory = unsafe { instance.get_physical_device_memory_properties(device) };
        let heaps = memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        Hardware {
            compute_units: [nvidia.shader_sm_count, amd.active_compute_unit_count]
                .into_iter()
                .find(|&count| count > 0),
            memory_bytes: local.map(|heap| heap.size).max(),
        }
    }
}

/// A browser does not tell which kind of adapter it has, but names the maker of one that is a chip.
#[cfg(target_arch = "wasm32")]
pub fn is_named_chip(device: &wgpu::Device) -> bool {
    use wasm_bindgen::prelude::*;
    #[wasm_bindgen]
    extern "C" {
        type Described;
        #[wasm_bindgen(method, getter, js_name = adapterInfo)]
        fn adapter_info(this: &Described) -> Option<Described>;
        #[wasm_bindgen(method, getter)]
        fn vendor(this: &Described) -> Option<String>;
    }
    let info = device.as_webgpu().and_then(|device| device.unchecked_ref::<Described>().adapter_info());
    let vendor = info.and_then(|info| info.vendor()).unwrap_or_default();
    ["amd", "apple", "arm", "intel", "nvidia", "qualcomm"].contains(&vendor.as_str())
}
