//! The searches through bytes on which the lexer is built. Each takes the rest of the text.

use crate::spelling::is_word_byte;

/// `text` from its first token on.
#[inline]
pub(super) fn next_token(text: &[u8]) -> &[u8] {
    let starts_token = |byte: &u8| !matches!(byte, b' ' | b'\n' | b'\r' | b'\t' | b';' | b'/');
    // Most tokens have one space behind them, or none.
    match text {
        [b' ', next, ..] if starts_token(next) => &text[1..],
        [next, ..] if starts_token(next) => text,
        _ => after_line_end(text),
    }
}

/// The same where more than a space comes first. That is mostly the end of a line, and the next one's indentation.
#[inline(never)]
fn after_line_end(text: &[u8]) -> &[u8] {
    match text {
        [b'\n', b' ', b' ', b'%' | b'a'..=b'z', ..] => &text[3..],
        _ => skip_space(text),
    }
}

/// `text` without the space and the comments at its start.
pub(super) fn skip_space(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            // Indentation goes in one step.
            [b'\n' | b' ', b' ', b' ', rest @ ..] => rest,
            [b' ' | b'\n' | b'\r' | b'\t', rest @ ..] => rest,
            [b';', comment @ ..] => &comment[find_any(comment, *b"\n\r")..],
            [b'/', b'*', comment @ ..] => after_block_comment(comment),
            _ => return text,
        }
    }
}

/// What follows the next `*/`. A comment that is never closed takes the rest of the text.
#[cold]
fn after_block_comment(comment: &[u8]) -> &[u8] {
    let length = comment.windows(2).position(|pair| pair == b"*/");
    length.map_or(&[], |length| &comment[length + 2..])
}

/// Whether a word that ended just before `text` would go on.
#[inline]
pub(super) fn continues_word(text: &[u8]) -> bool {
    text.first().is_some_and(|&byte| is_word_byte(byte))
}

/// The word at the start of `text`, which may be empty, and what follows it.
#[inline]
pub(super) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

/// The number at the start of `text` and what follows it, if it is a whole word of up to nine digits.
#[inline]
pub(super) fn short_number(text: &[u8]) -> Option<(u32, &[u8])> {
    let mut number = 0u32;
    for (length, &byte) in text.iter().enumerate().take(10) {
        if !byte.is_ascii_digit() {
            return (length > 0 && !is_word_byte(byte)).then(|| (number, &text[length..]));
        }
        number = number.wrapping_mul(10).wrapping_add(u32::from(byte - b'0'));
    }
    (1..10).contains(&text.len()).then_some((number, &[]))
}

/// The value and the count of the digits at the start of `text`. The value saturates.
#[inline]
pub(super) fn leading_digits(text: &[u8]) -> (u64, usize) {
    let mut number = 0u64;
    let mut length = 0;
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        length += 1;
    }
    (if length > 19 { u64::MAX } else { number }, length)
}

/// The position of the first byte that is one of `wanted`, or else the length of `text`.
///
/// Each wanted byte is compared with a whole chunk, without a branch, so that the compiler uses vector instructions.
pub(super) fn find_any<const N: usize>(text: &[u8], wanted: [u8; N]) -> usize {
    const CHUNK: usize = 16;
    let (chunks, tail) = text.as_chunks::<CHUNK>();
    for (index, chunk) in chunks.iter().enumerate() {
        let mut marks = [0u8; CHUNK];
        for one in wanted {
            for (mark, &byte) in marks.iter_mut().zip(chunk) {
                *mark |= if byte == one { 0xff } else { 0 };
            }
        }
        let marks = u128::from_le_bytes(marks);
        if marks != 0 {
            return CHUNK * index + marks.trailing_zeros() as usize / 8;
        }
    }
    CHUNK * chunks.len() + tail.iter().take_while(|byte| !wanted.contains(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_every_position() {
        for position in 0..40 {
            let mut text = [b'x'; 40];
            text[39] = b'a';
            text[position] = b'b';
            assert_eq!(find_any(&text, *b"ab"), position);
            assert_eq!(find_any(&text[..position], *b"ab"), position);
        }
    }

    #[test]
    fn a_short_number_is_a_whole_word_that_fits() {
        assert_eq!(short_number(b"999999999,"), Some((999_999_999, &b","[..])));
        assert_eq!(short_number(b"07"), Some((7, &b""[..])));
        for text in ["", ",", "1.5", "0x1", "4294967296", "1000000000 "] {
            assert_eq!(short_number(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn space_and_comments_are_skipped() {
        assert_eq!(next_token(b"\n    ; a\r\t/* b */ /*/*/c d"), b"c d");
        assert_eq!(next_token(b" / a"), b"/ a");
        assert_eq!(next_token(b" /* a"), b"");
        assert_eq!(next_token(b"; a"), b"");
    }
}
