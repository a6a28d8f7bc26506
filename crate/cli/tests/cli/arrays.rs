//! `run`, with NumPy's files and raw ones.

use crate::run::{folder, keep};
use std::io::{Cursor, Write};

fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{:245}\n", format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}"));
    [b"\x93NUMPY\x01\x00\xf6\x00", header.as_bytes(), data].concat()
}

fn doubles(shape: &str, count: u32) -> Vec<u8> {
    npy(
        "'<f8'",
        "False",
        shape,
        &(1..=count).flat_map(|value| f64::from(value).to_le_bytes()).collect::<Vec<_>>(),
    )
}

fn floats<const N: usize>(values: [f32; N]) -> Vec<u8> {
    values.map(f32::to_le_bytes).concat()
}

#[test]
fn npy_files_mean_the_same_in_any_layout() {
    let folder = folder();
    let expected = [1f32, 2., 3., 4., 5., 6.].map(f32::to_le_bytes).concat();
    for file in [
        npy("'<f4'", "False", "(2, 3)", &expected),
        npy("'>f8'", "False", "(2, 3)", &[1f64, 2., 3., 4., 5., 6.].map(f64::to_be_bytes).concat()),
        npy("'<i8'", "True", "(2, 3)", &[1i64, 4, 2, 5, 3, 6].map(i64::to_le_bytes).concat()),
    ] {
        folder.write("in.npy", file);
        folder.webcl(&keep("float", "data=in.npy --out data=out.npy --out data=out.bin")).exits(0);
        assert_eq!(folder.read("out.bin"), expected);
        let saved = folder.read("out.npy");
        let saved = npyz::NpyFile::new(&saved[..]).unwrap();
        assert_eq!(saved.shape(), [2, 3]);
        assert_eq!(saved.into_vec::<f32>().unwrap(), [1., 2., 3., 4., 5., 6.]);
    }
    assert_eq!(
        folder.webcl(&keep("float2", "data=out.bin")).exits(0),
        "data =\n  1.0 2.0\n  3.0 4.0\n  5.0 6.0\n"
    );
}

#[test]
fn rows_must_suit_the_element() {
    let folder = folder();
    folder.write("threes.npy", doubles("(4, 3)", 12));
    folder.write("fours.npy", doubles("(2, 4)", 8));
    folder.refuses("float4", "threes.npy", "the rows have 3 numbers, but an element takes 4");
    folder.refuses("float2", "threes.npy", "the rows have 3 numbers");
    folder.refuses("Point", "fours.npy", "the rows have 4 numbers");
    assert_eq!(folder.saved("float3", "threes.npy", "o.bin")[..32], floats([1., 2., 3., 0., 4., 5., 6., 0.]));
    for ty in ["float2", "float3", "float4", "float8"] {
        assert_eq!(folder.saved(ty, "fours.npy", "o.bin"), floats([1., 2., 3., 4., 5., 6., 7., 8.]), "{ty}");
    }
}

#[test]
fn plain_arrays_are_converted_to_a_structs_members() {
    let folder = folder();
    folder.write("fours.npy", doubles("(2, 4)", 8));
    folder.write("padded.npy", doubles("(1, 8)", 8));
    folder.write("flat.npy", doubles("(8,)", 8));
    folder.write("three.npy", doubles("(3,)", 3));
    let bodies = floats([1., 2., 3., 0., 4., 0., 0., 0., 5., 6., 7., 0., 8., 0., 0., 0.]);
    assert_eq!(folder.saved("Body", "fours.npy", "o.bin"), bodies);
    assert_eq!(folder.saved("Body", "padded.npy", "o.bin"), floats([1., 2., 3., 4., 5., 6., 7., 8.]));
    assert_eq!(folder.saved("Point", "flat.npy", "o.bin"), floats([1., 2., 3., 4., 5., 6., 7., 8.]));
    let record = [&[1, 0, 0, 0, 2, 0, 0, 0], &3f64.to_le_bytes()[..]].concat();
    assert_eq!(folder.saved("Record", "three.npy", "o.bin"), record);
    folder.refuses("Body", "flat.npy", "may or may not include the struct's padding");
    folder.refuses("Point", "three.npy", "3 numbers do not fill");
    folder.refuses("Either", "flat.npy", "say what type");

    let saved = folder.saved("Body", "fours.npy", "o.npy");
    let saved = npyz::NpyFile::new(&saved[..]).unwrap();
    assert_eq!(saved.shape(), [2, 4]);
    assert_eq!(saved.into_vec::<f32>().unwrap(), [1., 2., 3., 4., 5., 6., 7., 8.]);

    folder.write("bytes.npy", npy("'|u1'", "False", "(1, 16)", &record));
    assert_eq!(folder.numbers("Record", "bytes.npy"), "1 2 3.0");
}

