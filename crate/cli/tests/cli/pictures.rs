//! `run`, with pictures and images.

use crate::Folder;
use crate::run::{folder, keep, kernel};
use image::{ImageEncoder, ImageFormat};
use png::{BitDepth, ColorType};

/// Encodes two pixels side by side.
fn png(color: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    png_with(color, depth, data, &[1, 2, 3, 4, 5, 6], &[])
}

fn png_with(color: ColorType, depth: BitDepth, data: &[u8], palette: &[u8], transparency: &[u8]) -> Vec<u8> {
    let mut file = vec![];
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(palette);
    }
    if !transparency.is_empty() {
        encoder.set_trns(transparency);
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
fn every_kind_of_png_becomes_rgba() {
    let folder = folder();
    for (color, depth, data, expected) in [
        (ColorType::Rgb, BitDepth::Eight, &[1, 2, 3, 4, 5, 6][..], [1, 2, 3, 255, 4, 5, 6, 255]),
        (ColorType::Indexed, BitDepth::One, &[0b1000_0000], [4, 5, 6, 255, 1, 2, 3, 255]),
        (ColorType::Grayscale, BitDepth::Four, &[0x1f], [17, 17, 17, 255, 255, 255, 255, 255]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 2, 3, 4], [1, 1, 1, 2, 3, 3, 3, 4]),
    ] {
        folder.write("in.png", png(color, depth, data));
        folder.webcl(&keep("float4", "data=in.png --out data=out.png")).exits(0);
        assert_eq!(
            pixels(folder.read("out.png")),
            (2, ColorType::Rgba, expected.into()),
            "{color:?} {depth:?}"
        );
    }
    folder.write("in.png", png(ColorType::Grayscale, BitDepth::Sixteen, &[0x80, 0, 0, 0xff]));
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
fn a_grey_picture_has_one_channel_however_it_is_saved() {
    let folder = folder();
    let eight = BitDepth::Eight;
    for file in [
        png(ColorType::Grayscale, eight, &[7, 200]),
        png(ColorType::GrayscaleAlpha, eight, &[7, 255, 200, 9]),
        png_with(ColorType::Grayscale, eight, &[7, 200], &[], &[0, 7]),
        png_with(ColorType::Indexed, eight, &[1, 0], &[200, 200, 200, 7, 7, 7], &[]),
        png_with(ColorType::Indexed, eight, &[1, 0], &[200, 200, 200, 7, 7, 7], &[0]),
        b"P5 2 1 255 \x07\xc8".into(),
    ] {
        folder.write("in.png", file);
        assert_eq!(folder.numbers("uchar", "in.png"), "7 200");
    }
    folder.write("in.png", png(ColorType::Rgb, eight, &[7, 7, 7, 200, 200, 200]));
    folder.refuses("uchar", "in.png", "saved in colour, but is all grey");
    assert_eq!(folder.numbers("uchar", "grey:in.png"), "7 200");
    assert_eq!(folder.numbers("uchar", "rgb:in.png"), "7 7 7 200 200 200");
    folder.write("in.png", png_with(ColorType::Rgb, eight, &[255, 0, 0, 0, 100, 0], &[], &[0; 6]));
    assert_eq!(folder.numbers("uchar", "in.png"), "255 0 0 0 100 0");
    assert_eq!(folder.numbers("uchar", "grey:in.png"), "76 59");
}

#[test]
fn each_format_is_written_under_its_name_and_read_back() {
    let folder = folder();
    folder.write("colour.ppm", "P3 2 1 255 200 100 50 1 2 3\n");
    folder.write("grey.pgm", "P2 2 1 255 7 200\n");
    for (name, signature) in [
        ("o.bmp", &b"BM"[..]),
        ("o.gif", b"GIF89a"),
        ("o.TIFF", b"II*\0"),
        ("o.webp", b"RIFF"),
        ("o.pam", b"P7"),
        ("o.pnm", b"P"),
        ("o.tga", b"\0"),
    ] {
        assert!(folder.saved("float", "colour.ppm", name).starts_with(signature), "{name}");
        assert!(folder.saved("uchar", "colour.ppm", name).starts_with(signature), "{name}");
        assert_eq!(folder.numbers("uchar", name), "200 100 50 1 2 3", "{name}");
        folder.saved("uchar", "grey.pgm", name);
        assert_eq!(folder.numbers("uchar", name), "7 200", "{name}");
    }
    assert!(folder.saved("uchar4", "grey.pgm", "o.pgm").ends_with(b"255\n\x07\xc8"));
    assert!(folder.saved("uchar4", "grey.pgm", "o.ppm").ends_with(b"255\n\x07\x07\x07\xc8\xc8\xc8"));
    folder.webcl(&keep("uchar", "data=colour.ppm -o data=o.pgm")).fails(1, "needs a .ppm file");

    folder.write("flat.ppm", format!("P3 8 8 255 {}", "200 100 50 ".repeat(64)));
    assert!(folder.saved("uchar4", "flat.ppm", "o.jpg").starts_with(b"\xff\xd8\xff"));
    let samples = folder.saved("uchar", "o.jpg", "o.bin");
    assert_eq!(samples.len(), 192);
    assert!(samples.iter().zip([200, 100, 50].repeat(64)).all(|(got, wanted)| got.abs_diff(wanted) <= 2));
}

#[test]
fn a_photo_is_turned_upright() {
    let folder = folder();
    let mut file = vec![];
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 100);
    // The one EXIF entry is orientation 6: the stored picture's left edge is the top.
    encoder
        .set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into())
        .unwrap();
    encoder.write_image(&[[0; 8], [255; 8]].concat().repeat(8), 16, 8, image::ExtendedColorType::L8).unwrap();
    folder.write("in.JPG", file);
    assert_eq!(
        pixels(folder.saved("uchar", "in.JPG", "o.png")),
        (8, ColorType::Grayscale, [[0; 64], [255; 64]].concat())
    );
}

