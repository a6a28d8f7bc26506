//! Reads and writes the files of arguments. A file's contents decide its format where they can, and its name
//! otherwise.

mod json;
mod npy;
mod picture;
mod text;

use crate::array::{Array, Memory, Numbers, some_of};
use crate::number::Element;
use image::ImageFormat;
pub use picture::{Channels, Picture, PictureHints};
use std::borrow::Cow;
use std::path::Path;

/// Files with these extensions are not plain numbers, so to take them as raw bytes would be a mistake.
const UNSUPPORTED_EXTENSIONS: &str = "\
    7z aac aif aiff arrow avi bz2 cr2 db dcm dng doc docx feather fits flac glb gltf gz h5 hdf hdf5 heic heif htm \
    html j2k jp2 jsonl jxl m4a mat mkv mov mp3 mp4 mtx nc ndjson nef nii nrrd obj ods ogg onnx parquet pcd pdf pfm \
    pickle pkl ply psd pt pth rds safetensors sqlite stl svg tar tgz toml vtk wav webm xls xlsb xlsm xlsx xml xz \
    yaml yml zip zst";

/// The first bytes of some such files, and the name of their format.
const UNSUPPORTED_SIGNATURES: [(&[u8], &str); 5] = [
    (b"\x1f\x8b\x08\x00", "gzip"),
    (b"\x1f\x8b\x08\x08", "gzip"),
    (b"\x89HDF\r\n", "HDF5"),
    (b"MATLAB ", "MATLAB"),
    (b"%PDF-", "PDF"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Raw,
    Npy,
    Npz,
    Json,
    /// Each line is a row, and this character separates the numbers in what we write.
    Text(char),
    Picture(ImageFormat),
}

/// The caller supplies the files, and shows the user what is remarked on them.
pub trait Files {
    fn exists(&self, path: &str) -> bool;
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
    fn note(&self, text: String);
}

/// What the parameter that a file is read for can take.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Of several arrays or columns, the one with the parameter's name is taken.
    pub parameter: &'a str,
    /// This is the type of a buffer's scalars or vectors, unless the user chose another.
    pub declared: Option<Element>,
    /// The parameter is a struct, or points to structs.
    pub takes_fields: bool,
    /// The user chose a type, and with it all the columns in their order.
    pub takes_all_columns: bool,
}

