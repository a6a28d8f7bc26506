fn main() {
    // The binary embeds this folder.
    println!("cargo::rerun-if-changed=workloads");
}
