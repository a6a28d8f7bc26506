//! The IR and the kernel signatures that programs become.

mod common;

use webcl_ir::{
    ArgumentKind, FormatArgument, ImageAccess, ImageKind, Module, Number, Relocation, Space, Storage, Type,
};

fn module(source: &str) -> Module {
    let compiled = common::compile(source, "");
    assert_eq!(compiled.diagnostics, []);
    compiled.module.unwrap()
}

#[test]
fn snapshots() {
    insta::assert_snapshot!("jumps", module(include_str!("snapshots/jumps.cl")));
    insta::assert_snapshot!("aggregates", module(include_str!("snapshots/aggregates.cl")));
    insta::assert_snapshot!("vectors", module(include_str!("snapshots/vectors.cl")));
}

#[test]
fn a_kernel_describes_its_arguments() {
    let module = module(
        "typedef struct { char c; int n; } Pair;
         __attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(
             unsigned int n, global const float3 *in, local Pair *pairs, Pair pair,
             write_only image3d_t out, sampler_t sampler) {}",
    );
    let kernel = &module.kernels[0];
    let names: Vec<_> = kernel.args.iter().map(|arg| format!("{} {}", arg.type_name, arg.name)).collect();
    assert_eq!(
        names,
        ["uint n", "float3 in", "Pair pairs", "Pair pair", "image3d_t out", "sampler_t sampler"]
    );
    assert_eq!(kernel.required_local_size, Some([8, 4, 1]));
    let kind = |at: usize| kernel.args[at].kind.clone();
    let element = Some(Number { ty: Type::F32, signed: false, components: 3 });
    assert_eq!(kind(0), ArgumentKind::Value(Number { ty: Type::I32, signed: false, components: 1 }));
    assert_eq!(
        kind(1),
        ArgumentKind::Pointer { space: Space::Global, element, element_size: 16, is_const: true }
    );
    assert_eq!(
        kind(2),
        ArgumentKind::Pointer { space: Space::Local, element: None, element_size: 8, is_const: false }
    );
    assert!(matches!(kind(3), ArgumentKind::Record { size: 8, .. }));
    assert_eq!(kind(4), ArgumentKind::Image { kind: ImageKind::D3, access: ImageAccess::WriteOnly });
    assert_eq!(kind(5), ArgumentKind::Sampler);
}

#[test]
fn a_table_holds_its_bytes_and_pointers() {
    let module = module(
        "constant short values[3] = {1, -2};
         constant struct { char tag; constant short *at; } links[] = {[1] = {7, values + 2}, [0].at = values};",
    );
    let [(values, first), (_, second)] = module.objects.iter().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(first.storage, Storage::Table { bytes: [1, 0, 0xfe, 0xff, 0, 0].into(), relocations: vec![] });
    let relocations = [(4, 0), (12, 4)].map(|(at, offset)| Relocation { at, object: values, offset }).into();
    let bytes = std::array::from_fn::<u8, 16, _>(|at| if at == 8 { 7 } else { 0 }).into();
    assert_eq!(second.storage, Storage::Table { bytes, relocations });
}

#[test]
fn printf_arguments_take_the_types_that_the_format_names() {
    let module =
        module(r#"kernel void k(char c, int2 v) { printf("%zu %lld %v2hhx %s", sizeof c, c, v, "hi"); }"#);
    let number = |ty, signed, components| FormatArgument::Number(Number { ty, signed, components });
    let numbers = [number(Type::I32, false, 1), number(Type::I64, true, 1), number(Type::I8, false, 2)];
    assert_eq!(module.formats[0].text, b"%u %ld %v2hhx %s");
    assert_eq!(module.formats[0].args, [&numbers[..], &[FormatArgument::Text(b"hi".into())]].concat());
}

#[test]
fn a_plain_literal_is_a_double_unless_webcl_or_an_option_makes_it_a_float() {
    let size = |before: &str, flags: &str| {
        let source = format!("{before}\nconstant char bytes[sizeof 0.5] = {{0}};");
        common::compile(&source, flags).module.unwrap().objects.values().next_back().unwrap().size
    };
    assert_eq!(size("", ""), 8);
    assert_eq!(size("", "--strict"), 4);
    assert_eq!(size("typedef double2 Complex;", "-cl-single-precision-constant"), 4);
}

#[test]
fn float_code_with_plain_literals_computes_no_double() {
    let module = module(include_str!("programs/float-code.cl"));
    for function in module.functions.values() {
        assert_eq!(function.first_arithmetic(Type::F64), None, "{}", module.print(function));
    }
}
