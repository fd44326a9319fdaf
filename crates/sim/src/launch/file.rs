//! Parses launches as people write them, in a JSON launch file or as words on a command line. Both have the
//! same forms of argument; `docs/simulator.md` lists them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wavelift_ir::limits;

use super::npy::{self, Layout};
use super::{Arg, Element, Launch};
use crate::{Error, Texture};

/// The largest buffer, in bytes.
const MAX_BUFFER: usize = 1 << 30;

/// A launch, with what its author said about each buffer's type and destination.
#[derive(Debug)]
pub struct Request {
    /// What to run.
    pub launch: Launch,
    notes: Vec<Note>,
}

/// What is known of an argument besides its bytes: its type and shape, and the file to save it to.
#[derive(Debug, Default)]
struct Note {
    layout: Option<Layout>,
    save: Option<PathBuf>,
}

/// One launch of a launch file.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    kernel: String,
    grid: Vec<u32>,
    workgroup: Vec<u32>,
    #[serde(default)]
    args: Vec<Map<String, Value>>,
}

/// Reads a JSON list of launches. Each one's buffers are read when the iterator reaches it, so that it can
/// use what an earlier one saved.
pub fn read_launch_file(path: &Path) -> Result<impl Iterator<Item = Result<Request, Error>>, Error> {
    let invalid = move |why: String| Error::Launch(format!("{}: {why}", path.display()));
    let text = read_at_most(path, limits::TEXT_BYTES).map_err(|error| invalid(error.to_string()))?;
    let json = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    let entries: Vec<Entry> =
        serde_json::from_slice(json).map_err(|error| invalid(format!("not a list of launches: {error}")))?;
    let folder = path.parent().unwrap_or(Path::new(""));
    Ok(entries.into_iter().enumerate().map(move |(number, entry)| {
        let args = entry.args.iter().map(|fields| json_arg(fields, folder));
        Request::new(&entry.kernel, &entry.grid, &entry.workgroup, args)
            .map_err(|error| invalid(format!("launch {number}: {error}")))
    }))
}

impl Request {
    /// A launch whose arguments are written as on the command line.
    ///
    /// | Word | Argument |
    /// |---|---|
    /// | `f32:2.5`, `i32:1,2` | a scalar or vector value |
    /// | `f32[]:1,2,3` | a buffer with these elements |
    /// | `f32[64]`, `f32[64]:1,2` | a buffer of 64 zeros, or of these elements repeated |
    /// | `@x.npy`, `@x.bin` | a buffer read from a file |
    /// | `texture(4x2,linear):f32[8]` | a [texture](Texture::parse) with the elements of any such buffer |
    /// | `local:256` | a pointer to 256 bytes of LDS; as an extra last word, dynamic LDS |
    /// | `bytes:00ff` | a value in hex, in memory order |
    ///
    /// A buffer followed by `=PATH` is saved there.
    pub fn from_words(
        kernel: &str,
        grid: &[u32],
        workgroup: &[u32],
        words: &[String],
    ) -> Result<Self, Error> {
        Self::new(kernel, grid, workgroup, words.iter().map(|word| word_arg(word)))
    }

    fn new(
        kernel: &str,
        grid: &[u32],
        workgroup: &[u32],
        parsed: impl Iterator<Item = Result<(Arg, Note), String>>,
    ) -> Result<Self, Error> {
        let mut args = Vec::new();
        let mut notes = Vec::new();
        for (index, outcome) in parsed.enumerate() {
            let invalid = |why: &str| Error::Launch(format!("argument {index}: {why}"));
            let (arg, note) = outcome.map_err(|why| invalid(&why))?;
            if note.save.is_some() && !matches!(arg, Arg::Buffer(_) | Arg::Texture(..)) {
                return Err(invalid("only a buffer can be saved"));
            }
            args.push(arg);
            notes.push(note);
        }
        Ok(Self { launch: Launch::new(kernel, grid, workgroup, args)?, notes })
    }

    /// The files to write once the launch has run, with their contents.
    pub fn files(&self) -> impl Iterator<Item = (&Path, Vec<u8>)> {
        self.notes.iter().enumerate().filter_map(|(index, note)| {
            let path = note.save.as_deref()?;
            let bytes = self.launch.buffer(index)?;
            let untyped = Layout { element: Element::Unsigned(1), shape: vec![bytes.len()] };
            let layout = note.layout.as_ref().unwrap_or(&untyped);
            Some((path, if is_npy(path) { npy::write(layout, bytes) } else { bytes.to_vec() }))
        })
    }

    /// The element type of argument `index`, if it is a buffer that is not saved. Raw files count as bytes.
    pub fn unsaved_element(&self, index: usize) -> Option<Element> {
        let note = self.notes.get(index).filter(|note| note.save.is_none())?;
        self.launch.buffer(index)?;
        Some(note.layout.as_ref().map_or(Element::Unsigned(1), |layout| layout.element))
    }
}

