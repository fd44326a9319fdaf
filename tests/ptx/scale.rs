// A kernel in Rust. It stands in for `core`, so that only rustc itself is needed.
//
// RUSTC_BOOTSTRAP=1 rustc --target nvptx64-nvidia-cuda --crate-type lib --emit llvm-ir -O scale.rs

#![feature(no_core, lang_items, abi_ptx, link_llvm_intrinsics, intrinsics, rustc_attrs)]
#![allow(internal_features)]
#![no_core]

#[lang = "pointee_sized"]
pub trait PointeeSized {}
#[lang = "meta_sized"]
pub trait MetaSized: PointeeSized {}
#[lang = "sized"]
pub trait Sized: MetaSized {}
#[lang = "copy"]
pub trait Copy {}
impl Copy for u8 {}
impl Copy for u32 {}
impl Copy for usize {}
impl Copy for *mut u32 {}

#[rustc_intrinsic]
fn wrapping_mul<T: Copy>(a: T, b: T) -> T;
#[rustc_intrinsic]
unsafe fn offset<Pointer, Count>(pointer: Pointer, count: Count) -> Pointer;

unsafe extern "C" {
    #[link_name = "llvm.nvvm.read.ptx.sreg.tid.x"]
    fn thread_index() -> u32;
}

#[repr(C)]
pub struct Factors {
    small: u8,
    large: u32,
}

#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn scale(values: *mut u32, factors: Factors) {
    let place = offset(values, thread_index() as usize);
    *place = wrapping_mul(*place, wrapping_mul(factors.small as u32, factors.large));
}
