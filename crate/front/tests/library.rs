//! Every built-in of OpenCL 1.2 outside the maths functions exists, and each of its overloads compiles
//! to valid IR. `tests/cases/builtins` and piglit check what they compute.

use webcl_front::{Options, compile, library};
use webcl_ir::Span;

/// Every way to choose one of the `|`-separated parts from each of `parts`, joined.
fn names(parts: &[&str]) -> Vec<String> {
    parts.iter().fold(vec![String::new()], |names, part| {
        names.iter().flat_map(|name| part.split('|').map(move |choice| format!("{name}{choice}"))).collect()
    })
}

/// A function that passes its own parameters to this overload of `name`.
fn caller(name: &str, index: usize, definition: &library::Definition) -> String {
    let signature = definition.signature(Span::default());
    let texts: Vec<&str> = signature.iter().map(|token| &*token.text).collect();
    let text = texts.join(" ");
    let (_, list) = text.trim_end_matches(" )").split_once("( ").unwrap();
    let components = definition
        .components
        .filter(|&components| components > 1)
        .map_or(String::new(), |components| components.to_string());
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    for (ty, parameter) in list.split(" , ").filter_map(|parameter| parameter.rsplit_once(' ')) {
        parameters.push(format!("{ty}{components} {parameter}"));
        arguments.push(parameter);
    }
    format!("void call{index}({}) {{ {name}({}); }}\n", parameters.join(", "), arguments.join(", "))
}

fn check(parts: &[&str]) {
    let extensions = vec!["cl_khr_fp64".into(), "cl_khr_fp16".into()];
    let options = Options { extensions, language_version: Some(300), ..Options::default() };
    for name in names(parts) {
        let definitions = library::lookup(&name);
        assert!(!definitions.is_empty(), "`{name}` is missing");
        let mut source = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
        for (index, definition) in definitions.iter().enumerate() {
            source += &caller(&name, index, definition);
        }
        let compiled = compile("calls.cl", source.as_bytes(), &options, &|_| None);
        if let Some(diagnostic) = compiled.diagnostics.first() {
            panic!("{}", compiled.sources.report(diagnostic).rendered);
        }
        let module = compiled.module.unwrap();
        assert!(module.functions.len() >= source.lines().count(), "`{name}` was not lowered");
        webcl_ir::verify(&module).unwrap();
    }
}

const ROUNDINGS: &str = "|_rte|_rtz|_rtp|_rtn";

#[test]
fn work_items_and_synchronisation() {
    check(&["get_", "work_dim|global_size|global_id|local_size|local_id|num_groups|group_id|global_offset"]);
    check(&["barrier|mem_fence|read_mem_fence|write_mem_fence|wait_group_events|prefetch"]);
    check(&["async_work_group_", "copy|strided_copy"]);
    check(&["atomic_|atom_", "add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor"]);
    check(&["atomic_", "load|store|exchange|flag_clear|flag_test_and_set", "|_explicit"]);
    check(&["atomic_fetch_", "add|sub|min|max|and|or|xor", "|_explicit"]);
    check(&["atomic_compare_exchange_", "strong|weak", "|_explicit"]);
    check(&["atomic_init|atomic_work_item_fence|work_group_barrier|get_fence|ctz"]);
}

#[test]
fn arithmetic() {
    check(&["abs|abs_diff|add_sat|hadd|rhadd|clamp|clz|mad_hi|mad_sat|max|min|mul_hi|rotate|sub_sat"]);
    check(&["upsample|popcount|mad24|mul24|degrees|mix|radians|step|smoothstep|sign|cross|dot"]);
    check(&["|fast_", "distance|length|normalize"]);
}

#[test]
fn bits_and_dot_products() {
    check(&["bitfield_insert|bitfield_extract_signed|bitfield_extract_unsigned|bit_reverse|dot_acc_sat"]);
    check(&["dot|dot_acc_sat", "_4x8packed_", "uu_uint|ss_int|us_int|su_int"]);
}

#[test]
fn collectives() {
    const SCANS: &str = "reduce_|scan_inclusive_|scan_exclusive_";
    check(&["get_", "max_sub_group_size|sub_group_size|num_sub_groups|enqueued_num_sub_groups"]);
    check(&["get_sub_group_", "id|local_id|eq_mask|ge_mask|gt_mask|le_mask|lt_mask"]);
    check(&["work_group_|sub_group_|sub_group_non_uniform_", "any|all|broadcast"]);
    check(&["work_group_|sub_group_", SCANS, "add|min|max"]);
    check(&[
        "sub_group_non_uniform_",
        SCANS,
        "add|mul|min|max|and|or|xor|logical_and|logical_or|logical_xor",
    ]);
    check(&["sub_group_clustered_reduce_", "add|mul|min|max|and|or|xor|logical_and|logical_or|logical_xor"]);
    check(&[
        "sub_group_",
        "barrier|elect|non_uniform_all_equal|broadcast_first|inverse_ballot|rotate|clustered_rotate",
    ]);
    check(&[
        "sub_group_ballot",
        "|_bit_extract|_bit_count|_inclusive_scan|_exclusive_scan|_find_lsb|_find_msb",
    ]);
    check(&["sub_group_shuffle|intel_sub_group_shuffle", "|_xor|_up|_down"]);
    check(&["intel_sub_group_block_", "read|write", "|2|4|8"]);
}

#[test]
fn relations() {
    check(&["is", "equal|notequal|greater|greaterequal|less|lessequal|lessgreater"]);
    check(&["is", "finite|inf|nan|normal|ordered|unordered"]);
    check(&["signbit|any|all|bitselect|select|shuffle|shuffle2"]);
}

#[test]
fn conversions() {
    check(&["convert_", "char|uchar|short|ushort|int|uint|long|ulong", "|3", "|_sat", ROUNDINGS]);
    check(&["convert_", "float|double|half", "|2|4|8|16", ROUNDINGS]);
}

#[test]
fn loads_and_stores() {
    check(&["vload|vstore", "2|3|4|8|16"]);
    check(&["vload|vloada", "_half", "|2|3|4|8|16"]);
    check(&["vstore|vstorea", "_half", "|2|3|4|8|16", ROUNDINGS]);
}

#[test]
fn images() {
    check(&["read_image|write_image", "f|i|ui|h"]);
    check(&["get_image_", "width|height|depth|channel_data_type|channel_order|dim|array_size"]);
}

#[test]
fn names_that_only_look_like_built_ins_are_free() {
    for name in ["vload", "vload1", "vload5", "convert_float_sat", "convert_int_rte_sat", "atomic_", "get_id"]
    {
        assert!(library::lookup(name).is_empty(), "{name}");
    }
}