fn json_arg(fields: &Map<String, Value>, folder: &Path) -> Result<(Arg, Note), String> {
    let path = |value: &Value| value.as_str().map(|name| folder.join(name)).ok_or("a path must be a string");
    let mut sources = fields.iter().filter(|(key, _)| *key != "save" && *key != "texture");
    let (Some((key, value)), None) = (sources.next(), sources.next()) else {
        return Err(
            "it needs exactly one of `file`, `bytes`, `local` or a type, and may have `save` and `texture`"
                .into(),
        );
    };
    let (arg, layout) = match key.as_str() {
        "file" => file_arg(&path(value)?)?,
        _ => typed_arg(key, Some(&json_text(value)))?,
    };
    let arg = as_texture(arg, layout.as_ref(), fields.get("texture").map(json_text).as_deref())?;
    Ok((arg, Note { layout, save: fields.get("save").map(path).transpose()? }))
}

/// A JSON value as the command line would spell it.
fn json_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(json_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

fn word_arg(word: &str) -> Result<(Arg, Note), String> {
    let (source, save) = match word.split_once('=') {
        Some((source, save)) => (source, Some(save.into())),
        None => (word, None),
    };
    let texture = source.strip_prefix("texture(").and_then(|rest| rest.split_once("):"));
    let source = texture.map_or(source, |(_, buffer)| buffer);
    let (arg, layout) = match (source.strip_prefix('@'), source.split_once(':')) {
        (Some(path), _) => file_arg(Path::new(path))?,
        (None, Some((kind, values))) => typed_arg(kind, Some(values))?,
        (None, None) => typed_arg(source, None)?,
    };
    let arg = as_texture(arg, layout.as_ref(), texture.map(|(description, _)| description))?;
    Ok((arg, Note { layout, save }))
}

/// Makes the buffer `arg` a texture, if there is a `description` of one. A raw file holds bytes.
fn as_texture(arg: Arg, layout: Option<&Layout>, description: Option<&str>) -> Result<Arg, String> {
    let Some(description) = description else { return Ok(arg) };
    let Arg::Buffer(texels) = arg else { return Err("only a buffer can be a texture".into()) };
    let element = layout.map_or(Element::Unsigned(1), |layout| layout.element);
    let texture = Texture::parse(description, element, texels.len())?;
    Ok(Arg::Texture(texels, texture))
}

/// Reads a file of at most `limit` bytes. A pipe has no length to check first, so the read is bounded too.
fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut contents = Vec::new();
    if file.metadata()?.len() > limit as u64
        || file.take(limit as u64 + 1).read_to_end(&mut contents)? > limit
    {
        return Err(io::Error::other(format!("it is longer than the limit of {} MiB", limit >> 20)));
    }
    Ok(contents)
}

fn file_arg(path: &Path) -> Result<(Arg, Option<Layout>), String> {
    let unreadable = |why: String| format!("cannot read {}: {why}", path.display());
    let file = read_at_most(path, MAX_BUFFER).map_err(|error| unreadable(error.to_string()))?;
    if !is_npy(path) {
        return Ok((Arg::Buffer(file), None));
    }
    let (layout, data) = npy::read(&file).map_err(unreadable)?;
    Ok((Arg::Buffer(data.to_vec()), Some(layout)))
}

/// An argument given as a kind, such as `local`, `f32` or `f32[8]`, and a list of values.
fn typed_arg(kind: &str, values: Option<&str>) -> Result<(Arg, Option<Layout>), String> {
    let values = values.filter(|values| !values.trim().is_empty());
    if let Some((element, count)) = kind.strip_suffix(']').and_then(|kind| kind.split_once('[')) {
        return buffer_arg(Element::named(element)?, count, values);
    }
    let values =
        values.ok_or_else(|| format!("`{kind}` has no value; try `f32:1.5`, `f32[8]` or `@FILE`"))?;
    let arg = match kind {
        "local" => Arg::Local(values.parse().map_err(|_| format!("`{values}` is not a number of bytes"))?),
        "bytes" => {
            Arg::Bytes(from_hex(values).ok_or_else(|| format!("`{values}` is not pairs of hex digits"))?)
        }
        _ => Arg::Bytes(elements(Element::named(kind)?, values)?),
    };
    Ok((arg, None))
}

fn buffer_arg(element: Element, count: &str, values: Option<&str>) -> Result<(Arg, Option<Layout>), String> {
    let pattern = elements(element, values.unwrap_or("0"))?;
    let given = pattern.len() / element.size();
    let count = match count {
        "" if values.is_some() => given,
        _ => count.parse().map_err(|_| format!("`[{count}]` is not a number of elements"))?,
    };
    if count > MAX_BUFFER / element.size() {
        return Err("a buffer holds at most 1 GiB".into());
    }
    if values.is_some() && given > count {
        return Err(format!("{given} values do not fit in {count} elements"));
    }
    let bytes = pattern.into_iter().cycle().take(count * element.size()).collect();
    Ok((Arg::Buffer(bytes), Some(Layout { element, shape: vec![count] })))
}

fn elements(element: Element, values: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    for value in values.split(',') {
        element.parse_into(value, &mut bytes)?;
    }
    Ok(bytes)
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digits: Vec<u8> = text.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
    if !digits.len().is_multiple_of(2) {
        return None;
    }
    Some(digits.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect())
}

fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}
