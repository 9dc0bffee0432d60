//! Links the command on Linux so that it starts soon. The loader's work would take longer than most compiles do.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    // A static build has no loader, and is `-static-pie`, which these flags would contradict.
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if target.ends_with("-linux-gnu") && !is_static {
        // At a fixed address, there are no tables to relocate.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is no libgcc_s to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
