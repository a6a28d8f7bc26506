use crate::{Host, kernel_with};
use webcl_runtime::{Arg, Finding, Options, Range};

/// `p` has eight words, of which the first is 5.
fn findings(host: &Host, body: &str, items: u64) -> Vec<Finding> {
    let source = format!(
        "typedef struct {{ int a[3]; }} S;\nkernel void k(global int *p) {{\nint i = get_global_id(0);\n{body}\n}}"
    );
    let k = kernel_with(&source, &Options { sanitize: true, ..Options::default() });
    let launch =
        host.launch(&k, &[Arg::Buffer(&host.buffer([5, 0, 0, 0, 0, 0, 0, 0]))], Range::new(&[items]));
    host.queue.finish().unwrap();
    launch.findings()
}

#[test]
fn each_route_to_memory_is_checked_by_its_declared_type() {
    let host = Host::new();
    for (body, code, access, size, object, distance) in [
        ("p[8] = 1;", "out-of-range", "write", 4, "p", Some(4)),
        ("p[1] = p[i - 2];", "out-of-range", "read", 4, "p", Some(-8)),
        ("int unused = p[100];", "out-of-range", "read", 4, "p", Some(372)),
        ("float a[5] = {0}; p[1] = ((float8 *)a)->s0;", "out-of-range", "read", 32, "a", Some(12)),
        ("float a[5]; *(float8 *)a = 1; p[1] = a[0];", "out-of-range", "write", 32, "a", Some(12)),
        ("local short t[4]; t[*p] = 1;", "out-of-range", "write", 2, "t", Some(4)),
        ("constant char *s = \"abc\"; p[1] = s[*p];", "out-of-range", "read", 1, "string", Some(2)),
        ("S s = ((global S *)p)[2]; p[1] = s.a[0];", "out-of-range", "read", 12, "p", Some(4)),
        ("atomic_inc(p + 9);", "out-of-range", "write", 4, "p", Some(8)),
        ("p[1] = vload4(1, p + 1).x;", "out-of-range", "read", 4, "p", Some(4)),
        ("int a[2], b[9]; int *q = *p ? a : b; q[*p] = 1;", "out-of-range", "write", 4, "a", Some(16)),
        ("p[(long)*p << 32] = 1;", "out-of-range", "write", 4, "p", None),
        ("global int *q = *p ? 0 : p; *q = 1;", "out-of-range", "write", 4, "", None),
        ("*(global int4 *)(p + 1) = 0;", "misaligned", "write", 16, "p", Some(0)),
        ("p[7] = *(global int *)((global char *)p + *p);", "misaligned", "read", 4, "p", Some(0)),
    ] {
        let [found] = &findings(&host, body, 1)[..] else { panic!("{body}: not one finding") };
        let name = found.object.as_deref().unwrap_or_default();
        assert_eq!(
            (found.report.code, found.access, found.size, found.distance),
            (code, access, size, distance),
            "{body}"
        );
        assert!(found.report.line == 4 && (name == object || object == "string"), "{body}: {found:?}");
    }
}

#[test]
fn valid_accesses_give_no_findings() {
    let body = "typedef struct __attribute__((packed)) { char c; int x; } P;
        local int t[4]; float4 v = 0; S s = {{1, 2, 3}}; float rest;
        if (i < 4) t[i] = s.a[i % 3];
        barrier(CLK_LOCAL_MEM_FENCE);
        v[i & 3] = modf(sin(i * 1e9f), &rest) + vload3(1, p + 2).z + ((global P *)p)[1].x;
        global int *end = p + 8;
        if (i == 0) end[-8] = t[3] + v.y;";
    assert_eq!(findings(&Host::new(), body, 8), []);
}

#[test]
fn findings_name_their_work_items_and_are_capped() {
    let found = findings(&Host::new(), "p[i] = 1;\nif (i == 777) p[-1] = 2;", 1024);
    let [many @ .., last] = &found[..] else { panic!("no findings") };
    assert_eq!(many.len(), 4);
    for each in many {
        assert_eq!((each.count, each.offset), (1016, Some(4 * i64::from(each.work_item[0]))));
    }
    assert_eq!((last.report.line, last.work_item, last.count), (5, [777, 0, 0], 1));
    assert_eq!(
        last.report.message,
        "work-item (777, 0, 0) made a write of 4 bytes that starts 4 bytes before `p` (32 bytes)"
    );
}
