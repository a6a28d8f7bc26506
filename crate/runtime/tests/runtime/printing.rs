use crate::{Host, kernel};
use webcl_runtime::{Arg, Range};

impl Host {
    fn output(&self) -> String {
        self.queue.finish().unwrap();
        String::from_utf8(self.device.take_output()).unwrap()
    }
}

/// The scalar lines are what C's `printf` gives.
#[test]
fn conversions_follow_c99_and_opencl() {
    let cases = [
        (r#""%d|%5i|%-5d|%05d|%+d|% d", -1, 2, 3, -4, 5, 6"#, "-1|    2|3    |-0004|+5| 6"),
        (
            r#""%u|%x|%#X|%#o|%#x|%.3d|%.0d|%06.3d", -1, 255, 255, 8, 0, 7, 0, 7"#,
            "4294967295|ff|0XFF|010|0|007||   007",
        ),
        (r#""%hhd|%hu|%ld|%lx", 255, -1, -(1L << 40), ~0UL"#, "-1|65535|-1099511627776|ffffffffffffffff"),
        (r#""%d|%u", (char)-3, (uchar)200"#, "-3|200"),
        (
            r#""%f|%.2f|%8.3f|%-6.0f|%#.0f|%08.2f", 1.5f, .125f, -2.f, 2.5f, 1.f, -1.f"#,
            "1.500000|0.12|  -2.000|2     |1.|-0001.00",
        ),
        (r#""%e|%.1E|%.0e", 1234.5f, 0.f, 1e-20f"#, "1.234500e+03|0.0E+00|1e-20"),
        (
            r#""%g|%g|%g|%G|%#g|%.2g|%g", 100000.f, 1e6f, .5f, 1e-5f, 1.f, 99.9f, 0.f"#,
            "100000|1e+06|0.5|1E-05|1.00000|1e+02|0",
        ),
        (
            r#""%a|%A|%.1a|%.0a|%a", 1.f, -.75f, 1.09375f, 1.5f, 0.f"#,
            "0x1p+0|-0X1.8P-1|0x1.2p+0|0x2p+0|0x0p+0",
        ),
        (r#""%f|%F|%05f|%f", INFINITY, -INFINITY, NAN, -0.f"#, "inf|-INF|  nan|-0.000000"),
        (r#""%c%3c|%s|%.2s|%-4s|100%%", 'a', 'b', "text", "text", "x""#, "a  b|text|te|x   |100%"),
        (r#""%2.2v4hlf", (float4)(1, 2, 3, 4)"#, "1.00,2.00,3.00,4.00"),
        (
            r#""%#v4hhx|%v3hd|%v2lu", (uchar4)(250, 1, 2, 3), (short3)(-1, 0, 1), (ulong2)(1UL << 32, 2)"#,
            "0xfa,0x1,0x2,0x3|-1,0,1|4294967296,2",
        ),
    ];
    let calls: String = cases.iter().map(|(call, _)| format!(r#"printf({call}); printf("\n");"#)).collect();
    let host = Host::new();
    host.launch(&kernel(&format!("kernel void k() {{ {calls} }}")), &[], Range::new(&[1]));
    assert_eq!(host.output().lines().collect::<Vec<_>>(), cases.map(|(_, text)| text));
}

#[test]
fn output_follows_the_order_of_launches_across_programs() {
    let host = Host::new();
    let kernels =
        ["a", "b"].map(|name| kernel(&format!(r#"kernel void k(int n) {{ printf("{name}%d ", n); }}"#)));
    let mut expected = String::new();
    for n in 0..100i32 {
        let which = usize::from(n < 16 && n % 2 == 1);
        host.launch(&kernels[which], &[Arg::Value(&n.to_le_bytes())], Range::new(&[1]));
        expected += &format!("{}{n} ", ["a", "b"][which]);
    }
    assert_eq!(host.output(), expected);
    assert_eq!(host.output(), "");
}

#[test]
fn a_launch_may_print_more_than_the_buffer_holds() {
    const ITEMS: usize = 1 << 19;
    let host = Host::new();
    // Each record takes 136 bytes, most of them for a vector that prints as commas alone.
    let k = kernel(r#"kernel void k() { printf("%.0v16lu%u\n", (ulong16)0, (uint)get_global_id(0)); }"#);
    host.launch(&k, &[], Range::new(&[ITEMS as u64]));
    let mut ids: Vec<usize> = host.output().lines().map(|line| line[15..].parse().unwrap()).collect();
    ids.sort_unstable();
    assert!(ids.into_iter().eq(0..ITEMS));
}

#[test]
fn queued_launches_that_print_in_loops_lose_nothing() {
    let host = Host::new();
    let k = kernel(r#"kernel void k(int n) { for (int i = 0; i < n; i++) printf("%d\n", i); }"#);
    for _ in 0..12 {
        host.launch(&k, &[Arg::Value(&500i32.to_le_bytes())], Range::new(&[100]));
    }
    assert_eq!(host.output().lines().count(), 12 * 500 * 100);
}

#[test]
fn a_full_buffer_keeps_whole_records_and_says_so() {
    let host = Host::new();
    let k = kernel(
        r#"kernel void k(global int *results, global char *text) {
            results[0] = printf("%.4s\n", text);
            results[1] = printf("%s\n", text);
        }"#,
    );
    let results = host.zeros(2);
    let text = host.queue.context().create_buffer_from("line".repeat(1 << 24).as_bytes()).unwrap();
    host.launch(&k, &[Arg::Buffer(&results), Arg::Buffer(&text)], Range::new(&[1]));
    let output = host.output();
    assert!(
        output.starts_with("line\n") && output.len() < 200 && output.contains("dropped"),
        "{output:.200}"
    );
    assert_eq!(host.words(&results), [0, u32::MAX]);
}

#[test]
fn a_string_may_be_chosen_or_made_at_run_time() {
    let host = Host::new();
    let k = kernel(
        r#"void say(constant char *word) { printf("[%5s]", word); }
        kernel void k(global uchar *name, int n) {
            char row[200] = {0};
            say(n > 1 ? "many" : "one");
            for (int i = 0; i < n; i++) row[i] = 'x';
            printf("%.3s|%s|%s\n", name, name, row);
        }"#,
    );
    // It has no final zero, and the guards supply one.
    let name = host.queue.context().create_buffer_from(b"kernel").unwrap();
    for (n, word, row) in
        [(1, "  one", "x".into()), (127, " many", "x".repeat(127)), (199, " many", "x".repeat(199))]
    {
        host.launch(&k, &[Arg::Buffer(&name), Arg::Value(&i32::to_le_bytes(n))], Range::new(&[1]));
        assert_eq!(host.output(), format!("[{word}]ker|kernel|{row}\n"));
    }
}

#[test]
fn a_strings_precision_may_be_large() {
    let host = Host::new();
    let text = host.queue.context().create_buffer_from(&[b'x'; 6000]).unwrap();
    let k = kernel(r#"kernel void k(global char *text) { printf("%.5000s", text); }"#);
    host.launch(&k, &[Arg::Buffer(&text)], Range::new(&[1]));
    assert_eq!(host.output(), "x".repeat(5000));
}
