//! Reads and writes NumPy's `.npy` files, for arrays of plain little-endian numbers in C order.
//!
//! A file is a magic string, a version, a header that is a Python dictionary as text, and then the data.

use super::Element;
use crate::float::Format;

const MAGIC: &[u8] = b"\x93NUMPY";

/// What the bytes of a buffer mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub element: Element,
    pub shape: Vec<usize>,
}

/// Splits a file into its layout and its data.
pub(super) fn read(file: &[u8]) -> Result<(Layout, &[u8]), String> {
    let (header, data) = split(file).ok_or("it is not a .npy file, or it is cut short")?;
    let field = |key: &str, open: char, close: char| {
        let after_key = header.split_once(&format!("'{key}':")).map_or("", |split| split.1);
        let inside = after_key.trim_start().strip_prefix(open).and_then(|rest| rest.split_once(close));
        inside.map(|split| split.0).ok_or_else(|| format!("its header has no plain `{key}`"))
    };
    let element = element_of(field("descr", '\'', '\'')?)?;
    let sizes = field("shape", '(', ')')?.split(',').map(str::trim).filter(|size| !size.is_empty());
    let shape: Vec<usize> =
        sizes.map(str::parse).collect::<Result<_, _>>().or(Err("its shape is malformed"))?;
    if header.contains("'fortran_order': True") {
        return Err("it is in Fortran order; save numpy.ascontiguousarray of it".into());
    }
    let expected = shape.iter().try_fold(element.size(), |bytes, &size| bytes.checked_mul(size));
    if expected != Some(data.len()) {
        return Err(format!("its {} bytes of data do not match its shape {shape:?}", data.len()));
    }
    Ok((Layout { element, shape }, data))
}

/// The file that holds `data`. NumPy lacks `bf16`, so that is written as `u16`.
pub(super) fn write(layout: &Layout, data: &[u8]) -> Vec<u8> {
    let kind = match layout.element {
        Element::Signed(_) => 'i',
        Element::Unsigned(_) | Element::Float(Format::Bf16) => 'u',
        Element::Float(_) => 'f',
    };
    let shape: String = layout.shape.iter().map(|size| format!("{size},")).collect();
    let size = layout.element.size();
    let header = format!("{{'descr': '<{kind}{size}', 'fortran_order': False, 'shape': ({shape}), }}");
    // The header is padded with spaces, so that the data starts at a multiple of 64.
    let prefix = MAGIC.len() + 4;
    let width = (prefix + header.len() + 1).next_multiple_of(64) - prefix - 1;
    let header = format!("{header:width$}\n");
    [MAGIC, &[1, 0], &(header.len() as u16).to_le_bytes(), header.as_bytes(), data].concat()
}

/// The header and the data.
fn split(file: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match file.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((std::str::from_utf8(header).ok()?, data))
}

fn element_of(descr: &str) -> Result<Element, String> {
    match descr.as_bytes() {
        [b'<' | b'|', b'i', size @ (b'1' | b'2' | b'4' | b'8')] => Ok(Element::Signed(size - b'0')),
        [b'<' | b'|', b'u' | b'b', size @ (b'1' | b'2' | b'4' | b'8')] => Ok(Element::Unsigned(size - b'0')),
        b"<f2" => Ok(Element::Float(Format::F16)),
        b"<f4" => Ok(Element::Float(Format::F32)),
        b"<f8" => Ok(Element::Float(Format::F64)),
        _ => Err(format!("its type `{descr}` is not a little-endian integer or float")),
    }
}
