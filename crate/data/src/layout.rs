//! Where the numbers of one element lie: those of a scalar, a vector, a struct or an item of a NumPy array.

use crate::number::Element;
use webcl_ir::Shape;

/// Nested arrays of structs can have far more members than the source has lines.
const MAX_FIELDS: usize = 1 << 16;

/// A field is `count` scalars in a row.
#[derive(Clone, PartialEq)]
pub struct Field {
    /// The name is a path such as `box.corners[1]`. It is empty for a scalar or vector that is not in a struct.
    pub name: String,
    pub offset: usize,
    pub scalar: Element,
    pub count: usize,
}

/// The fields are in order of offset and do not overlap. Each of their scalars is a column of the element.
#[derive(Clone, PartialEq)]
pub struct Layout {
    pub size: usize,
    pub fields: Vec<Field>,
}

impl Layout {
    pub fn of_element(element: Element) -> Layout {
        Layout { size: element.size(), ..Layout::unpadded(element.with_components(1), element.components()) }
    }

    pub fn unpadded(scalar: Element, count: usize) -> Layout {
        let field = Field { name: String::new(), offset: 0, scalar, count };
        Layout { size: count * scalar.size(), fields: vec![field] }
    }

    /// Gives the compiler's layout of a type, unless the type holds a union, a pointer or no number at all.
    pub fn of_shape(shape: &Shape, size: usize) -> Option<Layout> {
        let mut layout = Layout { size, fields: vec![] };
        layout.add(shape, String::new(), 0)?;
        (!layout.fields.is_empty()).then_some(layout)
    }

    fn add(&mut self, shape: &Shape, name: String, offset: usize) -> Option<()> {
        let (element, length) = match shape {
            Shape::Scalar { .. } | Shape::Union(_) | Shape::Array { length: 0, .. } => return None,
            Shape::Record(members) if members.is_empty() => return None,
            Shape::Record(members) => {
                return members.iter().try_for_each(|(member, start, shape)| {
                    self.add(shape, member_path(&name, member), offset + *start as usize)
                });
            }
            Shape::Number(number) => (Element(*number), 1),
            Shape::Array { length, stride, element } => match **element {
                Shape::Number(number) if number.components != 3 => (Element(number), *length as usize),
                _ => {
                    return (0..*length).try_for_each(|index| {
                        self.add(element, format!("{name}[{index}]"), offset + (index * stride) as usize)
                    });
                }
            },
        };
        self.fields.push(Field {
            name,
            offset,
            scalar: element.with_components(1),
            count: length * element.components(),
        });
        (self.fields.len() <= MAX_FIELDS).then_some(())
    }

    pub fn is_struct(&self) -> bool {
        self.fields.iter().any(|field| !field.name.is_empty())
    }

    pub fn without_names(mut self) -> Layout {
        self.fields.iter_mut().for_each(|field| field.name.clear());
        self
    }

    /// Gives the type of the columns, if all have the same one.
    pub fn only_scalar(&self) -> Option<Element> {
        let first = self.fields.first()?.scalar;
        self.fields.iter().all(|field| field.scalar.scalar_name() == first.scalar_name()).then_some(first)
    }

    pub fn column_count(&self) -> usize {
        self.fields.iter().map(|field| field.count).sum()
    }

    /// Gives the offset and type of each column.
    pub fn columns(&self) -> impl Iterator<Item = (usize, Element)> {
        self.fields.iter().flat_map(|field| {
            (0..field.count).map(|index| (field.offset + index * field.scalar.size(), field.scalar))
        })
    }

    /// Gives names such as `mass` and `position[2]`.
    pub fn column_names(&self) -> Vec<String> {
        let name = |field: &Field, index| match field.count {
            1 => field.name.clone(),
            _ => format!("{}[{index}]", field.name),
        };
        self.fields.iter().flat_map(|field| (0..field.count).map(move |index| name(field, index))).collect()
    }

    /// Gives the shape of the numbers in an array of elements.
    pub fn shape_of(&self, mut elements: Vec<u64>) -> Vec<u64> {
        if self.column_count() > 1 || self.is_struct() {
            elements.push(self.column_count() as u64);
        }
        elements
    }
}

/// An anonymous member adds nothing to the path.
pub fn member_path(parent: &str, member: &str) -> String {
    let dot = if parent.is_empty() || member.is_empty() { "" } else { "." };
    format!("{parent}{dot}{member}")
}
