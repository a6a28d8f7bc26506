//! Decides which number of an input belongs to which component or member, and refuses where that is in doubt.

use crate::array::{Array, Numbers, some_of};
use crate::layout::Layout;
use crate::number::Element;
use std::collections::HashMap;

/// Converts an array that has a type of its own. One that has the layout already keeps its bytes.
pub fn from_array(array: Array, layout: Layout) -> Result<Array, String> {
    let elements = vec![(array.bytes.len() / layout.size) as u64];
    if array.layout.is_struct() {
        if layout.is_struct() && has_same_columns(&array.layout, &layout) {
            return Ok(Array { shape: layout.shape_of(elements), layout, bytes: array.bytes });
        }
    } else if layout.is_struct() {
        let has_rows_of_members = array.row_length() == Some(layout.column_count());
        let is_bytes = array.layout.only_scalar() == Some(Element::UCHAR) && !has_rows_of_members;
        if is_bytes && array.bytes.len().is_multiple_of(layout.size) {
            return Ok(Array { shape: layout.shape_of(elements), layout, bytes: array.bytes });
        }
    } else if array.layout.only_scalar() == layout.only_scalar() {
        let layout = row_layout(&array.shape, layout)?;
        if layout.size == layout.column_count() * array.layout.size {
            return Ok(Array { layout, ..array });
        }
        return array.numbers().store(layout);
    }
    from_numbers(array.numbers(), layout)
}

/// Tells whether `given` has every column of `wanted` in the same bytes, and no namesake of one elsewhere. Its
/// other columns are then padding.
fn has_same_columns(given: &Layout, wanted: &Layout) -> bool {
    let offsets = |layout: &Layout| -> HashMap<String, usize> {
        let names = layout.column_names().into_iter().map(|name| canonical(&name));
        names.zip(layout.columns().map(|(offset, _)| offset)).collect()
    };
    let given_offsets = offsets(given);
    let mut given_columns = given.columns();
    given.size == wanted.size
        && wanted.columns().all(|column| given_columns.any(|other| other == column))
        && offsets(wanted)
            .iter()
            .all(|(name, offset)| given_offsets.get(name).is_none_or(|other| other == offset))
}

pub fn from_numbers(mut numbers: Numbers, layout: Layout) -> Result<Array, String> {
    let layout = if numbers.names.is_empty() {
        row_layout(&numbers.shape, layout)?
    } else {
        let columns = match_columns(&numbers.names, &layout)?;
        numbers = numbers.select(columns);
        layout
    };
    let mut array = numbers.store(layout)?;
    if array.layout.is_struct() && array.row_length() != Some(array.layout.column_count()) {
        array.shape = array.layout.shape_of(vec![(array.bytes.len() / array.layout.size) as u64]);
    }
    Ok(array)
}

/// Chooses the layout in which to store unnamed numbers of this shape. It is `layout`, unless the numbers
/// include the padding. It has no names if the result can be saved as a plain array again.
fn row_layout(shape: &[u64], layout: Layout) -> Result<Layout, String> {
    let is_struct = layout.is_struct();
    let columns = layout.column_count() as u64;
    let scalar = layout.only_scalar();
    let padded = scalar.map(|scalar| Layout::unpadded(scalar, layout.size / scalar.size()));
    let padded = padded.filter(|padded| padded.size == layout.size && padded.column_count() as u64 > columns);
    let padded_columns = padded.as_ref().map(|padded| padded.column_count() as u64);
    let layout = if scalar.is_some() { layout.without_names() } else { layout };

    let total: u64 = shape.iter().product();
    let last = shape.last().copied().unwrap_or(1);
    let has_element_dimensions = (0..shape.len()).any(|at| shape[at..].iter().product::<u64>() == columns);
    let is_flat = shape.contains(&total) || shape.is_empty();
    let has_padding = if has_element_dimensions {
        false
    } else if shape.len() > 1 && padded_columns == Some(last) {
        true
    } else if is_flat {
        let fits_padded = is_struct && padded_columns.is_some_and(|columns| total.is_multiple_of(columns));
        match (total.is_multiple_of(columns), fits_padded) {
            (true, true) => {
                return Err(format!(
                    "{total} numbers may or may not include the struct's padding; give rows of {columns}"
                ));
            }
            (false, false) => {
                return Err(format!(
                    "{total} numbers do not fill a whole number of elements, which take {columns}"
                ));
            }
            _ => fits_padded,
        }
    } else if !is_struct && last.is_multiple_of(columns) {
        false
    } else {
        return Err(format!("the rows have {last} numbers, but an element takes {columns}"));
    };
    Ok(padded.filter(|_| has_padding).unwrap_or(layout))
}

/// Gives the input's column for each column of `layout`. They are matched by name if every name is found,
/// and otherwise in order, provided that no name says otherwise.
fn match_columns(names: &[String], layout: &Layout) -> Result<Vec<usize>, String> {
    let wanted = layout.column_names();
    let given: Vec<_> = names.iter().map(|name| canonical(name)).collect();
    let positions: HashMap<_, _> = given.iter().zip(0..).collect();
    let found: Vec<_> = wanted.iter().map(|name| positions.get(&canonical(name)).copied()).collect();
    if let Some(columns) = found.iter().copied().collect::<Option<Vec<_>>>()
        && positions.len() == names.len()
    {
        return Ok(columns);
    }
    // A column called `w` is as likely a width as a vector's fourth component.
    let is_misplaced = |(at, column): (usize, &Option<usize>)| {
        column.is_some_and(|column| column != at && (layout.is_struct() || at != 3))
    };
    if names.len() == wanted.len() && !found.iter().enumerate().any(is_misplaced) {
        return Ok((0..names.len()).collect());
    }
    let names = some_of(names);
    Err(match wanted.len() {
        _ if layout.is_struct() => {
            format!("the columns are {names}, but the struct has {}", some_of(&wanted))
        }
        1 => format!(
            "the columns are {names}; choose one with #NAME after the file's name, or put a type, as in float:FILE, to take all"
        ),
        components => {
            format!("the columns are {names}, which are not the {components} components of an element")
        }
    })
}

/// Spells a column's name in one way, so that `Position.y` matches `position[1]`.
fn canonical(name: &str) -> String {
    let name = name.to_lowercase();
    let (parent, last) = name.rsplit_once(['.', '_']).unwrap_or(("", &name));
    match ["x", "y", "z", "w"].iter().position(|&component| component == last) {
        Some(component) => format!("{parent}[{component}]"),
        None => name,
    }
}
