//! Small changes to a text, of the kinds that leave it readable often enough to reach the passes.

use crate::random::Dice;

#[rustfmt::skip]
const NUMBERS: [&str; 24] = [
    "0", "1", "2", "3", "4", "5", "7", "8", "16", "31", "32", "33", "64", "65", "128", "255", "256", "1024", "65535",
    "2147483647", "2147483648", "4294967295", "9223372036854775807", "18446744073709551615",
];

#[rustfmt::skip]
const TYPES: [&str; 24] = [
    "i1", "i3", "i8", "i16", "i24", "i32", "i64", "i65", "i128", "half", "bfloat", "float", "double", "ptr",
    "<1 x i32>", "<3 x i1>", "<3 x i8>", "<2 x half>", "<5 x float>", "<2 x i64>", "<2 x ptr>", "[0 x i8]", "{}",
    "{ i8, [2 x float] }",
];

const CONSTANTS: [&str; 7] = ["undef", "poison", "zeroinitializer", "null", "0", "1", "-1"];

/// `text` with one change.
pub fn in_text(text: &str, dice: &mut Dice) -> String {
    if text.is_empty() {
        String::new()
    } else if dice.one_in(4) {
        in_lines(text.split_inclusive('\n').collect(), dice)
    } else {
        in_words(words(text), dice)
    }
}

/// `text` with a line or a word of `other`. A line gets the names of values that `text` has before it.
pub fn borrowing(text: &str, other: &str, dice: &mut Dice) -> String {
    let [mut lines, others] = [text, other].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if lines.is_empty() || others.is_empty() {
        return text.into();
    } else if dice.one_in(3) {
        let mut own = words(text);
        let at = place(&own, dice);
        own[at] = resembling(own[at], &words(other), dice);
        return own.concat();
    }
    let at = place(&lines, dice);
    let borrowed = dice.pick(&others);
    let earlier: Vec<_> = lines[..=at].iter().rev().take(8).flat_map(|line| words(line)).collect();
    let (result, operation) = borrowed.split_once(" = ").unwrap_or(("", borrowed));
    let rename = |word| if str::starts_with(word, '%') { resembling(word, &earlier, dice) } else { word };
    let operation: String = words(operation).into_iter().map(rename).collect();
    // Only a result that keeps its name is used.
    let line = match lines[at].split_once(" = ") {
        Some((own, _)) if !result.is_empty() => format!("{own} = {operation}"),
        _ => format!("{operation}{}", lines[at]),
    };
    lines[at] = &line;
    lines.concat()
}

/// One of `words` that starts as `word` does, or else `word`.
fn resembling<'a>(word: &'a str, words: &[&'a str], dice: &mut Dice) -> &'a str {
    let start = &word.as_bytes()[..word.len().min(dice.pick(&[1, 1, 2, 5]))];
    let alike: Vec<_> = words.iter().copied().filter(|other| other.as_bytes().starts_with(start)).collect();
    if alike.is_empty() { word } else { dice.pick(&alike) }
}

fn place(parts: &[&str], dice: &mut Dice) -> usize {
    dice.below(parts.len() as u32) as usize
}

fn in_lines(mut lines: Vec<&str>, dice: &mut Dice) -> String {
    let at = place(&lines, dice);
    let other = place(&lines, dice);
    match dice.below(4) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, lines[other]),
        2 => lines.swap(at, other),
        _ => lines.swap(at, at.saturating_sub(1)),
    }
    lines.concat()
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "%_.".contains(letter)
}

/// The words, and what is between them.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let is_word = rest.starts_with(is_in_word);
        let end = rest.find(|letter| is_in_word(letter) != is_word).unwrap_or(rest.len());
        words.push(&rest[..end]);
        rest = &rest[end..];
    }
    words
}

fn in_words(mut words: Vec<&str>, dice: &mut Dice) -> String {
    let at = place(&words, dice);
    let at = if words[at].starts_with(is_in_word) { at } else { at.saturating_sub(1) };
    let old = words[at];
    let is_type = TYPES.contains(&old);
    let new = match dice.below(8) {
        0 => dice.pick(&words),
        1 if old.starts_with('%') => dice.pick(&CONSTANTS),
        _ if is_type => dice.pick(&TYPES),
        _ if old.starts_with(|first: char| first.is_ascii_digit()) => dice.pick(&NUMBERS),
        _ => resembling(old, &words, dice),
    };
    // A type has to agree with its other mentions.
    if is_type != dice.one_in(8) {
        words.iter_mut().filter(|word| **word == old).for_each(|word| *word = new);
    }
    words[at] = new;
    words.concat()
}

/// Changes some of six neighbouring bits, which is about one operand of bitcode.
pub fn in_bits(bytes: &mut [u8], dice: &mut Dice) {
    let Some(start) = dice.next().checked_rem(8 * bytes.len() as u64) else { return };
    let pattern = 1 | dice.next();
    for bit in (0..6).filter(|bit| pattern >> bit & 1 == 1).map(|bit| (start + bit) as usize) {
        if let Some(byte) = bytes.get_mut(bit / 8) {
            *byte ^= 1 << (bit % 8);
        }
    }
}
