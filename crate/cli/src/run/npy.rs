//! NumPy's `.npy` files.

use super::array::{Array, count};
use crate::number::Element;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use webcl_ir::Type;

/// A structured array, which only a pointer to a struct can take, comes as its bytes.
pub fn decode(mut file: &[u8], allow_structs: bool) -> Result<Array, String> {
    let header = NpyHeader::from_reader(&mut file).map_err(|error| format!("not a .npy file: {error}"))?;
    let (dtype, mut shape) = (header.dtype(), header.shape().to_vec());
    let unsupported = || format!("arrays of type {} are not supported here", dtype.descr());
    let item_bytes = dtype.num_bytes().filter(|_| !dtype.uses_pickled_array()).ok_or_else(unsupported)?;
    let size = count(&shape, item_bytes)? * item_bytes;
    let data =
        file.get(..size).ok_or_else(|| format!("it has {} of its {size} bytes of data", file.len()))?;
    let mut bytes =
        if header.order() == Order::C { data.to_vec() } else { to_c_order(data, &header, item_bytes) };
    let scalar = match &dtype {
        DType::Plain(plain) => {
            if plain.endianness() == Endianness::Big {
                bytes.chunks_mut(item_bytes).for_each(<[u8]>::reverse);
            }
            match (plain.type_char(), item_bytes) {
                (TypeChar::Float, 2) => Element::scalar(Type::F16, true),
                (TypeChar::Float, 4) => Element::scalar(Type::F32, true),
                (TypeChar::Float, 8) => Element::scalar(Type::F64, true),
                (kind @ (TypeChar::Int | TypeChar::Uint | TypeChar::Bool), ..=8) => {
                    Element::scalar(Type::int_of_bytes(item_bytes as u32), kind == TypeChar::Int)
                }
                _ => return Err(unsupported()),
            }
        }
        _ if allow_structs && !dtype.descr().contains("'>") => {
            shape.push(item_bytes as u64);
            Element::UCHAR
        }
        _ => return Err(unsupported()),
    };
    Ok(Array { scalar, shape, bytes })
}

fn to_c_order(data: &[u8], header: &NpyHeader, item_bytes: usize) -> Vec<u8> {
    let item = |mut index: u64| {
        let mut stored = 0;
        for (size, stride) in header.shape().iter().zip(header.strides()).rev() {
            stored += index % size * stride;
            index /= size;
        }
        &data[stored as usize * item_bytes..][..item_bytes]
    };
    (0..header.len()).flat_map(item).copied().collect()
}

pub fn encode(array: &Array) -> Result<Vec<u8>, String> {
    let kind = match array.scalar {
        scalar if scalar.is_float() => 'f',
        Element(number) if number.signed => 'i',
        _ => 'u',
    };
    let size = array.scalar.lane_bytes();
    let descr = format!("{}{kind}{size}", if size == 1 { '|' } else { '<' });
    let dtype = DType::Plain(descr.parse().map_err(|error| format!("{error}"))?);
    let header = WriteOptions::new_header_only().dtype(dtype).shape(&array.shape).writer(vec![]);
    let mut file = header.write_header_only().map_err(|error| error.to_string())?;
    file.extend(&array.bytes);
    Ok(file)
}
