//! Makes wavelift the device linker of clang's HIP driver.
//!
//! With `-foffload-lto`, clang leaves device code as bitcode, and a program named `lld` generates the machine code.
//! `wavelift hip-config` puts a link of that name where clang looks first. Under that name, the command is `link`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use super::files::{self, Destination};

/// The host's linker is `ld.lld`, so this name leaves it alone.
const NAME: &str = "lld";

const CONFIG_NAME: &str = "wavelift.cfg";
const CONFIG: &str = "\
# Makes clang hand HIP's device code, as bitcode, to the wavelift that is named lld in this folder.
-B<CFGDIR>
-foffload-lto
--no-offload-new-driver
";

/// How lld's options for the target start, and ours for the same.
const TRANSLATED: [(&str, &str); 2] = [("-plugin-opt=mcpu=", "--mcpu="), ("-plugin-opt=-mattr=", "--mattr=")];
/// Options that ask for what is always done.
const IMPLIED: [&str; 5] =
    ["-shared", "--no-undefined", "--whole-archive", "--no-whole-archive", "--gc-sections"];
/// How the options start that only steer LLVM's passes, or keep their results.
const FOR_LLVM: [&str; 3] = ["-plugin-opt=", "--lto-", "-save-temps"];
/// Options of either kind whose value is the next word.
const WITH_VALUE: [&str; 3] = ["-flavor", "-m", "-mllvm"];

/// Set up a folder so that clang compiles HIP's device code with wavelift, and print the flag that makes it do so
#[derive(clap::Args)]
pub struct Args {
    /// The folder, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<ExitCode, String> {
    let config =
        set_up(&args.folder).map_err(|error| format!("cannot set up {}: {error}", args.folder.display()))?;
    files::print(&format!("--config={}\n", config.display()))?;
    Ok(ExitCode::SUCCESS)
}

/// Returns the path of the configuration file.
fn set_up(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let config = std::path::absolute(folder.join(CONFIG_NAME))?;
    let linker = folder.join(NAME).with_extension(std::env::consts::EXE_EXTENSION);
    let this_program = std::env::current_exe()?;
    if !fs::read_link(&linker).is_ok_and(|known| known == this_program) {
        // Only a link from an earlier run is replaced, and never a real linker.
        if config.exists() && linker.is_symlink() {
            fs::remove_file(&linker)?;
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(this_program, linker)?;
        #[cfg(windows)]
        std::os::windows::fs::symlink_file(this_program, linker)?;
    }
    Destination::File(config.clone()).write(CONFIG.as_bytes())?;
    Ok(config)
}

/// If `words` call this program by the linker's name, turns them into a `link` command. What is not known stays,
/// so that it is either one of our own options or refused.
pub fn translate(words: Vec<OsString>) -> Vec<OsString> {
    if words.first().and_then(|path| Path::new(path).file_stem()) != Some(OsStr::new(NAME)) {
        return words;
    }
    let mut translated = vec!["wavelift".into(), "link".into()];
    let mut words = words.into_iter().skip(1);
    while let Some(word) = words.next() {
        let text = word.to_str().unwrap_or_default();
        if let Some((theirs, ours)) = TRANSLATED.iter().find(|(theirs, _)| text.starts_with(theirs)) {
            translated.push(text.replacen(theirs, ours, 1).into());
        } else if WITH_VALUE.contains(&text) {
            words.next();
        } else if !IMPLIED.contains(&text) && !FOR_LLVM.iter().any(|start| text.starts_with(start)) {
            translated.push(word);
        }
    }
    translated
}
