use crate::{Host, code};
use webcl_runtime::{
    ChannelOrder, ChannelType, Code, Endpoint, HostBytes, HostEndpoint, Image, ImageDescriptor, ImageFormat,
    ImageKind, MemoryAccess, RectLayout,
};

#[test]
fn buffers_start_as_zero_even_in_recycled_memory() {
    let host = Host::new();
    for _ in 0..4 {
        let buffer = host.queue.context().create_buffer(4099).unwrap();
        assert_eq!(host.try_bytes(&buffer).unwrap(), [0; 4099]);
        host.queue.write(&buffer, 0, &[0xa5; 4099]).unwrap();
    }
}

#[test]
fn transfers_at_any_byte_match_a_model() {
    const SIZE: usize = 301;
    let host = Host::new();
    let mut state = 1u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    let buffers = [0, 1].map(|_| host.queue.context().create_buffer(SIZE as u64).unwrap());
    let mut model = [[0u8; SIZE]; 2];
    for _ in 0..1500 {
        let longest = [6, 40, SIZE + 1][random(3)];
        let size = random(longest);
        let [(from, start), (to, at)] = [0, 1].map(|_| (random(2), random(SIZE - size + 1)));
        let [start64, at64, size64] = [start, at, size].map(|number| number as u64);
        match random(5) {
            0 | 1 => {
                model[to][at..at + size].fill_with(|| random(256) as u8);
                host.queue.write(&buffers[to], at64, &model[to][at..at + size]).unwrap();
            }
            2 | 3 => {
                let copied = host.copy(&buffers[from], start64, &buffers[to], at64, size64);
                if from == to && start.abs_diff(at) < size {
                    assert_eq!(code(copied), Some(Code::MemCopyOverlap));
                } else {
                    copied.unwrap();
                    let source = model[from];
                    model[to][at..at + size].copy_from_slice(&source[start..start + size]);
                }
            }
            _ => {
                let read = host.finish_read(host.start_read(&buffers[from], start64, size64));
                assert_eq!(read.unwrap(), model[from][start..start + size]);
            }
        }
    }
    assert_eq!(buffers.map(|buffer| host.try_bytes(&buffer).unwrap()), model);
}

#[test]
fn an_unaligned_copy_may_exceed_one_row_of_groups() {
    let host = Host::new();
    let data: Vec<u8> = (0..17u32 << 20).map(|index| (index % 251) as u8).collect();
    let from = host.queue.context().create_buffer_from(&data).unwrap();
    let size = data.len() as u64;
    let to = host.queue.context().create_buffer(size + 1).unwrap();
    host.copy(&from, 1, &to, 2, size - 1).unwrap();
    assert!(host.try_bytes(&to).unwrap() == [&[0, 0], &data[1..]].concat());
}

#[test]
fn a_read_sees_the_moment_of_its_call() {
    let host = Host::new();
    let buffer = host.queue.context().create_buffer_from(&[1]).unwrap();
    let before = host.start_read(&buffer, 0, 1);
    drop(host.start_read(&buffer, 0, 1));
    host.queue.write(&buffer, 0, &[2]).unwrap();
    let after = host.start_read(&buffer, 0, 1);
    drop(buffer);
    assert_eq!([host.finish_read(after).unwrap(), host.finish_read(before).unwrap()], [[2], [1]]);
}

#[test]
fn a_sub_buffer_is_a_window_on_its_parent() {
    let host = Host::new();
    let parent = host.queue.context().create_buffer_from(&[9; 200]).unwrap();
    let window = parent.sub_buffer(128, 3).unwrap();
    host.queue.write(&window, 0, &[1, 2, 3]).unwrap();
    assert_eq!(host.try_bytes(&parent).unwrap()[127..132], [9, 1, 2, 3, 9]);
    assert_eq!(code(host.queue.write(&window, 1, &[0; 3])), Some(Code::InvalidValue));
    assert_eq!(code(parent.sub_buffer(64, 4)), Some(Code::MisalignedSubBufferOffset));
    assert_eq!(code(parent.sub_buffer(128, 73)), Some(Code::InvalidValue));
    assert_eq!(code(parent.sub_buffer(128, u64::MAX)), Some(Code::InvalidValue));
}

