use crate::{Host, code};
use pollster::block_on;
use webcl_runtime::{ChannelOrder, ChannelType, Code, ImageDescriptor, ImageFormat, ImageKind};

#[test]
fn buffers_start_as_zero_even_in_recycled_memory() {
    let host = Host::new();
    for _ in 0..4 {
        let buffer = host.device.create_buffer(4099).unwrap();
        assert_eq!(host.try_bytes(&buffer).unwrap(), [0; 4099]);
        host.device.write(&buffer, 0, &[0xa5; 4099]).unwrap();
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
    let buffers = [0, 1].map(|_| host.device.create_buffer(SIZE as u64).unwrap());
    let mut model = [[0u8; SIZE]; 2];
    for _ in 0..1500 {
        let longest = [6, 40, SIZE + 1][random(3)];
        let size = random(longest);
        let [(from, start), (to, at)] = [0, 1].map(|_| (random(2), random(SIZE - size + 1)));
        let [start64, at64, size64] = [start, at, size].map(|number| number as u64);
        match random(5) {
            0 | 1 => {
                model[to][at..at + size].fill_with(|| random(256) as u8);
                host.device.write(&buffers[to], at64, &model[to][at..at + size]).unwrap();
            }
            2 | 3 => {
                let copied = host.device.copy(&buffers[from], start64, &buffers[to], at64, size64);
                if from == to && start.abs_diff(at) < size {
                    assert_eq!(code(copied), Some(Code::MemCopyOverlap));
                } else {
                    copied.unwrap();
                    let source = model[from];
                    model[to][at..at + size].copy_from_slice(&source[start..start + size]);
                }
            }
            _ => {
                let read = block_on(host.device.read(&buffers[from], start64, size64));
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
    let (from, size) = (host.device.create_buffer_from(&data).unwrap(), data.len() as u64);
    let to = host.device.create_buffer(size + 1).unwrap();
    host.device.copy(&from, 1, &to, 2, size - 1).unwrap();
    assert!(host.try_bytes(&to).unwrap() == [&[0, 0], &data[1..]].concat());
}

#[test]
fn a_read_sees_the_moment_of_its_call() {
    let host = Host::new();
    let buffer = host.device.create_buffer_from(&[1]).unwrap();
    let before = host.device.read(&buffer, 0, 1);
    drop(host.device.read(&buffer, 0, 1));
    host.device.write(&buffer, 0, &[2]).unwrap();
    let after = host.device.read(&buffer, 0, 1);
    drop((buffer, host));
    assert_eq!([block_on(after).unwrap(), block_on(before).unwrap()], [[2], [1]]);
}

#[test]
fn a_sub_buffer_is_a_window_on_its_parent() {
    let host = Host::new();
    let parent = host.device.create_buffer_from(&[9; 200]).unwrap();
    let window = parent.sub_buffer(128, 3).unwrap();
    host.device.write(&window, 0, &[1, 2, 3]).unwrap();
    assert_eq!(host.try_bytes(&parent).unwrap()[127..132], [9, 1, 2, 3, 9]);
    assert_eq!(code(host.device.write(&window, 1, &[0; 3])), Some(Code::InvalidValue));
    assert_eq!(code(parent.sub_buffer(64, 4)), Some(Code::MisalignedSubBufferOffset));
    assert_eq!(code(parent.sub_buffer(128, 73)), Some(Code::InvalidValue));
    assert_eq!(code(parent.sub_buffer(128, u64::MAX)), Some(Code::InvalidValue));
}

#[test]
fn sizes_and_formats_are_checked() {
    let host = Host::new();
    for size in [0, host.device.info().max_buffer_bytes + 1, u64::MAX] {
        assert_eq!(code(host.device.create_buffer(size)), Some(Code::InvalidBufferSize));
    }
    let image = |order, width, height| {
        let format = ImageFormat { order, channel: ChannelType::Float };
        host.device.create_image(ImageDescriptor { kind: ImageKind::D2, format, width, height, depth: 1 })
    };
    assert_eq!(image(ChannelOrder::Rg, 3, 5).unwrap().pixels().size(), 120);
    assert_eq!(code(image(ChannelOrder::Bgra, 3, 5)), Some(Code::ImageFormatNotSupported));
    assert_eq!(code(image(ChannelOrder::R, 0, 5)), Some(Code::InvalidImageSize));
    assert_eq!(code(image(ChannelOrder::Rgba, 16_384, 16_384)), Some(Code::InvalidImageSize));
}
