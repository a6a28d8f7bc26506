//! Sorts a module's functions by name, and drops the names. The copies of a generic function then lie within
//! gzip's window, which saves 2% of the download.

use std::collections::HashMap;
use std::convert::Infallible;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload,
    TypeRef,
};

type Result<T> = std::result::Result<T, Error>;

struct Sorter {
    /// The old positions of the module's own functions, in the new order.
    order: Vec<usize>,
    /// From the old index of each of them to the new.
    moves: HashMap<u32, u32>,
}

pub fn by_name(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut imported = 0;
    let mut own = 0;
    let mut names = HashMap::new();
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(section) => own = section.count() as usize,
            Payload::CustomSection(section) => {
                let KnownCustom::Name(parts) = section.as_known() else { continue };
                for part in parts {
                    let Name::Function(map) = part? else { continue };
                    for naming in map {
                        let naming = naming?;
                        names.insert(naming.index, naming.name);
                    }
                }
            }
            _ => {}
        }
    }
    let mut order: Vec<usize> = (0..own).collect();
    order.sort_by_key(|&old| names.get(&(imported + old as u32)));
    let moves = order.iter().zip(imported..).map(|(&old, new)| (imported + old as u32, new)).collect();
    let mut module = Module::new();
    Sorter { order, moves }.parse_core_module(&mut module, Parser::new(0), bytes)?;
    Ok(module.finish())
}

impl Reencode for Sorter {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32> {
        Ok(*self.moves.get(&old).unwrap_or(&old))
    }

    fn parse_function_section(
        &mut self,
        into: &mut FunctionSection,
        from: FunctionSectionReader,
    ) -> Result<()> {
        let types = from.into_iter().collect::<wasmparser::Result<Vec<_>>>()?;
        self.order.iter().for_each(|&old| _ = into.function(types[old]));
        Ok(())
    }

    fn parse_code_section(&mut self, into: &mut CodeSection, from: CodeSectionReader) -> Result<()> {
        let bodies = from.into_iter().collect::<wasmparser::Result<Vec<_>>>()?;
        self.order.clone().into_iter().try_for_each(|old| self.parse_function_body(into, bodies[old].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<()> {
        Ok(())
    }
}
