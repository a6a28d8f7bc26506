//! Prints everything at a shader's top level but its functions: bindings, local memory, tables and helpers.

use super::expr::{DOUBLE_FROM_BITS, Expr, FROM_BITS, HALF_FROM_BITS, MUL_HIGH, OPAQUE, Scalar};
use super::inputs::{self, Inputs};
use super::names::Names;
use crate::legalise::{Array, Legal, words};
use crate::{Binding, BindingType, Content};
use std::collections::{BTreeMap, BTreeSet};
use webcl_ir::order::gather;
use webcl_ir::{Atomic, FuncId, Input, ObjectId, Op, Space, Storage, Unary};
use webcl_passes::usage;

pub const VOTE: &str = "any_in_group";
const BALLOT: &str = "ballot";
const BALLOT_TYPE: &str = "Ballot";

// Each built-in value has WGSL's name first, and then that of our parameter.
pub const GLOBAL_ID: (&str, &str) = ("global_invocation_id", "global_id");
pub const LOCAL_ID: (&str, &str) = ("local_invocation_id", "local_id");
pub const LOCAL_INDEX: (&str, &str) = ("local_invocation_index", "local_index");
pub const LANE: (&str, &str) = ("subgroup_invocation_id", "subgroup_lane");
pub const GROUP_ID: (&str, &str) = ("workgroup_id", "group_id");
pub const GROUP_COUNT: (&str, &str) = ("num_workgroups", "group_count");

pub struct NamedFunction {
    pub id: FuncId,
    pub name: String,
    /// A function with several results returns a struct of this name.
    pub result_type: String,
}

pub struct Globals<'a> {
    pub legal: &'a Legal,
    pub names: Names,
    pub inputs: Inputs,
    /// Callees come before their callers.
    pub functions: Vec<NamedFunction>,
    /// All arrays but the private ones have their names here.
    pub arrays: BTreeMap<ObjectId, String>,
    /// Each array that needs a compare-and-swap function has its name here.
    pub exchanges: BTreeMap<ObjectId, String>,
    votes: bool,
}

pub fn scalar(array: &Array) -> Scalar {
    Scalar::new(array.ty, array.signed)
}

