//! Appending to a `String`, which cannot fail.

/// As `write!`, to a `String`.
macro_rules! append {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        write!($out, $($format)*).expect("writing to a string cannot fail")
    }};
}
pub(crate) use append;

/// Appends `number` in decimal, without the cost of formatting.
pub(crate) fn push_number(out: &mut String, number: u64) {
    push_short(out, itoa::Buffer::new().format(number));
}

/// Appends a few ASCII characters. For so few, this is quicker than a call to copy them.
pub(crate) fn push_short(out: &mut String, text: &str) {
    for byte in text.bytes() {
        // The mask shows the compiler that the character takes one byte.
        out.push((byte & 0x7f).into());
    }
}
