//! The buffered form of `printf`: the kernel appends records to a buffer, and the host formats them once it has ended.
//!
//! The buffer starts with two 32-bit words, the bytes that are used and those that there is room for. The formats are
//! in the code object's metadata, as `NUMBER:COUNT:SIZE:...:TEXT`.
//!
//! | Language | A format | A record |
//! |---|---|---|
//! | OpenCL | has a number, and the size of each argument | that number, and the arguments |
//! | HIP | has the number 0, and `HASH,` before its text | its size and flags, the hash or the text, and the arguments |

use std::collections::VecDeque;

use super::hostcall::Words;
use super::map;
use crate::float::Format;
use crate::memory::Global;
use crate::printf::{self, Arguments, Printed, Stream};

const BUFFER_BYTES: usize = 4 << 20;
const HEADER_BYTES: usize = 8;

/// A format from the metadata.
#[derive(Debug)]
struct Listed {
    number: u32,
    sizes: Vec<usize>,
    text: String,
}

impl Listed {
    fn parse(entry: &str) -> Option<Self> {
        let (number, rest) = entry.split_once(':')?;
        let (count, rest) = rest.split_once(':')?;
        let count: u16 = count.parse().ok()?;
        let mut fields = rest.splitn(usize::from(count) + 1, ':');
        let sizes =
            fields.by_ref().take(count.into()).map(|size| size.parse().ok()).collect::<Option<_>>()?;
        Some(Self { number: number.parse().ok()?, sizes, text: fields.next()?.into() })
    }
}

/// Maps an empty buffer, and gives its address.
pub fn start(global: &mut Global) -> u64 {
    let mut bytes = vec![0; BUFFER_BYTES];
    bytes[4..HEADER_BYTES].copy_from_slice(&((BUFFER_BYTES - HEADER_BYTES) as u32).to_le_bytes());
    map("the printf buffer", bytes, global)
}

/// Formats the records in `buffer`. Nothing can follow one that is malformed, since its length is not known.
pub fn print(buffer: &[u8], formats: &[String], printed: &mut Printed) {
    let formats: Vec<_> = formats.iter().filter_map(|entry| Listed::parse(entry)).collect();
    let is_opencl = formats.iter().any(|format| format.number != 0);
    let next_record = if is_opencl { opencl_record } else { hip_record };
    let (mut header, all) = buffer.split_at(HEADER_BYTES);
    let used = take_word(&mut header).unwrap_or(0) as usize;
    let mut records = &all[..used.min(all.len())];
    while !records.is_empty() {
        match next_record(&mut records, &formats) {
            Some((stream, text)) => printed.push(stream, &text),
            None => return printed.push(Stream::Stderr, b"[the rest of the printf buffer is malformed]\n"),
        }
    }
}

fn hip_record(records: &mut &[u8], formats: &[Listed]) -> Option<(Stream, Vec<u8>)> {
    const TO_STDERR: u32 = 1;
    const HAS_HASH: u32 = 2;
    let control = take_word(records)?;
    let mut words = Words(records.split_off(..((control >> 2) as usize).checked_sub(4)?)?);
    let template =
        if control & HAS_HASH == 0 { words.string()? } else { hashed(words.integer(8)?, formats)?.into() };
    let stream = if control & TO_STDERR == 0 { Stream::Stdout } else { Stream::Stderr };
    Some((stream, printf::format(&template, &mut words)))
}

/// The text of the format with this `hash`.
fn hashed(hash: u64, formats: &[Listed]) -> Option<&str> {
    let mut split = formats.iter().filter_map(|format| format.text.split_once(','));
    split.find(|(digits, _)| u64::from_str_radix(digits, 16) == Ok(hash)).map(|(_, text)| text)
}

fn opencl_record(records: &mut &[u8], formats: &[Listed]) -> Option<(Stream, Vec<u8>)> {
    let number = take_word(records)?;
    let format = formats.iter().find(|format| format.number == number)?;
    let arguments = format.sizes.iter().map(|&size| records.split_off(..size)).collect::<Option<_>>()?;
    Some((Stream::Stdout, printf::format(unescaped(&format.text).as_bytes(), &mut SizedArguments(arguments))))
}

fn take_word(bytes: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?))
}

/// LLVM escapes the control characters and the colons in an OpenCL format.
fn unescaped(text: &str) -> String {
    const ESCAPES: [(&str, &str); 7] = [
        ("\\a", "\x07"),
        ("\\b", "\x08"),
        ("\\f", "\x0c"),
        ("\\n", "\n"),
        ("\\r", "\r"),
        ("\\v", "\x0b"),
        ("\\72", ":"),
    ];
    ESCAPES.iter().fold(text.into(), |text, (escape, plain)| text.replace(escape, plain))
}

/// The arguments of OpenCL's `printf`, each with the size that the format lists.
struct SizedArguments<'a>(VecDeque<&'a [u8]>);

impl Arguments for SizedArguments<'_> {
    fn integer(&mut self, _: usize) -> Option<u64> {
        Some(self.0.pop_front()?.iter().take(8).rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn string(&mut self) -> Option<Vec<u8>> {
        Some(self.0.pop_front()?.iter().copied().take_while(|&byte| byte != 0).collect())
    }

    fn float(&mut self) -> Option<f64> {
        let format = match self.0.front()?.len() {
            2 => Format::F16,
            4 => Format::F32,
            _ => Format::F64,
        };
        Some(format.decode(self.integer(8)?))
    }

    fn split_vector(&mut self, elements: usize) {
        let Some(vector) = self.0.pop_front() else { return };
        // Three elements take the room of four.
        let size = (vector.len() / elements.next_power_of_two()).max(1);
        for element in vector.chunks(size).take(elements).rev() {
            self.0.push_front(element);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(format: &str, records: &[u32]) -> Printed {
        let header = [4 * records.len() as u32, 0];
        let buffer: Vec<u8> = header.iter().chain(records).flat_map(|word| word.to_le_bytes()).collect();
        let mut printed = Printed::default();
        print(&buffer, &[format.into()], &mut printed);
        printed
    }

    #[test]
    fn both_kinds_of_record_are_printed() {
        assert_eq!(printed("0:0:abc,x: %d\n", &[20 << 2 | 2, 0xabc, 0, 7, 0]).stdout, "x: 7\n");
        assert_eq!(printed("0:0:abc,", &[12 << 2 | 1, u32::from_le_bytes(*b"bad\0"), 0]).stderr, "bad");
        assert_eq!(printed("1:2:4:8:%.1f\\72%v2hld\\n", &[1, 1.5f32.to_bits(), 3, 4]).stdout, "1.5:3,4\n");
        assert!(printed("1:0:a", &[2]).stderr.contains("malformed"));
    }
}
