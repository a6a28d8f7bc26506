//! Compiles a shader as wgpu does for Direct3D 12: to HLSL by naga, and that to DXIL by DXC.

use crate::Shader;
use anyhow::{Context, Result, bail};
use hassle_rs::{Dxc, DxcCompiler, DxcLibrary};
use naga::back::hlsl;
use naga::valid::Capabilities;

/// wgpu offers these on Direct3D 12.
pub const CAPABILITIES: Capabilities = Capabilities::SHADER_INT64
    .union(Capabilities::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::SUBGROUP);

/// wgpu reports this limit on Direct3D 12.
pub const MAX_WORKGROUP_SIZE_Z: u32 = 64;

const ARGUMENTS: [&str; 5] = ["-HV", "2018", "-no-warnings", "-Ges", "-enable-16bit-types"];

/// DXC 1.8.2405 takes the literal zero that naga passes to these for a 64-bit integer, and then makes invalid code.
const PRELUDE: &str = "
    #define dot4add_i8packed(a, b, sum) dot4add_i8packed(a, b, int(sum))
    #define dot4add_u8packed(a, b, sum) dot4add_u8packed(a, b, uint(sum))
";

pub struct Compiler {
    compiler: DxcCompiler,
    library: DxcLibrary,
    /// The shared library must be unloaded after the objects above are dropped.
    _dxc: Dxc,
}

impl Compiler {
    pub fn load() -> Result<Compiler> {
        let dxc = Dxc::new(std::env::var_os("DXC_LIBRARY").map(Into::into))
            .context("DXC is missing: name its shared library in DXC_LIBRARY")?;
        Ok(Compiler { compiler: dxc.create_compiler()?, library: dxc.create_library()?, _dxc: dxc })
    }

    pub fn compile(&self, shader: &Shader) -> Result<()> {
        let (text, entry_point) = translate(shader)?;
        let source = self.library.create_blob_with_encoding_from_str(&text)?;
        let compiled =
            self.compiler.compile(&source, "shader.hlsl", &entry_point, "cs_6_6", &ARGUMENTS, None, &[]);
        if let Err((result, _)) = compiled {
            let errors = self.library.get_blob_as_string(&result.get_error_buffer()?.into())?;
            bail!("DXC refuses it: {}", errors.trim_end_matches(['\0', '\n']));
        }
        Ok(())
    }
}

/// Gives the text, and its name for the entry point. Loops are not bounded, as in the native runtime.
fn translate(Shader { module, info }: &Shader) -> Result<(String, String)> {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_6,
        special_constants_binding: Some(hlsl::BindTarget { space: 1, ..Default::default() }),
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::from(PRELUDE);
    let mut written =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    Ok((text, written.entry_point_names.remove(0)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dxc_refuses_more_workgroup_memory_than_direct3d_has() {
        let compile = |words: u32| {
            let wgsl = format!(
                "@group(0) @binding(0) var<storage, read_write> x: u32;
                var<workgroup> tile: array<u32, {words}>;
                @compute @workgroup_size(2) fn main() {{ tile[x] = 1; workgroupBarrier(); x = tile[x + 1]; }}"
            );
            Compiler::load().unwrap().compile(&Shader::parse(&wgsl, CAPABILITIES).unwrap())
        };
        compile(8192).unwrap();
        assert!(compile(8193).unwrap_err().to_string().contains("Shared Memory"));
    }
}
