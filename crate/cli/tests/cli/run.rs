//! `run`, with values from the command line.

use crate::Folder;

const KERNELS: &str = "
typedef struct { float x, y; } Point;
typedef struct { float3 position; float mass; } Body;
typedef struct { uchar tag; int id; double weight; } Record;
typedef struct { Point corners[2]; short sizes[2]; } Box;
typedef union { int whole; float real; } Either;
kernel void show(Record record) { printf(\"%d %d %g\\n\", record.tag, record.id, record.weight); }
kernel void saxpy(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }
kernel void keep(global T *data) {}
kernel void shift(int3 by, global int3 *points) { points[get_global_id(0)] += by; printf(\"moved\\n\"); }
kernel void reverse(global int *data, local int *tile) {
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void slide(read_only image2d_t src, sampler_t s, write_only image2d_t dst) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(dst, at, read_imagef(src, s, at + (int2)(1, 0)));
}";

pub fn folder() -> Folder {
    Folder::with(&[("k.cl", KERNELS)])
}

pub fn kernel(name: &str, args: &str) -> String {
    format!("run k.cl -DT=int --kernel {name} {args}")
}

/// Gives a command that passes a buffer of `ty` through a kernel unchanged.
pub fn keep(ty: &str, args: &str) -> String {
    format!("run k.cl -DT={ty} --device cpu --kernel keep --global 1 {args}")
}

impl Folder {
    /// Gives the numbers that a buffer of `ty` gets from `value`, with one space between them.
    #[track_caller]
    pub fn numbers(&self, ty: &str, value: &str) -> String {
        let printed = self.webcl(&keep(ty, &format!("data={value} --print data"))).exits(0);
        printed.split_whitespace().skip(2).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn refuses(&self, ty: &str, value: &str, message: &str) {
        self.webcl(&keep(ty, &format!("data={value}"))).fails(2, message);
    }

    /// Gives the file that a buffer of `ty` with `value` in it is saved as.
    #[track_caller]
    pub fn saved(&self, ty: &str, value: &str, name: &str) -> Vec<u8> {
        self.webcl(&keep(ty, &format!("data={value} --out data={name}"))).exits(0);
        self.read(name.trim_start_matches("bytes:"))
    }
}

#[test]
fn values_come_from_the_command_line() {
    let folder = folder();
    for (name, args, expected) in [
        ("saxpy", "--global 3 a=-0.5 x=range:3 y=1,2,3e2", "y = 1.0 1.5 299.0\n"),
        (
            "saxpy",
            "--global 2 --offset 1 a=2 x=1,2,3 y=zeros:3 --print x -p y",
            "x = 1.0 2.0 3.0\ny = 0.0 4.0 6.0\n",
        ),
        ("saxpy", "--global 2 a=2 x=1,2 --print y", "y = 2.0 4.0\n"),
        ("shift", "--global 2 by=1,2,3 points=0,0,0,-9,9,0", "moved\nmoved\npoints =\n  1 2 3\n  -8 11 3\n"),
        ("show", "--global 1 record=7,-8,0.5", "7 -8 0.5\n"),
        ("reverse", "--global 4 --local 2 data=1,2,3,4", "data = 2 1 4 3\n"),
    ] {
        assert_eq!(folder.webcl(&kernel(name, args)).exits(0), expected);
    }
}

#[test]
fn wrong_arguments_are_explained() {
    let folder = folder();
    for (args, message) in [
        ("", "argument `data`: needs a value"),
        ("date=1", "no argument `date`; it takes data"),
        ("data=1 data=2", "more than once"),
        ("data=1,x", "`x` is not a value of type int"),
        ("data=3000000000", "does not fit in type int"),
        ("data=zeros:0", "at least one element"),
        ("data=zeros:99999x99999", "smaller than 2 GiB"),
        ("data=missing.npy", "cannot read missing.npy"),
        ("data=1 --local 2", "does not divide"),
    ] {
        folder.webcl(&keep("int", args)).fails(2, message);
    }
    folder.refuses("float", "1e39", "does not fit in type float");
    folder.refuses("half", "70000", "does not fit in type half");
    folder.refuses("float4", "1,2,3,4,5", "5 numbers do not fill");
    folder.refuses("Point", "float:1,2,3", "12 bytes are not a whole number of structs of 8");
    folder.refuses("Either", "1,2", "say what type");
    for name in ["o.xlsx", "o.npz", "o.avif", "o.mat"] {
        folder.webcl(&keep("int", &format!("data=1 --out data={name}"))).fails(2, "use .npy");
        assert!(!folder.path(name).exists());
    }
    folder
        .webcl(&kernel("saxpy", "--global 1 a=1 x=1 y=1 -o x=o.bin -o y=./o.bin"))
        .fails(2, "saved there too");
    folder.webcl("run k.cl -DT=int --global 1").fails(2, "choose a kernel with --kernel: show, saxpy, keep");
    folder.webcl(&keep("int", "data=1 --out data=no/such/folder")).fails(1, "cannot write no/such/folder");
    folder.webcl(&keep("int", "data=1 --out data=flat.png")).fails(1, "needs a width and a height");
    folder.webcl(&keep("nonsense", "data=1")).fails(1, "nonsense");
}
