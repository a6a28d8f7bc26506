//! Translates a shader as wgpu does for Metal.

use crate::Shader;
use anyhow::Result;
use naga::back::msl;
use naga::valid::Capabilities;

/// wgpu offers these on Metal.
pub const CAPABILITIES: Capabilities = Capabilities::SHADER_INT64
    .union(Capabilities::SHADER_FLOAT32_ATOMIC)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::SUBGROUP);

/// Each binding gets the buffer slot of the same number. As in the native runtime, naga adds no bounds checks, no
/// zeroing and no bounds on loops.
pub fn translate(Shader { module, info }: &Shader) -> Result<String> {
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let slots = bindings.map(|binding| {
        let slot = Some(binding.binding as u8);
        (binding, msl::BindTarget { buffer: slot, mutable: true, ..Default::default() })
    });
    let resources = msl::EntryPointResources {
        resources: slots.collect(),
        sizes_buffer: Some(u8::MAX),
        ..Default::default()
    };
    let options = msl::Options {
        lang_version: (3, 0),
        per_entry_point_map: [(module.entry_points[0].name.clone(), resources)].into(),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (text, mut written) = msl::write_string(module, info, &options, &Default::default())?;
    written.entry_point_names.remove(0)?;
    Ok(text)
}
