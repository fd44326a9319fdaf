//! Machine IR text is refused, or else it goes through the passes that remain.

use wavelift::{FileType, Options};

use super::{Verdict, compile_or_refuse};

/// The length of `text` chooses the form of the output.
pub fn check(text: &[u8]) -> Verdict {
    let mut options = Options::default();
    options.debug_info = text.len().is_multiple_of(3);
    match text.len() % 8 {
        0 => options.file_type = FileType::Assembly,
        1 => options.stop_after = Some("relax".into()),
        _ => {}
    }
    compile_or_refuse(text, &options).map(drop)
}
