//! `webcl-bindgen MODULE.wasm FOLDER [--keep-names]` writes `webcl.js`, its types and `webcl_bg.wasm`.

mod order;

use std::error::Error;
use std::fs;
use std::path::Path;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder, flags @ ..] = args.as_slice() else {
        return Err("usage: webcl-bindgen MODULE.wasm FOLDER [--keep-names]".into());
    };
    Bindgen::new()
        .input_path(module)
        .out_name("webcl")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate(folder)?;
    if !flags.iter().any(|flag| flag == "--keep-names") {
        let path = Path::new(folder).join("webcl_bg.wasm");
        fs::write(&path, order::by_name(&fs::read(&path)?)?)?;
    }
    Ok(())
}
