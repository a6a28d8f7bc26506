//! Where the members of a struct lie, as plain data for hosts.

use crate::signature::scalar_name;
use serde::Serialize;
use webcl_ir::Shape;

/// Structs that hold each other twice make a tree that is exponential in the length of the source.
const MAX_NODES: usize = 1 << 14;
const MAX_DEPTH: u32 = 32;

/// A type as the compiler lays it out. Offsets and strides are in bytes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum TypeLayout {
    Number {
        #[cfg_attr(feature = "typescript", ts(type = "ScalarName"))]
        scalar: &'static str,
        lanes: u32,
    },
    Array {
        length: u32,
        stride: u32,
        element: Box<TypeLayout>,
    },
    Struct {
        members: Vec<MemberLayout>,
    },
}

/// A union has only its first member, as in an initialiser. The members of an anonymous struct are those of its
/// parent. A pointer means nothing to a host, and is left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct MemberLayout {
    pub name: String,
    /// The offset is from the start of the struct that lists this member.
    pub offset: u32,
    #[serde(rename = "type")]
    pub ty: TypeLayout,
}

impl TypeLayout {
    /// Gives the layout of a struct, a union or an array, unless it is too large to list.
    pub(crate) fn of_aggregate(shape: &Shape) -> Option<TypeLayout> {
        let mut nodes = 0;
        let layout = convert(shape, 0, &mut nodes)?;
        (nodes <= MAX_NODES && !matches!(shape, Shape::Number(_))).then_some(layout)
    }
}

/// Gives nothing for a pointer. Once `nodes` is over the limit, the result is incomplete.
fn convert(shape: &Shape, depth: u32, nodes: &mut usize) -> Option<TypeLayout> {
    *nodes += if depth > MAX_DEPTH { MAX_NODES } else { 1 };
    if *nodes > MAX_NODES {
        return None;
    }
    Some(match shape {
        Shape::Scalar { .. } => return None,
        Shape::Number(number) => {
            TypeLayout::Number { scalar: scalar_name(*number), lanes: number.components }
        }
        Shape::Union(first) => convert(first, depth, nodes)?,
        Shape::Array { length, stride, element } => {
            let element = Box::new(convert(element, depth + 1, nodes)?);
            TypeLayout::Array { length: *length, stride: *stride, element }
        }
        Shape::Record(declared) => {
            let mut members = Vec::new();
            for (name, offset, shape) in declared.iter() {
                match convert(shape, depth + 1, nodes) {
                    Some(TypeLayout::Struct { members: inner }) if name.is_empty() => {
                        for member in inner {
                            members.push(MemberLayout { offset: offset + member.offset, ..member });
                        }
                    }
                    Some(ty) => members.push(MemberLayout { name: name.clone(), offset: *offset, ty }),
                    None if *nodes > MAX_NODES => return None,
                    None => {}
                }
            }
            TypeLayout::Struct { members }
        }
    })
}
