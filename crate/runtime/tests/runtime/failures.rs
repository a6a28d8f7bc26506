use crate::{Host, code, kernel};
use webcl_runtime::{Arg, Code, Kernel, Range};

#[test]
fn arguments_are_checked_against_the_signature() {
    let host = Host::new();
    let mut k = kernel("kernel void k(global int *p, float2 v, local int *l, sampler_t s, image2d_t i) {}");
    let buffer = host.zeros(1);
    for (index, arg, expected) in [
        (0, Arg::Value(&[0; 4]), Code::InvalidArgValue),
        (0, Arg::Local(4), Code::InvalidArgValue),
        (1, Arg::Value(&[0; 4]), Code::InvalidArgSize),
        (1, Arg::Buffer(&buffer), Code::InvalidArgValue),
        (2, Arg::Local(0), Code::InvalidArgSize),
        (2, Arg::Buffer(&buffer), Code::InvalidArgValue),
        (3, Arg::Value(&[0; 4]), Code::InvalidArgValue),
        (4, Arg::Buffer(&buffer), Code::InvalidArgValue),
        (4, Arg::Null, Code::InvalidArgValue),
        (5, Arg::Null, Code::InvalidArgIndex),
    ] {
        assert_eq!(code(k.set_arg(index, arg)), Some(expected), "{arg:?} for {index}");
    }
    assert_eq!(code(host.queue.launch(&k, &Range::new(&[1]))), Some(Code::InvalidKernelArgs));
    assert_eq!(code(Kernel::new(k.executable(), "other")), Some(Code::InvalidKernelName));
}

#[test]
fn ranges_are_checked() {
    const MAX: u64 = u32::MAX as u64;
    let host = Host::new();
    let k = kernel("kernel void k(local int *l) {}");
    for (range, expected) in [
        (Range::new(&[]), Code::InvalidWorkDimension),
        (Range::new(&[1; 4]), Code::InvalidWorkDimension),
        (Range::new(&[0]), Code::InvalidGlobalWorkSize),
        (Range::new(&[MAX + 1]), Code::InvalidGlobalWorkSize),
        (Range::new(&[2]).offset(&[MAX - 1]), Code::InvalidGlobalOffset),
        (Range::new(&[2]).offset(&[0, 0]), Code::InvalidGlobalOffset),
        (Range::new(&[6]).local(&[4]), Code::InvalidWorkGroupSize),
        (Range::new(&[6]).local(&[0]), Code::InvalidWorkGroupSize),
        (Range::new(&[6]).local(&[3, 1]), Code::InvalidWorkGroupSize),
        (Range::new(&[64, 64]).local(&[64, 64]), Code::InvalidWorkGroupSize),
        (Range::new(&[2048]).local(&[2048]), Code::InvalidWorkItemSize),
        (Range::new(&[MAX; 3]), Code::OutOfResources),
    ] {
        assert_eq!(code(host.try_launch(&k, &[Arg::Local(4)], range)), Some(expected), "{range:?}");
    }
    assert_eq!(
        code(host.try_launch(&k, &[Arg::Local(1 << 40)], Range::new(&[1]))),
        Some(Code::OutOfResources)
    );
    let fixed = kernel("__attribute__((reqd_work_group_size(2, 1, 1))) kernel void k() {}");
    assert_eq!(
        code(host.try_launch(&fixed, &[], Range::new(&[4]).local(&[4]))),
        Some(Code::InvalidWorkGroupSize)
    );
    host.queue.finish().unwrap();
}

#[test]
fn a_buffer_works_only_in_its_own_context() {
    let host = Host::new();
    let other = Host::new();
    let buffer = other.zeros(1);
    assert_eq!(code(host.try_bytes(&buffer)), Some(Code::InvalidContext));
    let k = kernel("kernel void k(global int *p) {}");
    assert_eq!(
        code(host.try_launch(&k, &[Arg::Buffer(&buffer)], Range::new(&[1]))),
        Some(Code::InvalidContext)
    );
}

#[test]
fn a_failed_submission_spoils_what_it_wrote_and_nothing_else() {
    let host = Host::new();
    let [doomed, source, first, second] = [1, 2, 3, 4].map(|word| host.buffer([word]));
    host.copy(&source, 0, &first, 0, 4).unwrap();
    host.copy(&doomed, 0, &second, 0, 4).unwrap();
    doomed.wgpu_buffer(&host.device).unwrap().destroy();
    assert_eq!(code(host.queue.finish()), Some(Code::ImplementationFailure));
    assert!(host.try_bytes(&first).is_err() && host.try_bytes(&second).is_err());
    assert!(host.copy(&first, 0, &source, 0, 4).is_err());
    assert_eq!(host.words(&source), [2]);

    host.queue.write(&first, 0, &5u32.to_le_bytes()).unwrap();
    assert_eq!(host.words(&first), [5]);
    host.queue.finish().unwrap();
}

#[test]
fn a_lost_device_fails_every_call() {
    let host = Host::new();
    let buffer = host.buffer([1]);
    let under_way = host.start_read(&buffer, 0, 4);
    host.device.wgpu().unwrap().0.destroy();
    assert!(host.finish_read(under_way).ok().is_none_or(|bytes| bytes == [1, 0, 0, 0]));
    assert_eq!(code(host.try_bytes(&buffer)), Some(Code::DeviceNotAvailable));
    assert_eq!(code(host.queue.context().create_buffer(4)), Some(Code::DeviceNotAvailable));
    assert_eq!(code(host.queue.write(&buffer, 0, &[0; 4])), Some(Code::DeviceNotAvailable));
    assert_eq!(code(host.queue.finish()), Some(Code::DeviceNotAvailable));
}
