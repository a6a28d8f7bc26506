//! `run`.

use crate::Folder;
use png::{BitDepth, ColorType};

const KERNELS: &str = "
kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }
kernel void keep(global T *data) {}
kernel void shift(int3 by, global int3 *points) { points[get_global_id(0)] += by; printf(\"moved\\n\"); }
kernel void reverse(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void slide(read_only image2d_t src, sampler_t s, write_only image2d_t dst) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(dst, at, read_imagef(src, s, at + (int2)(1, 0)));
}";

fn folder() -> Folder {
    Folder::with(&[("k.cl", KERNELS)])
}

fn kernel(name: &str, args: &str) -> String {
    format!("run k.cl -DT=int --kernel {name} {args}")
}

/// A command that passes a buffer of `ty` through a kernel unchanged.
fn keep(ty: &str, args: &str) -> String {
    format!("run k.cl -DT={ty} --kernel keep --global 1 {args}")
}

fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}")
    );
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat()
}

/// Two pixels side by side.
fn png(color: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut file = vec![];
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(&[1, 2, 3, 4, 5, 6][..]);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

fn pixels(file: Vec<u8>) -> (u32, ColorType, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut data = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut data).unwrap();
    (frame.width, frame.color_type, data)
}

#[test]
fn values_come_from_the_command_line() {
    let folder = folder();
    for (name, args, expected) in [
        ("saxpy", "--global 3 a=-0.5 x=range:3 y=1,2,3e2", "y = 1.0 1.5 299.0\n"),
        (
            "saxpy",
            "--global 2 --offset 1 a=2 x=1,2,3 y=zeros:3 --print x -p y",
            "x = 1.0 2.0 3.0\ny = 0.0 4.0 6.0\n",
        ),
        ("saxpy", "--global 2 a=2 x=1,2 --print y", "y = 2.0 4.0\n"),
        ("shift", "--global 2 by=1,2,3 points=0,0,0,-9,9,0", "moved\nmoved\npoints =\n  1 2 3\n  -8 11 3\n"),
        ("reverse", "--global 4 --local 2 data=1,2,3,4", "data = 2 1 4 3\n"),
    ] {
        assert_eq!(folder.webcl(&kernel(name, args)).exits(0), expected);
    }
}

#[test]
fn npy_files_mean_the_same_in_any_layout() {
    let folder = folder();
    let expected = [1f32, 2., 3., 4., 5., 6.].map(f32::to_le_bytes).concat();
    for file in [
        npy("<f4", "False", "(2, 3)", &expected),
        npy(">f8", "False", "(2, 3)", &[1f64, 2., 3., 4., 5., 6.].map(f64::to_be_bytes).concat()),
        npy("<i8", "True", "(2, 3)", &[1i64, 4, 2, 5, 3, 6].map(i64::to_le_bytes).concat()),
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
fn every_kind_of_png_becomes_rgba() {
    let folder = folder();
    for (color, depth, data, expected) in [
        (ColorType::Rgb, BitDepth::Eight, &[1, 2, 3, 4, 5, 6][..], [1, 2, 3, 255, 4, 5, 6, 255]),
        (ColorType::Indexed, BitDepth::One, &[0b1000_0000], [4, 5, 6, 255, 1, 2, 3, 255]),
        (ColorType::Grayscale, BitDepth::Four, &[0x1f], [17, 17, 17, 255, 255, 255, 255, 255]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 2, 3, 4], [1, 1, 1, 2, 3, 3, 3, 4]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[0x80, 0, 0, 0xff], [128, 128, 128, 255, 1, 1, 1, 255]),
    ] {
        folder.write("in.png", png(color, depth, data));
        folder.webcl(&keep("float4", "data=in.png --out data=out.png")).exits(0);
        assert_eq!(
            pixels(folder.read("out.png")),
            (2, ColorType::Rgba, expected.into()),
            "{color:?} {depth:?}"
        );
    }
    assert_eq!(folder.webcl(&keep("ushort", "data=in.png")).exits(0), "data =\n  32768 255\n");
    folder.webcl(&keep("uchar", "data=in.png")).fails(2, "32768 does not fit in type uchar");
}

#[test]
fn images_take_pictures_and_samplers() {
    let folder = folder();
    folder.write("in.png", png(ColorType::Rgba, BitDepth::Eight, &[1, 2, 3, 4, 5, 6, 7, 8]));
    folder.webcl(&kernel("slide", "--global 2,1 src=in.png s=clamp --out dst=out.png")).exits(0);
    assert_eq!(pixels(folder.read("out.png")), (2, ColorType::Rgba, vec![5, 6, 7, 8, 0, 0, 0, 0]));
    let floats =
        folder.webcl(&kernel("slide", "--global 2,2 src=float:range:2x2 s=nearest dst=float:zeros:2x2"));
    assert_eq!(floats.exits(0), "dst =\n  1.0 1.0\n  3.0 3.0\n");
    folder.webcl(&keep("uint", "data=in.png")).fails(2, "uchar4:in.png");
    folder.webcl(&keep("uint", "data=uchar4:in.png --out data=out.bin")).exits(0);
    assert_eq!(folder.read("out.bin"), [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn wrong_arguments_are_explained() {
    let folder = folder();
    folder.write("short.npy", npy("<i4", "False", "(4,)", &[0; 4]));
    folder.write("huge.npy", npy("<i4", "True", "(4294967296, 4294967296, 4294967296)", &[]));
    folder.write("complex.npy", npy("<c8", "False", "(1,)", &[0; 8]));
    folder.write("fraction.npy", npy("<f4", "False", "(1,)", &1.5f32.to_le_bytes()));
    folder.write("text.png", "not a picture");
    folder.write("odd.bin", [0; 5]);
    for (args, message) in [
        ("", "argument `data`: needs a value"),
        ("date=1", "no argument `date`; it takes data"),
        ("data=1 data=2", "more than once"),
        ("data=1,x", "`x` is not a value of type int"),
        ("data=3000000000", "does not fit in type int"),
        ("data=zeros:0", "at least one element"),
        ("data=zeros:99999x99999", "smaller than 2 GiB"),
        ("data=missing.npy", "cannot read missing.npy"),
        ("data=short.npy", "4 of its 16 bytes"),
        ("data=huge.npy", "smaller than 2 GiB"),
        ("data=complex.npy", "'<c8' are not supported"),
        ("data=fraction.npy", "1.5 does not fit in type int"),
        ("data=text.png", "not a valid PNG file"),
        ("data=odd.bin", "5 bytes are not"),
        ("data=1 --local 2", "does not divide"),
    ] {
        folder.webcl(&keep("int", args)).fails(2, message);
    }
    folder.webcl("run k.cl -DT=int --global 1").fails(2, "choose a kernel with --kernel: saxpy, keep");
    folder.webcl(&keep("int", "data=1 --out data=no/such/folder")).fails(1, "cannot write no/such/folder");
    folder.webcl(&keep("int", "data=1 --out data=flat.png")).fails(1, "needs a width and a height");
    folder.webcl(&keep("nonsense", "data=1")).fails(1, "nonsense");
}
