use anyhow::{Result, ensure};
use clap::Parser;
use std::path::PathBuf;
use webcl_shaders::{Shader, Summary, check_folder, msl};

/// Check WGSL for Direct3D 12 and Metal.
#[derive(Parser)]
enum Command {
    /// Hold a folder's shaders to WGSL's limits, translate them to MSL, and compile them as HLSL
    Check { folder: PathBuf },
    /// Print the MSL of the shader on standard input, and its workgroup size
    Msl,
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Check { folder } => {
            let Summary { shaders, as_hlsl, as_msl, faults } = check_folder(&folder)?;
            println!("{shaders} shaders: {as_hlsl} compiled as HLSL, {as_msl} translated to MSL");
            ensure!(faults.is_empty(), "{}", faults.join("\n"));
        }
        Command::Msl => {
            let shader = Shader::parse(&std::io::read_to_string(std::io::stdin())?, msl::CAPABILITIES)?;
            let [x, y, z] = shader.module.entry_points[0].workgroup_size;
            println!("{}\n#define WORKGROUP_SIZE {x}, {y}, {z}", msl::translate(&shader)?);
        }
    }
    Ok(())
}
