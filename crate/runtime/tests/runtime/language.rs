//! The features of OpenCL C 3.0 that need the runtime: program-scope variables, uneven groups and spilled arrays.

use crate::{Host, code, kernel, kernel_with};
use webcl_runtime::{Arg, Code, CpuOptions, Device, Executable, Kernel, Options, Range};

fn hosts() -> [Host; 2] {
    [Host::new(), Host::on(Device::cpu(CpuOptions::default()).unwrap())]
}

fn options(text: &str) -> Options {
    let mut options = Options::default();
    options.parse(text).unwrap();
    options
}

#[test]
fn variables_and_their_pointers_pass_from_kernel_to_kernel_of_one_build() {
    let source = br#"
        uint counts[2] = { 10, 20 }, *chosen = counts;
        constant char *name = "first";
        kernel void choose(global uint *out) { chosen = counts + 1; name = "second"; out[0] = (size_t)out > 0; }
        kernel void count(global uint *out) { static uint calls; out[0] = ++*chosen; out[1] = ++calls; out[2] = *name; }"#;
    let build = || Executable::build("test.cl", source, &options("-cl-std=CL3.0"), &|_| None).unwrap();
    for host in hosts() {
        let out = host.zeros(3);
        let run = |program: &Executable, name| {
            host.launch(&Kernel::new(program, name).unwrap(), &[Arg::Buffer(&out)], Range::new(&[1]));
            host.words(&out)
        };
        let program = build();
        assert_eq!(run(&program, "count"), [11, 1, 'f'.into()]);
        assert_eq!(run(&program, "count"), [12, 2, 'f'.into()]);
        run(&program, "choose");
        assert_eq!(run(&program, "count"), [21, 3, 's'.into()]);
        assert_eq!(run(&build(), "count"), [11, 1, 'f'.into()]);
    }
}

#[test]
fn the_sanitizer_names_a_variable_and_the_work_item_of_an_uneven_group() {
    let source = "int seen[5], other[4];
        kernel void k(global int *p) { if (get_global_id(1) == 1) seen[get_global_id(0)] = other[*p]; }";
    let k = kernel_with(source, &options("-cl-std=CL3.0 -cl-sanitize"));
    for host in hosts() {
        let launch = host.launch(&k, &[Arg::Buffer(&host.zeros(1))], Range::new(&[6, 2]).local(&[4, 2]));
        host.queue.finish().unwrap();
        let [found] = &launch.findings()[..] else { panic!("{:?}", launch.findings()) };
        assert_eq!(
            (found.object.as_deref(), found.object_size, found.work_item),
            (Some("seen"), 20, [5, 1, 0])
        );
    }
}

#[test]
fn the_race_check_knows_variables_atomics_and_uneven_groups() {
    let source = "int plain[2], raced[2];
        atomic_int count;
        kernel void k(int late) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            atomic_store(&count, atomic_load(&count) + plain[0]);
            if (get_global_id(0) == 5 && get_global_id(1) <= late) raced[1] = get_global_id(1) + 1;
        }";
    let k = kernel_with(source, &options("-cl-std=CL3.0 -cl-sanitize"));
    let [_, cpu] = hosts();
    let findings = |late: i32| {
        let launch = cpu.launch(&k, &[Arg::Value(&late.to_le_bytes())], Range::new(&[6, 2]).local(&[4, 2]));
        cpu.queue.finish().unwrap();
        launch.findings()
    };
    assert!(findings(0).is_empty(), "{:?}", findings(0));
    let [race] = &findings(1)[..] else { panic!("{:?}", findings(1)) };
    assert_eq!((race.object.as_deref(), race.offset, race.work_item), (Some("raced"), Some(4), [5, 1, 0]));
}

#[test]
fn only_newer_kernels_may_have_uneven_groups() {
    let host = Host::new();
    let source = "kernel void k(global uint *p) { atomic_inc(p); }";
    for (text, refusal) in [
        ("-cl-std=CL2.0", None),
        ("-cl-std=CL1.2", Some(Code::InvalidWorkGroupSize)),
        ("-cl-std=CL3.0 -cl-uniform-work-group-size", Some(Code::InvalidWorkGroupSize)),
    ] {
        let count = host.zeros(1);
        let range = Range::new(&[701, 3, 2]).local(&[100, 2, 3]);
        let launch = host.try_launch(&kernel_with(source, &options(text)), &[Arg::Buffer(&count)], range);
        assert_eq!(code(launch), refusal, "{text}");
        assert_eq!(host.words(&count), [if refusal.is_none() { 701 * 3 * 2 } else { 0 }]);
    }
}

#[test]
fn a_launch_whose_private_arrays_exceed_one_binding_is_sliced() {
    let k = kernel(
        "kernel void k(global uint *p) {
             uint id = get_global_id(0), big[1 << 18];
             big[id * 1000] = id;
             p[id] = big[p[id] * 1000] + big[id * 1000 + 1];
         }",
    );
    let host = Host::new();
    let p = host.buffer(0..160);
    host.launch(&k, &[Arg::Buffer(&p)], Range::new(&[160]).local(&[16]));
    assert_eq!(host.words(&p), Vec::from_iter(0..160));
}
