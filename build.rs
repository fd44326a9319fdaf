//! Tells the linker how to make the command start quickly. For a small kernel, starting is most of the work.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |key: &str, value: &str| env::var(key).is_ok_and(|all| all.split(',').any(|one| one == value));
    let is_glibc = has("CARGO_CFG_TARGET_OS", "linux") && has("CARGO_CFG_TARGET_ENV", "gnu");
    if is_glibc && !has("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        // At a fixed address, the tables' eleven thousand pointers need no patching.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With its own unwinder, it loads no library but libc.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state");
    }
}
