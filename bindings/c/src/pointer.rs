//! Conversions between C's pointers and Rust's strings and slices. NULL always stands for an empty one.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};

/// The string at `text`; an empty one for null.
///
/// # Safety
/// `text` is null or ends in a zero byte.
pub unsafe fn string<'a>(text: *const c_char) -> Cow<'a, str> {
    if text.is_null() { "".into() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy() }
}

/// The bytes at `data`; none for null.
///
/// # Safety
/// `data` is null or has `size` bytes.
pub unsafe fn bytes<'a>(data: *const c_void, size: usize) -> &'a [u8] {
    if data.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(data.cast(), size) } }
}

/// `text` for C, with any zero byte spelled as in IR.
pub fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', "\\00")).unwrap_or_default()
}
