//! A context of both devices.

use crate::{code, model};
use webcl_runtime::{Arg, Code, Context, CpuOptions, Device, GpuOptions, Platform, Program, Queue, Range};

fn both() -> [Device; 2] {
    let platform = Platform::default();
    let gpu = pollster::block_on(platform.add_gpu(GpuOptions { portable: true, ..GpuOptions::default() }));
    [gpu.expect("the tests need a GPU adapter"), platform.add_cpu(CpuOptions::default()).unwrap()]
}

fn build(context: &Context, source: &str) -> Program {
    let mut program = Program::new(context, "test.cl".into(), source.into()).unwrap();
    program.build(context.devices(), "", false, &|_| None).unwrap();
    program
}

#[test]
fn random_commands_on_two_devices_match_a_model() {
    model::check(&both());
}

#[test]
fn only_memory_that_a_launch_wrote_migrates_again() {
    let [gpu, cpu] = both();
    let context = Context::new(&[cpu.clone(), gpu.clone()]).unwrap();
    let [on_gpu, on_cpu] = [&gpu, &cpu].map(|device| Queue::new(&context, device, 0).unwrap());
    let source =
        "kernel void k(global uchar *read, global const uchar *cast) { *(global uchar *)cast += *read; }";
    let mut kernel = build(&context, source).kernel("k").unwrap();
    let [read, written] = [[3], [4]].map(|bytes| context.create_buffer_from(&bytes).unwrap());
    kernel.set_arg(0, Arg::Buffer(&read)).unwrap();
    kernel.set_arg(1, Arg::Buffer(&written)).unwrap();
    for queue in [&on_gpu, &on_cpu, &on_gpu] {
        queue.launch(&kernel, &Range::new(&[1])).unwrap();
        queue.finish().unwrap();
    }
    assert_eq!(on_cpu.read(&written).unwrap(), [13]);

    // With the GPU gone, the CPU device still has just what no launch there changed.
    on_gpu.launch(&kernel, &Range::new(&[1])).unwrap();
    on_gpu.finish().unwrap();
    gpu.wgpu().unwrap().0.destroy();
    assert_eq!(on_cpu.read(&read).unwrap(), [3]);
    assert_eq!(code(on_cpu.read(&written)), Some(Code::DeviceNotAvailable));
}

#[test]
fn each_device_is_built_for_with_the_extensions_that_it_lists() {
    let devices = both();
    devices[0].set_extension("cl_khr_fp64", false);
    let context = Context::new(&devices).unwrap();
    let program = build(
        &context,
        "#ifdef cl_khr_fp64
        typedef double real;
        #else
        typedef float real;
        #endif
        kernel void size(global uchar *out) { *out = sizeof(real); }
        kernel void differs(real value) {}",
    );
    assert_eq!(code(program.kernel("differs")), Some(Code::InvalidKernelDefinition));
    let mut kernel = program.kernel("size").unwrap();
    let out = context.create_buffer(1).unwrap();
    kernel.set_arg(0, Arg::Buffer(&out)).unwrap();
    for (device, size) in devices.iter().zip([4, 8]) {
        let queue = Queue::new(&context, device, 0).unwrap();
        queue.launch(&kernel, &Range::new(&[1])).unwrap();
        assert_eq!(queue.read(&out).unwrap(), [size]);
    }
}
