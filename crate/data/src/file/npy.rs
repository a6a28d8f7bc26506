//! NumPy's `.npy` files, and `.npz` archives of them.

use super::choose_part;
use crate::array::{Array, MAX_BYTES, count};
use crate::layout::{Field, Layout, member_path};
use crate::number::Element;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use std::io::{Cursor, Read};
use webcl_ir::Type;
use zip::ZipArchive;

pub fn is_archive(file: &[u8]) -> bool {
    file.starts_with(b"PK\x03\x04")
}

pub fn decode_archive(file: &[u8], part: Option<&str>, parameter: &str) -> Result<Array, String> {
    let invalid = |error: &dyn std::error::Error| format!("not a valid .npz file: {error}");
    let mut archive = ZipArchive::new(Cursor::new(file)).map_err(|error| invalid(&error))?;
    let names: Vec<_> =
        archive.file_names().filter_map(|name| name.strip_suffix(".npy")).map(String::from).collect();
    let name = &names[choose_part(&names, part, parameter)?];
    let entry = archive.by_name(&format!("{name}.npy")).map_err(|error| invalid(&error))?;
    let mut bytes = vec![];
    entry.take(MAX_BYTES).read_to_end(&mut bytes).map_err(|error| invalid(&error))?;
    decode(bytes)
}

pub fn decode(mut file: Vec<u8>) -> Result<Array, String> {
    let mut data = &file[..];
    let header = NpyHeader::from_reader(&mut data).map_err(|error| format!("not a .npy file: {error}"))?;
    let dtype = header.dtype();
    let item_size =
        dtype.num_bytes().filter(|_| !dtype.uses_pickled_array()).ok_or_else(|| unsupported(&dtype))?;
    let size = count(header.shape(), item_size)? * item_size;
    if data.len() < size {
        return Err(format!("it has {} of its {size} bytes of data", data.len()));
    }
    if data.len() > size {
        return Err(format!("{} more bytes follow its array", data.len() - size));
    }
    let mut bytes = match header.order() {
        Order::C => file.split_off(file.len() - size),
        Order::Fortran => to_c_order(data, &header, item_size),
    };

    let mut item = Item::default();
    item.add(&dtype, String::new(), 0, 1)?;
    if item.fields.is_empty() {
        return Err(unsupported(&dtype));
    }
    for field in &item.big_endian {
        for item in bytes.chunks_mut(item_size) {
            let scalars = item[field.offset..].chunks_mut(field.scalar.size());
            scalars.take(field.count).for_each(<[u8]>::reverse);
        }
    }
    let layout = Layout { size: item_size, fields: item.fields };
    Ok(Array { shape: layout.shape_of(header.shape().to_vec()), layout, bytes })
}

fn unsupported(dtype: &DType) -> String {
    format!("arrays of type {} are not supported", dtype.descr())
}

/// The fields of an array's item.
#[derive(Default)]
struct Item {
    fields: Vec<Field>,
    big_endian: Vec<Field>,
}

