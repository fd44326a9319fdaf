//! The command's inputs and outputs.
//!
//! A file is written atomically: under a temporary name first, and then renamed. So a failure leaves no partial
//! file, and damages no existing one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use wavelift_ir::collections::Lookup;
use wavelift_ir::limits;

/// Whether `path` stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// An input's name in messages.
pub fn shown(input: &Path) -> String {
    if is_stream(input) { "<stdin>".into() } else { input.display().to_string() }
}

/// Replaces `text` by the input, or by just enough of it for the reader to see that it is too long.
pub fn read(input: &Path, text: &mut Vec<u8>) -> io::Result<()> {
    let limit = limits::TEXT_BYTES as u64 + 1;
    text.clear();
    if is_stream(input) {
        io::stdin().take(limit).read_to_end(text)?;
        return Ok(());
    }
    let file = File::open(input)?;
    text.reserve(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit).read_to_end(text)?;
    Ok(())
}

/// The whole of an object or a text to run or print.
pub fn read_program(input: &Path) -> Result<Vec<u8>, String> {
    let name = shown(input);
    let mut contents = Vec::new();
    read(input, &mut contents).map_err(|error| format!("cannot read {name}: {error}"))?;
    if contents.len() > limits::TEXT_BYTES {
        return Err(format!("{name} is longer than the limit of {} MiB", limits::TEXT_BYTES >> 20));
    }
    Ok(contents)
}

/// Writes to standard output.
pub fn print(text: &str) -> Result<(), String> {
    Destination::Stdout.write(text.as_bytes()).map_err(|error| cannot_print(&error))
}

pub fn cannot_print(error: &io::Error) -> String {
    format!("cannot write {}: {error}", Destination::Stdout)
}

/// Where an output goes.
#[derive(PartialEq)]
pub enum Destination {
    Stdout,
    /// A file, which is replaced in one step.
    File(PathBuf),
    /// Something that must not be replaced, such as a pipe.
    Device(PathBuf),
}

impl Destination {
    /// The destination that the user named for `input`. A link is followed.
    pub fn chosen(output: &Path, input: &Path) -> Result<Self, String> {
        if is_stream(output) {
            return Ok(Self::Stdout);
        }
        if output.exists() && !output.is_file() {
            return Ok(Self::Device(output.into()));
        }
        match output.canonicalize() {
            Ok(real) if input.canonicalize().is_ok_and(|input| input == real) => {
                Err(format!("the output would overwrite the input {}", input.display()))
            }
            real => Ok(Self::File(real.unwrap_or_else(|_| output.into()))),
        }
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Self::Device(path) => fs::write(path, bytes),
            Self::File(path) => {
                let temporary = temporary_beside(path);
                let written = File::create_new(&temporary)?.write_all(bytes);
                let outcome = written.and_then(|()| fs::rename(&temporary, path));
                if outcome.is_err() {
                    // The first error is the one to report.
                    fs::remove_file(&temporary).ok();
                }
                outcome
            }
        }
    }
}

/// A path that no other write uses. It does not extend the name of `path`, which may be as long as a name can be.
fn temporary_beside(path: &Path) -> PathBuf {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    path.with_file_name(format!(".wavelift.{}.{number}.tmp", std::process::id()))
}

impl std::fmt::Display for Destination {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Stdout => out.write_str("standard output"),
            Self::File(path) | Self::Device(path) => path.display().fmt(out),
        }
    }
}

/// For each input, the file in `folder` with its stem and `extension`. The folder is made if need be.
pub fn in_folder(
    folder: Option<&Path>,
    inputs: &[PathBuf],
    extension: &str,
) -> Result<Vec<Destination>, String> {
    let folder = folder.unwrap_or(Path::new(""));
    let mut sources = Lookup::default();
    let mut destinations = Vec::new();
    for input in inputs {
        let stem = if is_stream(input) { Some("stdin".as_ref()) } else { input.file_stem() };
        let mut name = stem.ok_or_else(|| format!("{} names no file", input.display()))?.to_owned();
        name.push(format!(".{extension}"));
        let output = folder.join(&name);
        if let Some(other) = sources.insert(name, input) {
            let other = shown(other);
            let input = shown(input);
            let output = output.display();
            return Err(format!("{other} and {input} would both be compiled to {output}"));
        }
        destinations.push(Destination::File(output));
    }
    // No output may overwrite an input.
    for input in inputs {
        if let Some(name) = input.file_name().filter(|&name| sources.get(name).is_some()) {
            Destination::chosen(&folder.join(name), input)?;
        }
    }
    fs::create_dir_all(folder)
        .map_err(|error| format!("cannot make the folder {}: {error}", folder.display()))?;
    Ok(destinations)
}
