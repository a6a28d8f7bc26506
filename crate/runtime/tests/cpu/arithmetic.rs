//! Operations that WebAssembly lacks, against Rust's own.

use crate::{Host, kernel};
use half::f16;
use webcl_runtime::{Arg, Range};

type Operation<'a> = &'a dyn Fn(f64, f64) -> f64;

/// Gives what `expression` makes of each `u`.
fn map(expression: &str, inputs: &[u32]) -> Vec<u32> {
    let host = Host::new();
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
         kernel void k(global uint *p) {{ uint u = p[get_global_id(0)]; p[get_global_id(0)] = {expression}; }}"
    );
    let buffer = host.buffer(inputs.iter().copied());
    host.launch(&kernel(&source), &[Arg::Buffer(&buffer)], Range::new(&[inputs.len() as u64]));
    host.words(&buffer)
}

#[test]
fn division_by_a_constant_is_exact() {
    for d in [2, 3, 7, 20, 641, 1 << 30, i32::MAX] {
        let ends =
            [0, 1 << 31, u32::MAX / d as u32 * d as u32, (i32::MAX / d * d) as u32, d as u32, -d as u32];
        let inputs =
            Vec::from_iter(ends.iter().flat_map(|end| (-2..2).map(|by| end.wrapping_add_signed(by))));
        let expect = |result: &dyn Fn(u32) -> u32| Vec::from_iter(inputs.iter().map(|&u| result(u)));
        assert_eq!(map(&format!("u / {d}"), &inputs), expect(&|u| u / d as u32));
        assert_eq!(map(&format!("u % {d}"), &inputs), expect(&|u| u % d as u32));
        assert_eq!(map(&format!("(int)u / {d}"), &inputs), expect(&|u| (u as i32 / d) as u32));
        assert_eq!(map(&format!("(int)u % {d}"), &inputs), expect(&|u| (u as i32 % d) as u32));
    }
}

#[test]
fn floats_convert_to_narrow_integers() {
    let floats = [0.0, 0.99, -0.99, 1.5, -1.5, 254.9, 255.5, 32767.9, -32768.0, 65535.9, 1e20, f32::NAN];
    let inputs = floats.map(f32::to_bits);
    assert_eq!(map("convert_uchar_sat(as_float(u))", &inputs), floats.map(|x| u32::from(x as u8)));
    assert_eq!(map("convert_ushort_sat(as_float(u))", &inputs), floats.map(|x| u32::from(x as u16)));
    assert_eq!(map("convert_short_sat(as_float(u))", &inputs), floats.map(|x| x as i16 as u32));
}

#[test]
fn a_choice_by_order_keeps_its_side_for_nans_and_zeros() {
    let floats = [0.0, -0.0, 1.0, -2.0, f32::INFINITY, f32::NAN];
    let upper = |x: f32| x.to_bits() >> 16;
    let pairs = Vec::from_iter(floats.iter().flat_map(|&x| floats.map(|y| (x, y))));
    let inputs = Vec::from_iter(pairs.iter().map(|&(x, y)| upper(x) | upper(y) << 16));
    let cases: [(&str, Operation); 4] = [
        ("X < Y ? X : Y", &|x, y| if x < y { x } else { y }),
        ("X < Y ? Y : X", &|x, y| if x < y { y } else { x }),
        ("X <= Y ? X : Y", &|x, y| if x <= y { x } else { y }),
        ("(X > Y) | isnan(Y) ? X : Y", &|x, y| if x > y || y.is_nan() { x } else { y }),
    ];
    for (text, choose) in cases {
        let text = text.replace('X', "as_float(u << 16)").replace('Y', "as_float(u & 0xffff0000)");
        let expected = pairs.iter().map(|&(x, y)| (choose(x.into(), y.into()) as f32).to_bits());
        assert_eq!(map(&format!("as_uint({text})"), &inputs), Vec::from_iter(expected), "{text}");
    }
}

#[test]
fn fma_rounds_once_in_vectors_and_in_scalars() {
    // The square of 4,097 is odd and above 2^24.
    assert_eq!(map("fma((float)u, (float)u, -16785408.0f)", &[4097; 8]), [1; 8]);
    let uniform = "fma(4089.0f + get_global_size(0), 4097.0f, -16785408.0f)";
    assert_eq!(map(uniform, &[0; 8]), [1; 8]);
}

#[test]
fn floats_round_to_the_nearest_half() {
    // Each sign and exponent has fractions at and beside the ties of normal and of subnormal halves.
    let ties = || (12..23).flat_map(|place| [1 << place, 3 << place & 0x7f_ffff]).chain([0, 0x7f_f000]);
    let near =
        |top: u32| ties().flat_map(move |tie| [-1, 0, 1].map(|by| (top << 23 | tie).wrapping_add_signed(by)));
    let inputs = Vec::from_iter((0..512).flat_map(near));
    for (&u, got) in inputs.iter().zip(map("as_ushort((half)as_float(u))", &inputs)) {
        let got = f16::from_bits(got as u16);
        let wanted = f16::from_f32(f32::from_bits(u));
        assert!(got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan(), "{u:#x} gives {got}");
    }
}

#[test]
fn each_operation_on_halves_is_rounded() {
    // Every half meets zeros, subnormals, the greatest half, infinity, and a scattering of others.
    let partners = |x: u32| [0x8000, 1, 0x83ff, 0x3c01, 0x7bff, 0xfc00, x * 40_503 % 65_536, x ^ 0x8003];
    let inputs = Vec::from_iter((0..1 << 16).flat_map(|x| partners(x).map(|y| y << 16 | x)));
    let round = |exact: f64| f16::from_f64(exact).to_f64();
    let cases: [(&str, Operation); 4] = [
        ("X + Y", &|x, y| x + y),
        ("X * Y", &|x, y| x * y),
        ("-(X - Y + Y) * X", &|x, y| -round(round(x - y) + y) * x),
        ("X < Y ? X : Y", &|x, y| if x < y { x } else { y }),
    ];
    for (text, exact) in cases {
        let text = text.replace('X', "as_half2(u).x").replace('Y', "as_half2(u).y");
        for (&u, got) in inputs.iter().zip(map(&format!("as_ushort((half)({text}))"), &inputs)) {
            let [x, y, got] = [u, u >> 16, got].map(|bits| f16::from_bits(bits as u16).to_f64());
            let wanted = round(exact(x, y));
            let agrees = got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan();
            assert!(agrees, "{text} of {x} and {y} is {got}, not {wanted}");
        }
    }
}
