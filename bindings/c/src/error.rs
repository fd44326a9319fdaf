//! The error object of the C interface. A call that fails stores one through its last argument, and the caller
//! frees it.

use std::ffi::{CString, c_char};

use wavelift::ErrorKind;

use crate::pointer::terminated;

/// Whose fault an error is.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum WaveliftErrorKind {
    /// The input cannot be read.
    Input,
    /// The options or arguments are wrong.
    Options,
    /// The input is sound, but the target lacks an operation or a resource that it needs.
    Target,
    /// A bug in wavelift.
    Internal,
    /// A kernel that was run broke a rule.
    Fault,
}

/// Why a call failed.
pub struct WaveliftError {
    kind: WaveliftErrorKind,
    message: CString,
    line: usize,
}

impl WaveliftError {
    pub(crate) fn new(kind: WaveliftErrorKind, message: impl ToString) -> Self {
        Self { kind, message: terminated(&message.to_string()), line: 0 }
    }

    pub(crate) fn of_compiler(error: &wavelift::Error, name: &str) -> Self {
        let kind = match error.kind() {
            ErrorKind::Input => WaveliftErrorKind::Input,
            ErrorKind::Options => WaveliftErrorKind::Options,
            ErrorKind::Target => WaveliftErrorKind::Target,
            _ => WaveliftErrorKind::Internal,
        };
        Self {
            line: error.position().map_or(0, |position| position.line),
            ..Self::new(kind, error.render(name))
        }
    }

    /// Hands the error to the caller, unless the caller passed NULL for it.
    pub(crate) fn store(self, slot: Option<&mut *mut Self>) {
        if let Some(slot) = slot {
            *slot = Box::into_raw(Box::new(self));
        }
    }
}

/// Whose fault it is.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_error_kind(error: &WaveliftError) -> WaveliftErrorKind {
    error.kind
}

/// A report for people, which may have several lines.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_error_message(error: &WaveliftError) -> *const c_char {
    error.message.as_ptr()
}

/// The line of IR that was refused, counted from 1, or 0 if no one line was.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_error_line(error: &WaveliftError) -> usize {
    error.line
}

/// Frees an error, or does nothing for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_error_free(error: Option<Box<WaveliftError>>) {
    drop(error);
}
