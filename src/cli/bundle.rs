//! Clang's offload bundle: one file with a code object for each of several processors.
//!
//! After the magic string come a count, and for each entry its offset, its size and its id with the id's length.
//! Every number is 64 bits, little-endian. A HIP program keeps a bundle for each source file in one section.

use object::{Object, ObjectSection};
use wavelift::{Output, Target};

/// How the name of a bundle ends.
pub const EXTENSION: &str = "hipfb";

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const SECTION: &str = ".hip_fatbin";
/// The first entry is the host's. It is empty, and no runtime reads it.
const HOST_ID: &str = "host-x86_64-unknown-linux-gnu-";
/// The id of a code object is this, and then its target id.
const DEVICE_ID: &str = "hipv4-amdgcn-amd-amdhsa--";
/// The runtime maps a code object where it lies, so each starts on a page.
const ALIGN: usize = 4096;
const NUMBER_BYTES: usize = 8;

/// The bundle of these code objects.
pub fn write(outputs: &[Output]) -> Vec<u8> {
    let mut entries = vec![(HOST_ID.to_owned(), &[][..])];
    entries.extend(outputs.iter().map(|output| (format!("{DEVICE_ID}{}", output.target), &output.bytes[..])));
    let table_bytes: usize = entries.iter().map(|(id, _)| 3 * NUMBER_BYTES + id.len()).sum();

    let mut header = MAGIC.to_vec();
    header.extend((entries.len() as u64).to_le_bytes());
    let mut bundle = vec![0; header.len() + table_bytes];
    for (id, contents) in entries {
        bundle.resize(bundle.len().next_multiple_of(ALIGN), 0);
        for number in [bundle.len(), contents.len(), id.len()] {
            header.extend((number as u64).to_le_bytes());
        }
        header.extend(id.as_bytes());
        bundle.extend(contents);
    }
    bundle[..header.len()].copy_from_slice(&header);
    bundle
}

/// A code object in a bundle.
struct Entry<'a> {
    /// Its target id, such as `gfx90a:xnack-`.
    target: &'a str,
    contents: &'a [u8],
}

/// The code objects of a bundle, or of all the bundles in a program for the host. `None` for any other file.
fn read(file: &[u8]) -> Result<Option<Vec<Entry<'_>>>, String> {
    let is_bundle = |bytes: &[u8]| bytes.starts_with(MAGIC) || bytes.starts_with(COMPRESSED_MAGIC);
    let Some(mut rest) = embedded(file).or(is_bundle(file).then_some(file)) else { return Ok(None) };
    let mut entries = Vec::new();
    // Zeros pad each bundle to the start of the next.
    while let Some(start) = rest.iter().position(|&byte| byte != 0) {
        rest = &rest[start..];
        if rest.starts_with(COMPRESSED_MAGIC) {
            return Err("the offload bundle is compressed; build it with --no-offload-compress".into());
        }
        let length = read_one(rest, &mut entries).ok_or("the offload bundle is damaged")?;
        rest = &rest[length..];
    }
    Ok(Some(entries))
}

/// The programs in `file`: its code objects for `target` if it holds bundles, and otherwise the file itself.
pub fn programs(file: &[u8], target: Option<Target>) -> Result<Vec<&[u8]>, String> {
    let Some(entries) = read(file)? else { return Ok(vec![file]) };
    let mut ids: Vec<_> = entries.iter().map(|entry| entry.target).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut chosen = ids.clone();
    if let Some(target) = target {
        // A processor's name alone stands for any of its modes, unless some code has exactly that id.
        let id = target.to_string();
        let is_exact = id != target.name() || ids.contains(&target.name());
        chosen.retain(|&known| if is_exact { known == id } else { known.split(':').next() == Some(&id) });
    }
    match chosen[..] {
        [id] => Ok(entries.iter().filter(|entry| entry.target == id).map(|entry| entry.contents).collect()),
        _ if ids.is_empty() => Err("the offload bundle has no code for amdgcn".into()),
        _ => Err(format!("choose with --mcpu among the code for {}", ids.join(", ").escape_debug())),
    }
}

/// The section in which a program for the host keeps its bundles.
fn embedded(file: &[u8]) -> Option<&[u8]> {
    object::File::parse(file).ok()?.section_by_name(SECTION)?.data().ok()
}

/// Adds the code objects of the bundle that `bytes` starts with to `entries`, and returns its length.
fn read_one<'a>(bytes: &'a [u8], entries: &mut Vec<Entry<'a>>) -> Option<usize> {
    let mut header = bytes.strip_prefix(MAGIC)?;
    let mut end = 0;
    for _ in 0..take_number(&mut header)? {
        let offset = take_number(&mut header)?;
        let size = take_number(&mut header)?;
        let id_length = take_number(&mut header)?;
        let id = str::from_utf8(header.split_off(..id_length)?).ok()?;
        let contents = bytes.get(offset..)?.get(..size)?;
        end = end.max(offset + size);
        if let Some((_kind, target)) = id.split_once("-amdgcn-amd-amdhsa-") {
            entries.push(Entry { target: target.trim_start_matches('-'), contents });
        }
    }
    Some(end.max(bytes.len() - header.len()))
}

fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let number = bytes.split_off(..NUMBER_BYTES)?.try_into().ok()?;
    u64::from_le_bytes(number).try_into().ok()
}
