//! Checks shaders for the graphics APIs that the tests cannot run: Direct3D 12 and Metal.

pub mod hlsl;
pub mod limits;
pub mod msl;

use anyhow::{Context, Result, anyhow};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::path::Path;

/// DXC recurses along a chain of instructions. The command has so much stack on Windows.
const STACK_BYTES: usize = 8 << 20;

/// A shader that naga has accepted.
pub struct Shader {
    pub module: naga::Module,
    info: ModuleInfo,
}

impl Shader {
    pub fn parse(wgsl: &str, capabilities: Capabilities) -> Result<Shader> {
        let module =
            naga::front::wgsl::parse_str(wgsl).map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
        Ok(Shader { info: info.map_err(|error| anyhow!(error.emit_to_string(wgsl)))?, module })
    }

    fn keeps_to(&self, capabilities: Capabilities) -> bool {
        Validator::new(ValidationFlags::all(), capabilities).validate(&self.module).is_ok()
    }
}

/// A shader that was made for another device is left out for an API that lacks its features or its limits.
#[derive(Debug, Default)]
pub struct Summary {
    pub shaders: usize,
    pub as_hlsl: usize,
    pub as_msl: usize,
    pub faults: Vec<String>,
}

/// Checks each file in a folder, such as `webcl test --emit` fills.
pub fn check_folder(folder: &Path) -> Result<Summary> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    std::thread::scope(|scope| {
        thread.spawn_scoped(scope, || check_files(folder))?.join().expect("no check panics")
    })
}

fn check_files(folder: &Path) -> Result<Summary> {
    let compiler = hlsl::Compiler::load()?;
    let mut summary = Summary::default();
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        let path = entry?.path();
        if let Err(fault) = check(&std::fs::read_to_string(&path)?, &compiler, &mut summary) {
            summary.faults.push(format!("{}: {fault:#}", path.display()));
        }
    }
    Ok(summary)
}

fn check(wgsl: &str, compiler: &hlsl::Compiler, summary: &mut Summary) -> Result<()> {
    summary.shaders += 1;
    let shader = Shader::parse(wgsl, Capabilities::all())?;
    limits::check(wgsl, &shader.module)?;
    if shader.keeps_to(msl::CAPABILITIES) {
        msl::translate(&shader)?;
        summary.as_msl += 1;
    }
    let [.., depth] = shader.module.entry_points[0].workgroup_size;
    if shader.keeps_to(hlsl::CAPABILITIES) && depth <= hlsl::MAX_WORKGROUP_SIZE_Z {
        compiler.compile(&shader)?;
        summary.as_hlsl += 1;
    }
    Ok(())
}
