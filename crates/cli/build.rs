//! The recordings are compiled in, so the command must be rebuilt when they change.

fn main() {
    println!("cargo::rerun-if-changed=../../public/recordings");
}
