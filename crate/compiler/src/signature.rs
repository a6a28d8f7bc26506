//! A kernel's parameters, as plain data for hosts.

use crate::type_layout::TypeLayout;
use serde::Serialize;
use webcl_ir::{Argument, ArgumentKind, ImageAccess, Number, Space, Type};

/// WebCL's `getArgInfo`, and what a host needs to encode a value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ArgInfo {
    pub name: String,
    /// This is the type as it was written, without `*`.
    pub type_name: String,
    pub address_qualifier: Space,
    /// Only an image has an access qualifier other than `none`.
    #[cfg_attr(feature = "typescript", ts(type = r#""read_only" | "write_only" | "read_write" | "none""#))]
    pub access_qualifier: &'static str,
    pub kind: ArgKind,
    /// This is the component type of a value or of what a pointer points to, if that is a scalar or vector.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "ScalarName"))]
    pub scalar: Option<&'static str>,
    /// The number of components is present with `scalar`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub lanes: Option<u32>,
    /// This counts the bytes of a value or struct, or of one element that a pointer points to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub size: Option<u32>,
    /// This is true for a pointer to `const` or `__constant` data, and otherwise absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub is_const: Option<bool>,
    /// This is the layout of a struct, or of a struct or array that a pointer points to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub layout: Option<TypeLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum ArgKind {
    Value,
    Struct,
    /// The parameter is a global or constant pointer.
    Buffer,
    /// The parameter is a local pointer.
    Local,
    Image,
    Sampler,
}

impl From<&Argument> for ArgInfo {
    fn from(arg: &Argument) -> ArgInfo {
        let (kind, number, size) = match arg.kind {
            ArgumentKind::Value(number) => (ArgKind::Value, Some(number), Some(number.size())),
            ArgumentKind::Record { size, .. } => (ArgKind::Struct, None, Some(size)),
            ArgumentKind::Pointer { space, element, element_size, .. } => {
                let kind = if space == Space::Local { ArgKind::Local } else { ArgKind::Buffer };
                (kind, element, Some(element_size))
            }
            ArgumentKind::Image { .. } => (ArgKind::Image, None, None),
            ArgumentKind::Sampler => (ArgKind::Sampler, None, None),
        };
        ArgInfo {
            name: arg.name.clone(),
            type_name: arg.type_name.clone(),
            address_qualifier: match arg.kind {
                ArgumentKind::Pointer { space, .. } => space,
                _ => Space::Private,
            },
            access_qualifier: match arg.kind {
                ArgumentKind::Image { access: ImageAccess::ReadOnly, .. } => "read_only",
                ArgumentKind::Image { access: ImageAccess::WriteOnly, .. } => "write_only",
                ArgumentKind::Image { access: ImageAccess::ReadWrite, .. } => "read_write",
                _ => "none",
            },
            kind,
            scalar: number.map(scalar_name),
            lanes: number.map(|number| number.components),
            size,
            is_const: arg.qualifiers.is_const.then_some(true),
            layout: TypeLayout::of_aggregate(&arg.shape),
        }
    }
}

/// Gives OpenCL's name for the type of a number's components, such as `uchar`.
pub fn scalar_name(number: Number) -> &'static str {
    let unsigned = match number.ty {
        Type::F16 => return "half",
        Type::F32 => return "float",
        Type::F64 => return "double",
        Type::Bool | Type::I8 => "uchar",
        Type::I16 => "ushort",
        Type::I32 | Type::Ptr(_) => "uint",
        Type::I64 => "ulong",
    };
    &unsigned[usize::from(number.signed)..]
}
