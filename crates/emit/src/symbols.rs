//! The names in an object's symbol table, and the checks on them.

use wavelift_ir::{Error, Loc};

/// The symbol of the descriptor of the kernel with this name.
pub(crate) fn descriptor_symbol(kernel: &str) -> String {
    [kernel, ".kd"].concat()
}

/// An error about the kernel or variable with this name.
pub(crate) fn refuse<T>(name: &str, why: &str) -> Result<T, Error> {
    Err(Error::new(Loc::NONE, format!("`{}` {why}", name.escape_debug())))
}

/// Refuses names that cannot be the global symbols of one object.
pub(crate) fn check_names(mut names: Vec<String>) -> Result<(), Error> {
    names.sort_unstable();
    if let Some(name) = names.iter().find(|name| name.is_empty() || name.contains(char::is_control)) {
        return refuse(name, "cannot be a symbol: it is empty or has a control character");
    }
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => refuse(&pair[0], "names two symbols"),
        None => Ok(()),
    }
}
