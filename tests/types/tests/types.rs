//! Rewrites `pkg/src/types.ts` from the Rust types that the wasm module serialises, and fails if it was stale.

use ts_rs::{Config, TS};
use webcl_data::describe::{DescribedArg, DescribedKernel, Description, Member};
use webcl_data::usage::PixelType;
use webcl_ir::{ImageField, Number, Severity, Space, Type};
use webcl_runtime::{
    Access, ArgInfo, ArgKind, Finding, Line, Location, MemberLayout, Report, Rival, TranslatedKernel,
    Translation, TypeLayout, scalar_name,
};
use webcl_wgsl::{Binding, BindingType, Field, Layout, LocalArg, PrintfFormat, PrintfOperand};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../pkg/src/types.ts");
const HEADER: &str = "// `cargo test -p webcl-types` writes this file from the Rust types. Do not edit it.\n";

fn declare<T: TS>() -> String {
    format!(
        "\n{}export {}\n",
        T::docs().unwrap_or_default(),
        T::decl(&Config::new().with_large_int("number"))
    )
}

fn declare_scalar_names() -> String {
    let types = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];
    let numbers =
        types.into_iter().flat_map(|ty| [true, false].map(|signed| Number { ty, signed, components: 1 }));
    let mut names: Vec<_> = numbers.map(|number| format!("{:?}", scalar_name(number))).collect();
    names.dedup();
    format!("\nexport type ScalarName = {};\n", names.join(" | "))
}

#[test]
fn the_typescript_types_are_the_rust_ones() {
    let declarations = [
        HEADER.into(),
        declare::<Translation>(),
        declare::<TranslatedKernel>(),
        declare::<Access>(),
        declare::<Line>(),
        declare::<Location>(),
        declare::<Report>(),
        declare::<Severity>(),
        declare::<ArgInfo>(),
        declare::<ArgKind>(),
        declare::<TypeLayout>(),
        declare::<MemberLayout>(),
        declare_scalar_names(),
        declare::<Space>(),
        declare::<Layout>(),
        declare::<LocalArg>(),
        declare::<PrintfFormat>(),
        declare::<PrintfOperand>(),
        declare::<Binding>(),
        declare::<BindingType>(),
        declare::<Field>(),
        declare::<ImageField>(),
        declare::<Description>(),
        declare::<DescribedKernel>(),
        declare::<DescribedArg>(),
        declare::<Member>(),
        declare::<PixelType>(),
        declare::<Finding>(),
        declare::<Rival>(),
    ];
    let text: String = declarations.concat().lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    if std::fs::read_to_string(PATH).ok().is_none_or(|old| !old.lines().eq(text.lines())) {
        std::fs::write(PATH, text).unwrap();
        panic!("pkg/src/types.ts was stale, and has been rewritten");
    }
}