#[test]
fn a_picture_that_is_cut_short_or_has_several_frames_is_refused() {
    let folder = folder();
    let noise =
        image::RgbImage::from_fn(64, 64, |x, y| [x * y * 7, x * 31, y * y].map(|sample| sample as u8).into());
    for extension in ["png", "jpg", "bmp", "gif", "tiff", "webp", "ppm", "tga"] {
        let name = format!("in.{extension}");
        noise.save_with_format(folder.path(&name), ImageFormat::from_extension(extension).unwrap()).unwrap();
        let whole = folder.read(&name);
        folder.write(&name, &whole[..whole.len() * 3 / 4]);
        folder.refuses("float", &name, &format!("cannot read {name}"));
    }
    folder.write("text.png", "not a picture");
    folder.refuses("int", "text.png", "not a valid PNG file");

    let mut file = vec![];
    let frame = image::Frame::new(image::RgbaImage::new(1, 1));
    image::codecs::gif::GifEncoder::new(&mut file).encode_frames([frame.clone(), frame]).unwrap();
    folder.write("film.gif", file);
    folder.refuses("float", "film.gif", "several frames");
}

const COPY: &str = "
void put(write_only image2d_t dst, int2 at, PIXEL pixel) { WRITE(dst, at, pixel); }
kernel void copy(int2 unused, read_only image2d_t src, int times, write_only image2d_t dst) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    put(dst, at, READ(src, at) * (PIXEL)(times));
}";

/// Runs `COPY` on two pixels, with the built-ins whose names end in `suffix`.
fn copy(folder: &Folder, suffix: &str, args: &str) -> String {
    let pixel = match suffix {
        "f" => "float4",
        "i" => "int4",
        _ => "uint4",
    };
    folder.write("copy.cl", COPY);
    let macros = format!("-DPIXEL={pixel} -DREAD=read_image{suffix} -DWRITE=write_image{suffix}");
    folder.webcl(&format!("run copy.cl --device cpu {macros} --global 2,1 unused=0 {args}")).exits(0)
}

#[test]
fn outputs_keep_the_depth_of_the_inputs() {
    let folder = folder();
    let samples: Vec<u8> = (1..=16).collect();
    folder.write("in.png", png(ColorType::Rgba, BitDepth::Sixteen, &samples));
    for suffix in ["f", "i", "ui"] {
        copy(&folder, suffix, "src=in.png times=1 --out dst=o.png");
        assert_eq!(pixels(folder.read("o.png")).2, samples, "{suffix}");
    }
    assert_eq!(pixels(folder.saved("float4", "in.png", "o.png")).2, samples);
    assert!(folder.saved("ushort", "range:2x1", "o.pam").ends_with(b"ENDHDR\n\0\0\0\x01"));
    folder.webcl(&keep("ushort4", "data=in.png --out data=o.jpg")).fails(1, "does not fit in type uchar");

    folder.write("in.json", "[[-1.5, 300.25]]");
    assert_eq!(
        copy(&folder, "f", "src=in.json times=2 -p dst"),
        "dst =\n  -3.0 0.0 0.0 2.0\n  600.5 0.0 0.0 2.0\n"
    );
    folder.saved("float", "in.json", "o.tiff");
    assert_eq!(folder.numbers("float", "o.tiff"), "-1.5 300.25");
    folder
        .webcl(&keep("float", "data=in.json --out data=o.png"))
        .fails(0, "2 of the samples in o.png were clamped");
}

#[test]
fn an_images_format_suits_the_built_ins_that_use_it() {
    let folder = folder();
    folder.write("in.png", png(ColorType::Rgba, BitDepth::Eight, &[200, 0, 51, 255, 1, 2, 3, 4]));
    assert_eq!(
        copy(&folder, "i", "src=in.png times=-2 -p dst"),
        "dst =\n  -400 0 -102 -510\n  -2 -4 -6 -8\n"
    );
    assert_eq!(copy(&folder, "ui", "src=in.png times=2 -p dst"), "dst =\n  400 0 102 510\n  2 4 6 8\n");
    assert_eq!(copy(&folder, "f", "src=uchar4:in.png times=1 -p dst"), "dst =\n  200 0 51 255\n  1 2 3 4\n");
    folder.write("in.json", "[[[1, 2, 3], [4, 5, 6]]]");
    assert_eq!(
        copy(&folder, "f", "src=int:in.json times=1 -p dst"),
        "dst =\n  1.0 2.0 3.0 1.0\n  4.0 5.0 6.0 1.0\n"
    );
    assert_eq!(copy(&folder, "ui", "src=in.json times=1 -p dst"), "dst =\n  1 2 3 1\n  4 5 6 1\n");
}
