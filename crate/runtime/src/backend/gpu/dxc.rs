//! Finds DXC on Windows. Without it wgpu would compile for Direct3D 12 with FXC, which can refuse barriers in
//! complex control flow, or give wrong results.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

const LIBRARY: &str = "dxcompiler.dll";

/// These browsers have DXC in a folder that is named after their version.
const BROWSERS: [&str; 3] =
    ["Microsoft/Edge/Application", "Microsoft/EdgeWebView/Application", "Google/Chrome/Application"];

type Variable<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// Has wgpu use DXC, or else leave Direct3D 12 out. A compiler that the user has chosen stays.
pub fn require(descriptor: &mut wgpu::InstanceDescriptor) {
    if descriptor.backend_options.dx12.shader_compiler != wgpu::Dx12Compiler::Auto {
        return;
    }
    let program = std::env::current_exe().ok();
    match find(program.as_deref(), &|name| std::env::var_os(name)) {
        Some(path) => {
            let dxc_path = path.to_string_lossy().into();
            descriptor.backend_options.dx12.shader_compiler = wgpu::Dx12Compiler::DynamicDxc { dxc_path };
        }
        None => descriptor.backends.remove(wgpu::Backends::DX12),
    }
}

/// The browsers come before the SDK and `PATH`, since they keep their copies up to date.
fn find(program: Option<&Path>, variable: Variable) -> Option<PathBuf> {
    let mut folders: Vec<PathBuf> = program.and_then(Path::parent).into_iter().map(Into::into).collect();
    for root in ["ProgramFiles(x86)", "ProgramFiles"].into_iter().filter_map(variable) {
        folders.extend(BROWSERS.iter().flat_map(|browser| newest_first(&Path::new(&root).join(browser))));
    }
    folders.extend(variable("VULKAN_SDK").map(|sdk| Path::new(&sdk).join("Bin")));
    folders.extend(std::env::split_paths(&variable("PATH").unwrap_or_default()));
    // A relative path would load code from whatever folder the user is in.
    folders.iter().map(|folder| folder.join(LIBRARY)).find(|path| path.is_absolute() && path.is_file())
}

/// Lists the entries of a folder whose names are versions, such as 132.0.2957.115.
fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let version = |path: &Path| -> Option<Vec<u32>> {
        path.file_name()?.to_str()?.split('.').map(|part| part.parse().ok()).collect()
    };
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = entries.filter(|path| version(path).is_some()).collect();
    paths.sort_by_key(|path| std::cmp::Reverse(version(path)));
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_place_serves_once_the_better_ones_are_gone() {
        let root = tempfile::tempdir().unwrap();
        let places = [
            "program",
            "x86/Microsoft/Edge/Application/140.0.10.1",
            "x86/Microsoft/Edge/Application/140.0.9.1",
            "x86/Microsoft/EdgeWebView/Application/141.0.0.1",
            "x64/Google/Chrome/Application/99.0.0.1",
            "sdk/Bin",
            "tools",
        ];
        let libraries = places.map(|place| root.path().join(place).join(LIBRARY));
        for library in &libraries {
            std::fs::create_dir_all(library.parent().unwrap()).unwrap();
            std::fs::write(library, "").unwrap();
        }
        let variables =
            [("ProgramFiles(x86)", "x86"), ("ProgramFiles", "x64"), ("VULKAN_SDK", "sdk"), ("PATH", "tools")];
        let variable =
            |name: &str| Some(root.path().join(variables.iter().find(|each| each.0 == name)?.1).into());
        let found = || find(Some(&root.path().join("program/webcl.exe")), &variable);
        for library in libraries {
            assert_eq!(found().as_ref(), Some(&library));
            std::fs::remove_file(library).unwrap();
        }
        assert_eq!(found(), None);
    }
}
