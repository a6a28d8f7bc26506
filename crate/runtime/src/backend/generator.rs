//! Makes code for a device without the device, so that another thread can do it.

use webcl_cpu::Features;
use webcl_ir::Diagnostic;
use webcl_passes::watchdog::{Watch, Watched};
use webcl_passes::{Prepared, Safety, Settings, Tuning, Variant, verify_in_debug};
use webcl_wgsl::{Shader, Target};

/// Indentation can be two thirds of a large shader, all of which a page's own thread would have to copy.
const MAX_INDENTED_BYTES: usize = 256 << 10;

#[derive(Clone, Copy)]
pub enum Generator {
    Gpu(Target, Safety),
    Cpu(Features, Safety),
}
webcl_ir::codec!(plain Generator);

pub enum Generated {
    Gpu(Shader),
    Cpu(webcl_cpu::Code),
}
webcl_ir::codec!(
    enum Generated {
        Gpu(shader),
        Cpu(code),
    }
);

impl Generator {
    pub fn settings(self, variant: &Variant) -> Settings<'_> {
        match self {
            Generator::Gpu(target, safety) => target.settings(variant, safety),
            Generator::Cpu(features, safety) => webcl_cpu::settings(variant, safety, features),
        }
    }

    /// Gives the fewest work-items with which a launch gains from [`Tuning::may_jam`], if any does.
    pub fn least_items_to_jam(self, prepared: &Prepared) -> Option<u32> {
        match self {
            Generator::Gpu(..) => webcl_wgsl::least_items_to_jam(prepared),
            Generator::Cpu(..) => None,
        }
    }

    /// Gives the most storage bindings that the kernel's code has.
    pub fn binding_count(self, prepared: &Prepared) -> u32 {
        match self {
            Generator::Gpu(target, _) => webcl_wgsl::storage_bindings(prepared, &target),
            Generator::Cpu(..) => 0,
        }
    }

    pub fn generate(
        self,
        prepared: &Prepared,
        tuning: &Tuning,
        watch: Watch,
    ) -> Result<Generated, Diagnostic> {
        let module = prepared.finish(tuning, &mut verify_in_debug);
        Ok(match self {
            Generator::Gpu(target, _) => {
                let mut shader = webcl_wgsl::emit(prepared, module, watch, tuning.may_jam, &target)?;
                if shader.wgsl.len() > MAX_INDENTED_BYTES {
                    shader.wgsl =
                        shader.wgsl.split_inclusive('\n').map(|line| line.trim_start_matches(' ')).collect();
                }
                Generated::Gpu(shader)
            }
            Generator::Cpu(features, _) => {
                Generated::Cpu(webcl_cpu::emit(prepared, module, watch, features)?)
            }
        })
    }
}

impl Generated {
    pub fn watched(&self) -> &Watched {
        match self {
            Generated::Gpu(shader) => &shader.watched,
            Generated::Cpu(code) => &code.watched,
        }
    }

    /// Each work-group of a dispatch needs this much of a buffer for its large private arrays.
    pub fn spill_bytes(&self) -> u32 {
        if let Generated::Gpu(shader) = self { shader.layout.spill_bytes() } else { 0 }
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        if let Generated::Gpu(shader) = self { &shader.warnings } else { &[] }
    }
}