#[test]
fn structured_arrays_are_converted_by_field() {
    let folder = folder();
    let write =
        |fields: &str, data: &[&[u8]]| folder.write("in.npy", npy(fields, "False", "(1,)", &data.concat()));
    write(
        "[('weight', '>f4'), ('tag', '|u1'), ('id', '<i8')]",
        &[&0.5f32.to_be_bytes(), &[7], &(-9i64).to_le_bytes()],
    );
    assert_eq!(folder.numbers("Record", "in.npy"), "7 -9 0.5");
    assert_eq!(folder.numbers("int", "in.npy#id"), "-9");
    folder.refuses("float", "in.npy", "the columns are weight, tag, id");
    folder.refuses("Point", "in.npy", "but the struct has x, y");
    folder.refuses("Either", "in.npy", "items have 13 bytes");

    let saved = folder.saved("Record", "in.npy", "o.npy");
    let fields = "[('tag', '|u1'), ('', '|V3'), ('id', '<i4'), ('weight', '<f8')]";
    assert_eq!(npyz::NpyFile::new(&saved[..]).unwrap().dtype(), npyz::DType::parse(fields).unwrap());
    assert_eq!(folder.numbers("Record", "o.npy"), "7 -9 0.5");

    write("[('y', '<f4'), ('x', '<f4')]", &[&floats([1., 2.])]);
    assert_eq!(folder.numbers("Point", "in.npy"), "2.0 1.0");
    write("[('y', '<f4'), ('other', '<f4')]", &[&floats([1., 2.])]);
    folder.refuses("Point", "in.npy", "the columns are y, other");
    write("[('f0', '<f4', (3,)), ('f1', '<f4')]", &[&floats([1., 2., 3., 4.])]);
    assert_eq!(folder.saved("Body", "in.npy", "o.bin"), floats([1., 2., 3., 0., 4., 0., 0., 0.]));
    write(
        "[('p', '<f4', (4,)), ('mass', '<f4', (1,)), ('pad', '<f4', (3,))]",
        &[&floats([1., 2., 3., 0., 4., 0., 0., 0.])],
    );
    assert_eq!(folder.numbers("Body", "in.npy"), "1.0 2.0 3.0 4.0");
    write("'<c8'", &[&floats([1., 2.])]);
    assert_eq!(folder.numbers("float2", "in.npy"), "1.0 2.0");
    folder.refuses("float", "in.npy", "the columns are real, imag");
}

#[test]
fn an_archive_gives_the_array_that_is_named() {
    let folder = folder();
    let write = |names: &[&str]| {
        let mut archive = zip::ZipWriter::new(Cursor::new(vec![]));
        for (name, count) in names.iter().zip(1..) {
            archive.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(&doubles(&format!("({count},)"), count)).unwrap();
        }
        folder.write("in.npz", archive.finish().unwrap().into_inner());
    };
    write(&["arr_0"]);
    assert_eq!(folder.numbers("int", "in.npz"), "1");
    write(&["a", "data", "b"]);
    assert_eq!(folder.numbers("int", "in.npz"), "1 2");
    assert_eq!(folder.numbers("int", "in.npz#b"), "1 2 3");
    write(&["a", "b"]);
    folder.refuses("int", "in.npz", "it holds a, b; choose one");
    folder.refuses("int", "in.npz#c", "it has no `c`");
}