#[test]
fn sizes_and_formats_are_checked() {
    let host = Host::new();
    for size in [0, host.device.info().max_buffer_bytes + 1, u64::MAX] {
        assert_eq!(code(host.queue.context().create_buffer(size)), Some(Code::InvalidBufferSize));
    }
    let image = |order, width, height| {
        let format = ImageFormat { order, channel: ChannelType::Float };
        let descriptor = ImageDescriptor { kind: ImageKind::D2, format, width, height, depth: 1 };
        Image::new(host.queue.context(), MemoryAccess::ReadWrite, descriptor, None, [0; 2])
    };
    assert_eq!(image(ChannelOrder::Rg, 3, 5).unwrap().pixels().size(), 120);
    assert_eq!(code(image(ChannelOrder::Bgra, 3, 5)), Some(Code::ImageFormatNotSupported));
    assert_eq!(code(image(ChannelOrder::R, 0, 5)), Some(Code::InvalidImageSize));
    assert_eq!(code(image(ChannelOrder::Rgba, 16_384, 16_384)), Some(Code::InvalidImageSize));
}

/// The expected pixels follow from the conversion rules of OpenCL 1.2, 8.3.
#[test]
fn a_fill_converts_its_colour_and_keeps_to_its_region() {
    use {ChannelOrder::*, ChannelType::*};
    let host = Host::new();
    let cases: [(_, _, _, &[u8]); 8] = [
        (Bgra, UnormInt8, [1.5, 0.5, 0.2, -1.0], &[51, 128, 255, 0]),
        (Argb, SnormInt8, [1.0, -1.0, f64::NAN, 0.25], &[32, 127, 129, 0]),
        (A, UnormInt16, [0.0, 0.0, 0.0, 0.25], &[0, 0x40]),
        (Ra, SignedInt8, [-300.0, 1.0, 2.0, 300.0], &[128, 127]),
        (R, UnsignedInt8, [7.0, 1.0, 2.0, 3.0], &[7]),
        (Rg, UnsignedInt32, [4_294_967_295.0, 258.0, 0.0, 0.0], &[255, 255, 255, 255, 2, 1, 0, 0]),
        (Luminance, HalfFloat, [-2.0, 0.0, 0.0, 0.0], &[0, 0xc0]),
        (Intensity, Float, [1.0, 0.0, 0.0, 0.0], &[0, 0, 0x80, 0x3f]),
    ];
    for (order, channel, color, pixel) in cases {
        let format = ImageFormat { order, channel };
        let descriptor = ImageDescriptor { kind: ImageKind::D3, format, width: 3, height: 3, depth: 2 };
        let image =
            Image::new(host.queue.context(), MemoryAccess::ReadWrite, descriptor, None, [0; 2]).unwrap();
        host.queue.enqueue_fill_image(&image, color, [1, 0, 1], [2, 2, 1], &[]).unwrap();
        let expected =
            |at| if [10, 11, 13, 14].contains(&at) { pixel.to_vec() } else { vec![0; pixel.len()] };
        assert_eq!(
            host.try_bytes(image.pixels()).unwrap(),
            (0..18).flat_map(expected).collect::<Vec<_>>(),
            "{format:?}"
        );
    }
}

#[test]
fn large_rectangles_go_in_pieces() {
    const SIZE: [u64; 3] = [8190, 2100, 2];
    let host = Host::new();
    let bytes: Vec<u8> = (0..8192 * 4200u32).map(|index| (index % 251) as u8 + 1).collect();
    let buffer = host.queue.context().create_buffer(bytes.len() as u64).unwrap();
    let layout = RectLayout { origin: [1, 0, 0], row_pitch: 8192, slice_pitch: 0 };
    let from = HostEndpoint { memory: HostBytes::copy_of(&bytes).unwrap(), layout };
    host.queue.enqueue_write(from, Endpoint::Rect(&buffer, layout), SIZE, false, &[]).unwrap();
    let back = HostBytes::zeros(bytes.len() as u64).unwrap();
    let to = HostEndpoint { memory: back.clone(), layout };
    host.queue.enqueue_read(Endpoint::Rect(&buffer, layout), to, SIZE, true, &[]).unwrap();
    let mut expected = bytes;
    for row in expected.chunks_mut(8192) {
        row[0] = 0;
        row[8191] = 0;
    }
    assert!(*back.0.borrow() == expected && host.try_bytes(&buffer).unwrap() == expected);
}
