//! `tests/races/oclgrind.mjs` checks the same verdicts against Oclgrind.

use crate::{Host, kernel_with};
use webcl_runtime::{Arg, Finding, Options, Range};

fn findings(source: &str, repaired: bool) -> Vec<Finding> {
    let defines = vec![("REPAIRED".into(), u8::from(repaired).to_string())];
    let host = Host::new();
    let k = kernel_with(source, &Options { sanitize: true, defines, ..Options::default() });
    let launch = host.launch(&k, &[Arg::Buffer(&host.buffer(0..128))], Range::new(&[64]).local(&[16]));
    host.queue.finish().unwrap();
    launch.findings()
}

/// Both lines and both work-items, along x.
fn parties(finding: &Finding) -> (&str, [Option<u32>; 2], [u32; 2]) {
    let rival = finding.rival.as_ref().unwrap();
    let lines = [Some(finding.report.line), rival.location.as_ref().map(|at| at.line)];
    (finding.report.code, lines, [finding.work_item[0], rival.work_item[0]])
}

#[test]
fn racy_kernels_are_found_and_their_repairs_are_not() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/races")).unwrap();
    let kernels: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "cl").collect();
    assert_eq!(kernels.len(), 10);
    for path in kernels {
        let source = std::fs::read_to_string(&path).unwrap();
        let racy = findings(&source, false);
        assert!(
            !racy.is_empty() && racy.iter().all(|found| found.report.code == "data-race"),
            "{path:?}: {racy:?}"
        );
        assert_eq!(findings(&source, true), [], "{path:?}");
    }
}

#[test]
fn a_race_names_both_lines_and_both_work_items() {
    let source = "kernel void k(global int *p) { int g = get_global_id(0);
        if (g == 3) p[100] = 1;
        if (g == 40) p[0] = p[100]; }";
    let [found] = &findings(source, false)[..] else { panic!("not one finding") };
    assert_eq!(parties(found), ("data-race", [Some(3), Some(2)], [40, 3]));
    assert_eq!((found.access, found.object.as_deref(), found.offset), ("read", Some("p"), Some(400)));
}

#[test]
fn lockstep_code_is_reported_as_a_race_and_not_as_a_divergent_barrier() {
    let source = "kernel void k(global int *p) { volatile local int s; int l = get_local_id(0);
        if (l < 8) { p[get_global_id(0)] = s;
        if (l == 0) s = 1; } }";
    let [found] = &findings(source, false)[..] else { panic!("not one finding") };
    assert_eq!(parties(found), ("data-race", [Some(3), Some(2)], [0, 1]));
}

#[test]
fn a_sub_groups_barrier_orders_only_its_own_work_items_and_a_shuffle_orders_none() {
    let exchange = |between: &str, distance: u32| {
        let source = format!(
            "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *p) {{
            local int s[16]; int l = get_local_id(0); s[l] = sub_group_reduce_add(l); {between};
            p[get_global_id(0)] = s[l ^ {distance}]; }}"
        );
        findings(&source, false).iter().map(|found| found.report.code).collect::<Vec<_>>()
    };
    let barrier = "sub_group_barrier(CLK_LOCAL_MEM_FENCE)";
    let apart = format!("if (l < 8) {barrier}; else {barrier}");
    assert_eq!(exchange(barrier, 1), [""; 0]);
    assert_eq!(exchange(&apart, 1), [""; 0]);
    assert_eq!(exchange(barrier, 8), ["data-race"]);
    assert_eq!(exchange("p[64 + get_global_id(0)] = sub_group_shuffle(l, 0)", 1), ["data-race"]);
}

#[test]
fn a_divergent_barrier_names_who_went_where() {
    for (body, other_line) in [
        ("if (l < 5) barrier(CLK_LOCAL_MEM_FENCE);", None),
        ("if (l >= 5) return; barrier(CLK_LOCAL_MEM_FENCE);", None),
        ("if (l < 5) barrier(CLK_LOCAL_MEM_FENCE);\nelse barrier(CLK_LOCAL_MEM_FENCE);", Some(3)),
        ("for (int i = 0; i < 2 + (l < 5); i++) barrier(CLK_LOCAL_MEM_FENCE);", None),
    ] {
        let source = format!(
            "kernel void k(global int *p) {{ int l = get_local_id(0); p[get_global_id(0)] = 1;\n{body} }}"
        );
        assert_eq!(
            parties(&findings(&source, false)[0]),
            ("divergent-barrier", [Some(2), other_line], [0, 5]),
            "{body}"
        );
    }
    let uniform = "kernel void k(global int *p) { if (p[get_group_id(0)] & 1) barrier(CLK_LOCAL_MEM_FENCE); p[64 + get_global_id(0)] = 1; }";
    assert_eq!(findings(uniform, false), []);
}