#[test]
fn contents_count_for_more_than_a_name() {
    let folder = folder();
    for name in ["IN.NPY", "in.bin", "in.csv", "in.png", "in"] {
        folder.write(name, doubles("(2,)", 2));
        assert_eq!(folder.numbers("float", name), "1.0 2.0", "{name}");
    }
    for name in ["text.bin", "text.dat", "text"] {
        folder.write(name, "1.5 2.5\n");
        assert_eq!(folder.numbers("float", name), "1.5 2.5", "{name}");
    }
    // These bytes are printable, or start as a BMP or JPEG file does.
    for bytes in [*b"333?", *b"1234", *b"BM\0\0", *b"P5\0\0", *b"\xff\xd8\xff\0", *b"\0\0\x01\0"] {
        for name in ["raw.bin", "raw.f32"] {
            folder.write(name, bytes);
            assert_eq!(folder.numbers("uint", name), u32::from_le_bytes(bytes).to_string());
        }
    }
}

#[test]
fn any_file_can_be_taken_as_bytes() {
    let folder = folder();
    for name in ["in.txt", "in.json", "in.csv", "in.jpg", "in.xlsx", "in.bin"] {
        folder.write(name, "1 2\n");
        assert_eq!(folder.numbers("char", name), "49 32 50 10", "{name}");
        assert_eq!(folder.numbers("ushort", &format!("bytes:{name}")), "8241 2610", "{name}");
    }
    assert_eq!(folder.numbers("uchar", "in.txt"), "49 32 50 10");
    assert_eq!(folder.numbers("uchar", "uchar:in.txt"), "1 2");
    assert_eq!(folder.numbers("uchar", "in.csv"), "1 2");
    assert_eq!(folder.saved("char", "in.txt", "o.txt"), b"1 2\n");
    assert_eq!(folder.saved("uchar", "1,2", "o.txt"), b"1\n2\n");
    assert_eq!(folder.saved("uchar", "65,66", "o.json"), b"[65, 66]\n");
    assert_eq!(folder.saved("short", "1,2", "bytes:o.csv"), [1, 0, 2, 0]);
}

#[test]
fn files_that_cannot_be_right_are_refused() {
    let folder = folder();
    for (name, contents, message) in [
        ("short.npy", npy("'<i4'", "False", "(4,)", &[0; 4]), "4 of its 16 bytes"),
        ("long.npy", npy("'<i4'", "False", "(1,)", &[0; 8]), "4 more bytes follow"),
        ("huge.npy", npy("'<i4'", "True", "(4294967296, 4294967296, 4294967296)", &[]), "smaller than 2 GiB"),
        ("dates.npy", npy("'<M8[s]'", "False", "(1,)", &[0; 8]), "are not supported"),
        ("fraction.npy", npy("'<f4'", "False", "(1,)", &floats([1.5])), "1.5 does not fit in type int"),
        ("odd.bin", vec![0; 5], "5 bytes are not"),
        ("empty.bin", vec![], "at least one element"),
        ("book.xlsx", vec![0; 8], ".xlsx files are not supported"),
        ("packed.bin", b"\x1f\x8b\x08\0\0\0\0\0".into(), "gzip files are not supported"),
    ] {
        folder.write(name, contents);
        folder.refuses("int", name, message);
    }
    folder.write("large.npy", npy("'<f8'", "False", "(1,)", &1e300f64.to_le_bytes()));
    folder.refuses("float", "large.npy", "does not fit in type float");
    folder.write("params.bin", [0; 12]);
    folder.refuses("Point", "params.bin", "12 bytes are not a whole number of elements of 8");
}
