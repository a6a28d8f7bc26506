//! `run`, with text and JSON files.

use crate::run::{folder, kernel};

#[test]
fn a_table_means_the_same_however_it_is_saved() {
    let folder = folder();
    let utf16: Vec<_> = "\u{feff}1.5\t-2\r\n3\t40\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [
        &b"1.5,-2\n3,40\n"[..],
        b"\xef\xbb\xbf1.5,-2\r\n3,40",
        b"1.5,-2\r3,40\r",
        b" 1.5 , -2 ,\n\n\"3\", \"4e1\",\n,,\n",
        b"1,5;-2\n3;40\n",
        b"1.5\t-2\n3\t40\n",
        b"# x y\n1.500e+00  -2.000e+00\n3.000e+00 4.000e+01\n",
        b"Points of 2024\n\nx,y\n1.5,-2\n3,40\n",
        b"sep=;\nSome points\n\n1.5;-2\n3;40\n",
        b"name,x,y\n\"a, b\",1.5,-2\nc,3,40\n",
        b"date,x,y,z\n2024-01-02,1.5,-2,\n2024-01-03,3,40,7\n",
        b"y,x\n-2,1.5\n40,3\n",
        b",0,1\n0,1.5,-2\n1,3,40\n",
        b"\"\",\"a\",\"b\"\n\"1\",1.5,-2\n\"2\",3,40\n",
        b"1.5\n-2\n3\n40\n",
        b"[[1.5, -2], [3, 40]]",
        &utf16,
    ] {
        for name in ["in.csv", "IN.TXT"] {
            folder.write(name, contents);
            assert_eq!(folder.numbers("float2", name), "1.5 -2.0 3.0 40.0", "{}", contents.escape_ascii());
        }
    }
}

#[test]
fn integers_stay_exact() {
    let folder = folder();
    folder.write("in.tsv", "18446744073709551615\t1.000e+03\tTRUE");
    folder.write("in.json", "[18446744073709551615, 1e3, true]");
    for name in ["in.tsv", "in.json"] {
        assert_eq!(folder.numbers("ulong", name), "18446744073709551615 1000 1");
    }
    folder.write("in.txt", "9007199254740993.0");
    folder.refuses("long", "in.txt", "may have lost digits");
}

#[test]
fn columns_and_members_are_chosen_by_name() {
    let folder = folder();
    folder.write("in.csv", "y,x,id\n1,2,3\n4,5,6\n");
    folder.write("in.json", r#"{"y": [1, 4], "x": [2, 5]}"#);
    for name in ["in.csv", "in.json"] {
        let saxpy = kernel("saxpy", &format!("--global 2 a=10 x={name} y={name}"));
        assert_eq!(folder.webcl(&saxpy).exits(0), "y = 21.0 54.0\n");
        assert_eq!(folder.numbers("int", &format!("{name}#x")), "2 5");
        folder.refuses("int", name, "choose one with #NAME");
    }
    assert_eq!(folder.numbers("int", "int:in.csv"), "1 2 3 4 5 6");
    assert_eq!(folder.numbers("Point", "in.csv"), "2.0 1.0 5.0 4.0");
    folder.write("in.json", r#"[{"mass": 4, "position": [1, 2, 3]}, {"position": [5, 6, 7], "mass": 8}]"#);
    assert_eq!(folder.numbers("Body", "in.json"), "1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0");
    folder.write("in.json", r#"{"a \"NaN\" \\": 0, "x": [NaN, Infinity, -Infinity, "NaN", 1]}"#);
    assert_eq!(folder.numbers("float", "in.json#x"), "nan inf -inf nan 1.0");
    folder.write("in.json", r#"{"id": -8, "weight": 0.5, "tag": 7}"#);
    assert_eq!(folder.webcl(&kernel("show", "--global 1 record=in.json")).exits(0), "7 -8 0.5\n");
}

#[test]
fn a_table_that_is_in_doubt_is_refused() {
    let folder = folder();
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (name, contents, message) in [
        ("in.csv", "1,2\n3\n", "line 2 has 1 values, but the first row has 2"),
        ("in.csv", "1,,3\n", "line 1: a value is missing"),
        ("in.csv", "1,2\n,\n3,4\n", "line 2 has 0 values"),
        ("in.csv", "1\n\n3\n", "line 2: a value is missing"),
        ("in.csv", "x\n\n2\n", "line 2: a value is missing"),
        ("in.csv", "\"\"\n2\n", "line 1: a value is missing"),
        ("in.csv", "id,data\n1,2\n3,x\n", "line 3: `x` is not a number"),
        ("in.csv", "N/A\n2\n", "line 1: `N/A` is not a number"),
        ("in.csv", "1\n#N/A\n2\n", "line 2: `#N/A` is not a number"),
        ("in.csv", "$1\n2\n", "line 1: `$1` is not a number"),
        ("in.csv", "1,2\nTotal,3\n", "line 2: `Total` is not a number"),
        ("in.csv", "1,234;5\n", "`1,234` may mark decimals or thousands"),
        ("in.csv", "value\n1,5\n2,5\n", "2 values under a header of 1"),
        ("in.csv", "0,1\n0.5,1.5\n", "looks like column numbers"),
        ("in.csv", "x,y\n", "it holds no numbers"),
        ("in.txt", "1e999", "`1e999` is not a number"),
        ("in.txt", "\0\0\0\0", "it is not text"),
        ("in.json", "[[1, 2], [3]]", "does not fit the shape"),
        ("in.json", "[1, [2]]", "does not fit the shape"),
        ("in.json", "[[1], 2]", "needs an array"),
        ("in.json", "[1, null]", "`null` is not a number"),
        ("in.json", "[1, 2", "not valid JSON"),
        ("in.json", &deep, "nested too deeply"),
    ] {
        folder.write(name, contents);
        folder.refuses("float", name, message);
    }
}

#[test]
fn tables_are_saved_as_their_names_say_and_read_back() {
    let folder = folder();
    for (ty, values, name, expected) in [
        ("float2", "0.1,-0,nan,-inf", "o.csv", "0.1,-0.0\nnan,-inf\n"),
        ("float2", "0.1,-0,nan,-inf", "o.json", "[[0.1, -0.0],\n [\"nan\", \"-inf\"]]\n"),
        ("int3", "1,2,3", "o.TSV", "1\t2\t3\n"),
        ("double", "0.30000000000000004,1e300", "o.txt", "0.30000000000000004\n1e300\n"),
        ("Body", "1,2,3,4", "o.csv", "position[0],position[1],position[2],mass\n1.0,2.0,3.0,4.0\n"),
        ("Body", "1,2,3,4", "o.json", "[{\"position\": [1.0, 2.0, 3.0], \"mass\": 4.0}]\n"),
        (
            "Box",
            "range:1",
            "o.csv",
            "corners[0].x,corners[0].y,corners[1].x,corners[1].y,sizes[0],sizes[1]\n0.0,1.0,2.0,3.0,4,5\n",
        ),
    ] {
        assert_eq!(String::from_utf8(folder.saved(ty, values, name)).unwrap(), expected);
        assert_eq!(folder.saved(ty, name, "again.bin"), folder.saved(ty, values, "first.bin"));
    }
}