pub enum Decoded {
    Numbers(Numbers<'static>),
    Array(Array),
    Picture(Picture),
    Raw(Vec<u8>),
}

fn extension(path: &str) -> String {
    Path::new(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Format {
    fn from_name(path: &str) -> Result<Format, String> {
        let extension = extension(path);
        let unsupported = || format!(".{extension} files are not supported");
        match extension.as_str() {
            "npy" => Ok(Format::Npy),
            "npz" => Ok(Format::Npz),
            "json" => Ok(Format::Json),
            "csv" => Ok(Format::Text(',')),
            "tsv" | "tab" => Ok(Format::Text('\t')),
            "txt" | "text" => Ok(Format::Text(' ')),
            _ if UNSUPPORTED_EXTENSIONS.split(' ').any(|other| other == extension) => Err(unsupported()),
            _ => match ImageFormat::from_extension(&extension) {
                Some(format) if format.reading_enabled() => Ok(Format::Picture(format)),
                Some(_) => Err(unsupported()),
                None => Ok(Format::Raw),
            },
        }
    }

    /// Recognises the formats that start with a signature. A short signature also occurs by chance in raw bytes,
    /// so a picture counts only if its header is valid.
    fn from_signature(bytes: &[u8]) -> Option<Format> {
        if bytes.starts_with(b"\x93NUMPY") {
            Some(Format::Npy)
        } else if npy::is_archive(bytes) {
            Some(Format::Npz)
        } else {
            picture::recognise(bytes).map(Format::Picture)
        }
    }

    fn of_input(path: &str, bytes: &[u8]) -> Result<Format, String> {
        let named = Format::from_name(path)?;
        if let Some(format) = Format::from_signature(bytes) {
            return Ok(format);
        }
        if let Some((_, name)) = UNSUPPORTED_SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
            return Err(format!("{name} files are not supported"));
        }
        let holds_text = match named {
            Format::Raw if ["bin", "raw"].contains(&&*extension(path)) => text::is_only_numbers(bytes),
            Format::Raw => text::is_text_with_numbers(bytes),
            Format::Text(_) => true,
            _ => false,
        };
        Ok(match holds_text {
            true if json::starts_as_json(bytes) => Format::Json,
            true if named == Format::Raw => Format::Text(' '),
            _ => named,
        })
    }

    /// Gives the format in which to save a file, and the file's path without any `bytes:`.
    pub fn of_output(target: &str) -> Result<(Format, &str), String> {
        if let Some(path) = target.strip_prefix("bytes:") {
            return Ok((Format::Raw, path));
        }
        let format = match Format::from_name(target) {
            Ok(Format::Npz) => Err(".npz files can only be read".into()),
            Ok(Format::Picture(_)) if extension(target) == "pbm" => Err(".pbm files can only be read".into()),
            other => other,
        };
        let advice = "use .npy, .csv, .json, .png or .bin, or put bytes: before the name";
        Ok((format.map_err(|cause| format!("{cause}; {advice}"))?, target))
    }
}

/// Tells whether a buffer of `element` holds a file of this name as it is. A `char` is a character, so only
/// the formats that are nothing but arrays are decoded for it. A `uchar` is as often a number or a sample.
fn takes_as_bytes(element: Option<Element>, path: &str) -> bool {
    let format = Format::from_name(path).unwrap_or(Format::Raw);
    match element {
        Some(Element::CHAR) => {
            !matches!(format, Format::Npy | Format::Npz | Format::Picture(ImageFormat::Png))
        }
        Some(Element::UCHAR) => matches!(format, Format::Raw | Format::Text(' ') | Format::Json),
        _ => false,
    }
}

/// Reads `FILE`, or for `FILE#NAME` the array or column of that name in it.
pub fn read(text: &str, request: &Request, files: &dyn Files) -> Result<Decoded, String> {
    let (path, part) = match text.rsplit_once('#') {
        Some((path, part)) if !files.exists(text) && files.exists(path) => (path, Some(part)),
        _ => (text, None),
    };
    let bytes = files.read(path)?;
    if part.is_none() && takes_as_bytes(request.declared, path) {
        if let Some(element) = request.declared.filter(|_| text::is_only_numbers(&bytes)) {
            files.note(format!("{path} is taken as bytes; {element}:{path} would take its numbers"));
        }
        return Ok(Decoded::Raw(bytes));
    }
    let format = Format::of_input(path, &bytes);
    let advice = match format {
        Ok(format) if Format::from_name(path) == Ok(format) => String::new(),
        _ => format!("; bytes:{path} takes its bytes as they are"),
    };
    let decoded = format.and_then(|format| decode(format, bytes, part, request));
    decoded.map_err(|cause| format!("cannot read {path}: {cause}{advice}"))
}

fn decode(
    format: Format,
    bytes: Vec<u8>,
    mut part: Option<&str>,
    request: &Request,
) -> Result<Decoded, String> {
    let decoded = match format {
        Format::Raw => Decoded::Raw(bytes),
        Format::Npy => Decoded::Array(npy::decode(bytes)?),
        Format::Npz => Decoded::Array(npy::decode_archive(&bytes, part.take(), request.parameter)?),
        Format::Json => Decoded::Numbers(json::decode(&text::decode_characters(&bytes), &mut part, request)?),
        Format::Text(separator) => {
            Decoded::Numbers(text::decode(&text::decode_characters(&bytes), separator != ' ')?)
        }
        Format::Picture(format) => picture::decode(&bytes, format)?,
    };
    match decoded {
        Decoded::Numbers(numbers) => choose_columns(numbers, part, request).map(Decoded::Numbers),
        Decoded::Array(array) if array.layout.is_struct() && (part.is_some() || !request.takes_fields) => {
            let Numbers { shape, names, values, .. } = choose_columns(array.numbers(), part, request)?;
            let values: Vec<_> = values.collect();
            Ok(Decoded::Numbers(Numbers { names, ..Numbers::new(shape, values) }))
        }
        _ if part.is_some() => Err("it has no named arrays or columns to choose from".into()),
        _ => Ok(decoded),
    }
}

fn choose_columns<'a>(
    numbers: Numbers<'a>,
    part: Option<&str>,
    request: &Request,
) -> Result<Numbers<'a>, String> {
    let columns = numbers.columns_of(part.unwrap_or(request.parameter));
    let fits_parameter = request.declared.is_some_and(|element| element.components() == columns.len());
    match part {
        Some(_) if numbers.names.is_empty() => Err("its columns have no names".into()),
        Some(name) if columns.is_empty() => {
            Err(format!("it has no `{name}`, only {}", some_of(&numbers.names)))
        }
        Some(_) => Ok(numbers.select(columns)),
        None if fits_parameter => Ok(numbers.select(columns)),
        None if numbers.names.len() == 1 => Ok(numbers.select(vec![0])),
        None if request.takes_all_columns => Ok(Numbers { names: vec![], ..numbers }),
        None => Ok(numbers),
    }
}

/// Gives the position of the part that the user named, or else of the parameter's namesake or the only part.
fn choose_part(names: &[String], part: Option<&str>, parameter: &str) -> Result<usize, String> {
    match (names.iter().position(|name| name == part.unwrap_or(parameter)), part) {
        (Some(position), _) => Ok(position),
        (None, _) if names.is_empty() => Err("it holds no numbers".into()),
        (None, Some(name)) => Err(format!("it has no `{name}`, only {}", some_of(names))),
        (None, None) if names.len() == 1 => Ok(0),
        (None, None) => {
            Err(format!("it holds {}; choose one with #NAME after the file's name", some_of(names)))
        }
    }
}

/// Gives the bytes of the file that is to be saved at `path`.
pub fn encode<'a>(
    format: Format,
    path: &str,
    memory: &'a Memory,
    hints: &PictureHints,
    files: &dyn Files,
) -> Result<Cow<'a, [u8]>, String> {
    let array = &memory.array;
    let encoded = match format {
        _ if is_file_already(format, path, array) => None,
        Format::Raw => None,
        Format::Npy | Format::Npz => Some(npy::encode(array)?),
        Format::Json => Some(json::encode(array)),
        Format::Text(separator) => Some(text::encode(array, separator)),
        Format::Picture(format) => Some(picture::encode(memory, format, path, hints, files)?),
    };
    Ok(encoded.map_or(Cow::Borrowed(&array.bytes), Cow::Owned))
}

/// A byte buffer is saved as it is under a name that it would be read as bytes from, if the name is then true.
fn is_file_already(format: Format, path: &str, array: &Array) -> bool {
    let element = array.layout.only_scalar().filter(|_| array.layout.size == 1);
    takes_as_bytes(element, path)
        && match format {
            Format::Text(_) => text::is_text(&array.bytes),
            Format::Json => json::is_valid(&array.bytes),
            _ => Format::from_signature(&array.bytes) == Some(format),
        }
}