impl Item {
    /// Adds `count` values of `dtype` in a row. A complex number is a struct of `real` and `imag`.
    fn add(&mut self, dtype: &DType, name: String, offset: usize, count: usize) -> Result<(), String> {
        let size = dtype.num_bytes().ok_or_else(|| unsupported(dtype))?;
        let plain = match dtype {
            _ if size == 0 => return Ok(()),
            DType::Array(length, element) => {
                return self.add(element, name, offset, count * *length as usize);
            }
            DType::Record(_) if count > 1 => {
                return (0..count).try_for_each(|index| {
                    self.add(dtype, format!("{name}[{index}]"), offset + index * size, 1)
                });
            }
            DType::Record(members) => {
                let mut start = offset;
                for member in members {
                    self.add(&member.dtype, member_path(&name, &member.name), start, 1)?;
                    start += member.dtype.num_bytes().unwrap_or(0);
                }
                return Ok(());
            }
            DType::Plain(plain) => plain,
        };
        let float = |size| match size {
            2 => Ok(Element::scalar(Type::F16, false)),
            4 => Ok(Element::FLOAT),
            8 => Ok(Element::scalar(Type::F64, false)),
            _ => Err(unsupported(dtype)),
        };
        let fields = match plain.type_char() {
            TypeChar::RawData => vec![],
            TypeChar::Float => vec![Field { name, offset, scalar: float(size)?, count }],
            TypeChar::Complex if count == 1 => {
                let scalar = float(size / 2)?;
                let part = |part, offset| Field { name: member_path(&name, part), offset, scalar, count };
                vec![part("real", offset), part("imag", offset + size / 2)]
            }
            kind @ (TypeChar::Int | TypeChar::Uint | TypeChar::Bool) if size <= 8 => {
                let scalar = Element::scalar(Type::int_of_bytes(size as u32), kind == TypeChar::Int);
                vec![Field { name, offset, scalar, count }]
            }
            TypeChar::ByteStr if !name.is_empty() => {
                vec![Field { name, offset, scalar: Element::CHAR, count: count * size }]
            }
            _ => return Err(unsupported(dtype)),
        };
        if plain.endianness() == Endianness::Big {
            self.big_endian.extend(fields.clone());
        }
        self.fields.extend(fields);
        Ok(())
    }
}

fn to_c_order(data: &[u8], header: &NpyHeader, item_size: usize) -> Vec<u8> {
    let item = |mut index: u64| {
        let mut stored = 0;
        for (size, stride) in header.shape().iter().zip(header.strides()).rev() {
            stored += index % size * stride;
            index /= size;
        }
        &data[stored as usize * item_size..][..item_size]
    };
    (0..header.len()).flat_map(item).copied().collect()
}

/// Structs become a structured array with the same offsets. Anything else loses its padding.
pub fn encode(array: &Array) -> Result<Vec<u8>, String> {
    let layout = &array.layout;
    let (dtype, shape) = match layout.only_scalar() {
        Some(scalar) if !layout.is_struct() => (scalar_dtype(scalar), &array.shape[..]),
        _ => (struct_dtype(layout), &array.shape[..array.shape.len() - 1]),
    };
    let header = WriteOptions::new_header_only().dtype(dtype).shape(shape).writer(vec![]);
    let mut file = header.write_header_only().map_err(|error| error.to_string())?;
    if layout.is_struct() {
        file.extend(&array.bytes);
        return Ok(file);
    }
    for element in array.bytes.chunks(layout.size) {
        for field in &layout.fields {
            file.extend(&element[field.offset..][..field.count * field.scalar.size()]);
        }
    }
    Ok(file)
}

fn plain_dtype(kind: char, size: usize) -> DType {
    let order = if size == 1 || kind == 'V' { '|' } else { '<' };
    DType::Plain(format!("{order}{kind}{size}").parse().expect("NumPy has this type"))
}

fn scalar_dtype(scalar: Element) -> DType {
    let kind = match scalar {
        _ if scalar.is_float() => 'f',
        Element(number) if number.signed => 'i',
        _ => 'u',
    };
    plain_dtype(kind, scalar.size())
}

/// NumPy writes padding as a field of raw bytes with no name.
fn struct_dtype(layout: &Layout) -> DType {
    let padding =
        |size| (size > 0).then(|| npyz::Field { name: String::new(), dtype: plain_dtype('V', size) });
    let mut members = vec![];
    let mut end = 0;
    for field in &layout.fields {
        members.extend(padding(field.offset - end));
        let dtype = match field.count {
            1 => scalar_dtype(field.scalar),
            count => DType::Array(count as u64, Box::new(scalar_dtype(field.scalar))),
        };
        members.push(npyz::Field { name: field.name.clone(), dtype });
        end = field.offset + field.count * field.scalar.size();
    }
    members.extend(padding(layout.size - end));
    DType::Record(members)
}