impl<'a> Globals<'a> {
    pub fn new(legal: &'a Legal) -> Globals<'a> {
        let module = &legal.module;
        let mut names = Names::default();
        let order = usage::callees_first(module, module.kernels[0].function);
        let mut used = Vec::new();
        let mut objects = BTreeSet::new();
        let mut exchanged = BTreeSet::new();
        let mut votes = false;
        for function in order.iter().map(|&id| &module.functions[id]) {
            objects.extend(usage::objects(function));
            function.body.walk(&mut |inst| match inst.op {
                Op::Input(input) => used.push(input),
                Op::Unary(Unary::Opaque) => used.push(Input::Zero),
                Op::Atomic(Atomic::CompareExchange, access) => exchanged.extend(access.object()),
                op => votes |= op == Op::Vote,
            });
        }
        let builtins =
            [GLOBAL_ID, LOCAL_ID, LOCAL_INDEX, GROUP_ID, GROUP_COUNT, LANE].map(|builtin| builtin.1);
        let own = [
            inputs::VARIABLE,
            inputs::STRUCT,
            FROM_BITS,
            DOUBLE_FROM_BITS,
            HALF_FROM_BITS,
            MUL_HIGH,
            OPAQUE,
            VOTE,
            BALLOT,
            BALLOT_TYPE,
        ];
        builtins.iter().chain(&own).for_each(|name| _ = names.unique(name));
        // The entry point has first pick of a name.
        let mut functions: Vec<_> = order
            .iter()
            .rev()
            .map(|&id| NamedFunction {
                id,
                name: names.unique(&module.functions[id].name),
                result_type: String::new(),
            })
            .collect();
        functions.reverse();
        let mut arrays = BTreeMap::new();
        for id in objects {
            match (module.objects[id].space, &module.objects[id].storage) {
                (_, &Storage::Argument { arg }) => used.push(inputs::whole(arg)),
                (Space::Private, Storage::Variable) => {}
                _ => _ = arrays.insert(id, names.unique(&module.objects[id].name)),
            }
        }
        for NamedFunction { id, name, result_type } in &mut functions {
            if module.functions[*id].returns.len() > 1 {
                *result_type = names.unique(&format!("{name}_result"));
            }
        }
        let exchanges =
            gather(exchanged.iter().map(|id| (*id, names.unique(&format!("exchange_{}", arrays[id])))));
        Globals {
            legal,
            names,
            inputs: Inputs::new(&module.kernels[0], used),
            functions,
            arrays,
            exchanges,
            votes,
        }
    }

    pub fn function(&self, id: FuncId) -> &NamedFunction {
        self.functions.iter().find(|function| function.id == id).expect("every callee is listed")
    }

    /// Returns the type of an array that holds an object of fixed size, or else of one sized at run time.
    pub fn array_type(&self, id: ObjectId) -> String {
        let array = &self.legal.arrays.all[&id];
        let object = &self.legal.module.objects[id];
        let element = if array.atomic {
            format!("atomic<{}>", scalar(array))
        } else {
            scalar(array).times(array.components)
        };
        if self.is_bound(id) {
            format!("array<{element}>")
        } else {
            format!("array<{element}, {}>", array.length(object))
        }
    }

    pub fn is_bound(&self, id: ObjectId) -> bool {
        let storage = &self.legal.module.objects[id].storage;
        matches!(
            storage,
            Storage::Buffer { .. }
                | Storage::Spill
                | Storage::Print
                | Storage::Status
                | Storage::Suspended
                | Storage::Findings
        ) || self.legal.arrays.all[&id].is_bound_table
    }

    /// Returns the size of the workgroup memory, counted as WebGPU does.
    pub fn local_bytes(&self) -> u32 {
        let objects = self.arrays.keys().map(|&id| &self.legal.module.objects[id]);
        let sizes = objects.filter(|object| object.is_local_variable()).map(|object| object.size.max(1));
        sizes.chain(self.votes.then_some(4)).map(|size| size.next_multiple_of(16)).sum()
    }

    /// Returns the declarations of all variables, and the bindings among them.
    pub fn declare(&self) -> (String, Vec<Binding>) {
        let mut text = String::new();
        let mut others = String::new();
        let mut bindings = Vec::new();
        let mut bind = |text: &mut String, ty, stride, content, declaration: String| {
            let binding = bindings.len() as u32;
            let space = match ty {
                BindingType::Uniform => "uniform",
                BindingType::Storage => "storage, read_write",
                BindingType::ReadOnlyStorage => "storage, read",
            };
            *text += &format!("@group(0) @binding({binding}) var<{space}> {declaration};\n");
            bindings.push(Binding { binding, ty, stride, content });
        };
        if let Some((declaration, content)) = self.inputs.declare() {
            text += &(declaration + "\n");
            bind(
                &mut text,
                BindingType::Uniform,
                16,
                content,
                format!("{}: {}", inputs::VARIABLE, inputs::STRUCT),
            );
        }
        for (&id, name) in &self.arrays {
            let array = &self.legal.arrays.all[&id];
            let ty = self.array_type(id);
            let size = self.legal.module.objects[id].size.next_multiple_of(16);
            let content = match &self.legal.module.objects[id].storage {
                Storage::Buffer { .. } => self.buffer(array),
                Storage::Spill => Content::Spill { size },
                Storage::Print => Content::Printf,
                Storage::Status => Content::Watchdog { size },
                Storage::Suspended => Content::Suspended,
                Storage::Findings => Content::Findings { size },
                Storage::Table { bytes, .. } if array.is_bound_table => {
                    Content::Tables { words: words(bytes).collect() }
                }
                Storage::Table { bytes, .. } => {
                    others += &format!("const {name} = {ty}({});\n", elements(array, bytes));
                    continue;
                }
                _ => {
                    others += &format!("var<workgroup> {name}: {ty};\n");
                    continue;
                }
            };
            let is_written = array.objects.values().any(|&written| written);
            let access = if is_written { BindingType::Storage } else { BindingType::ReadOnlyStorage };
            bind(&mut text, access, array.element_bytes(), content, format!("{name}: {ty}"));
        }
        (text + &others, bindings)
    }

    fn buffer(&self, array: &Array) -> Content {
        let args = |only_written: bool| {
            let objects = array.objects.iter().filter(|&(_, &written)| written || !only_written);
            let each = objects.filter_map(|(&id, _)| match self.legal.module.objects[id].storage {
                Storage::Buffer { arg, .. } => Some(arg),
                _ => None,
            });
            each.collect()
        };
        Content::Buffer { args: args(false), written: args(true) }
    }

    /// Returns the helper functions that `code` calls.
    pub fn helpers(&self, code: &str) -> String {
        let mut text = String::new();
        for (name, definition) in [
            (FROM_BITS, FROM_BITS_DEFINITION),
            (DOUBLE_FROM_BITS, DOUBLE_FROM_BITS_DEFINITION),
            (HALF_FROM_BITS, HALF_FROM_BITS_DEFINITION),
            (MUL_HIGH, MUL_HIGH_DEFINITION),
            (OPAQUE, OPAQUE_DEFINITION),
            (VOTE, VOTE_DEFINITION),
        ] {
            let continues_name = |letter: char| letter.is_alphanumeric() || letter == '_';
            if code.match_indices(&format!("{name}(")).any(|(at, _)| !code[..at].ends_with(continues_name)) {
                text += definition;
            }
        }
        for (id, name) in &self.exchanges {
            let array = &self.arrays[id];
            let ty = scalar(&self.legal.arrays.all[id]);
            // The parameters must not hide the array.
            let mut names = self.names.clone();
            let [index, expected, value, outcome] =
                ["index", "expected", "value", "outcome"].map(|hint| names.unique(hint));
            text += &format!(
                "
// WGSL's compare-and-swap may fail for no reason; OpenCL's may not.
fn {name}({index}: u32, {expected}: {ty}, {value}: {ty}) -> {ty} {{
    var {outcome} = atomicCompareExchangeWeak(&{array}[{index}], {expected}, {value});
    while !{outcome}.exchanged && {outcome}.old_value == {expected} {{
        {outcome} = atomicCompareExchangeWeak(&{array}[{index}], {expected}, {value});
    }}
    return {outcome}.old_value;
}}
"
            );
        }
        text
    }
}

fn elements(array: &Array, bytes: &[u8]) -> String {
    let mut all: Vec<u32> = words(bytes).collect();
    all.resize(all.len().max(1).next_multiple_of(array.components as usize), 0);
    let element = |components: &[u32]| {
        let each: Vec<Expr> =
            components.iter().map(|&word| Expr::literal(word.into(), scalar(array))).collect();
        if let [only] = &each[..] {
            only.text.clone()
        } else {
            Expr::call(&scalar(array).times(array.components), &each, scalar(array)).text
        }
    };
    all.chunks(array.components as usize).map(element).collect::<Vec<_>>().join(", ")
}

const FROM_BITS_DEFINITION: &str = "
fn float_from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits);
}
";

const DOUBLE_FROM_BITS_DEFINITION: &str = "
fn double_from_bits(bits: u64) -> f64 {
    return bitcast<f64>(bits);
}
";

const HALF_FROM_BITS_DEFINITION: &str = "
fn half_from_bits(bits: u32) -> f16 {
    return bitcast<vec2<f16>>(bits).x;
}
";

const OPAQUE_DEFINITION: &str = "
// The driver cannot know that this is x, so it computes floats in the order written.
fn opaque(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) | args.zero);
}
";

const MUL_HIGH_DEFINITION: &str = "
fn mul_high(a: u32, b: u32) -> u32 {
    let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u);
}
";

const VOTE_DEFINITION: &str = "
struct Ballot {
    votes: atomic<u32>,
    outcome: u32,
}

var<workgroup> ballot: Ballot;

fn any_in_group(condition: bool, invocation: u32) -> bool {
    if invocation == 0u { atomicStore(&ballot.votes, 0u); }
    workgroupBarrier();
    if condition { atomicStore(&ballot.votes, 1u); }
    workgroupBarrier();
    if invocation == 0u { ballot.outcome = atomicLoad(&ballot.votes); }
    return workgroupUniformLoad(&ballot.outcome) != 0u;
}
";
