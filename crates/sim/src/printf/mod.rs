//! C's `printf`, as the host runs it for a kernel.
//!
//! Each runtime hands over the arguments in a way of its own, so [`format`] takes them from an [`Arguments`]. The
//! text does not depend on the host's C library.

mod float;

/// The most that a width or a precision counts for.
const MAX_WIDTH: usize = 4096;
/// The most bytes of text that are kept from one launch, in each stream.
const MAX_PRINTED: usize = 64 << 20;

/// What a kernel has printed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Printed {
    /// The text of `printf`.
    pub stdout: String,
    /// The text of failed assertions.
    pub stderr: String,
}

/// Where text goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

impl Printed {
    /// Appends `text`. Bytes that are not UTF-8 become the replacement character.
    pub(crate) fn push(&mut self, stream: Stream, text: &[u8]) {
        let kept = match stream {
            Stream::Stdout => &mut self.stdout,
            Stream::Stderr => &mut self.stderr,
        };
        if kept.len() < MAX_PRINTED {
            kept.push_str(&String::from_utf8_lossy(text));
            if kept.len() >= MAX_PRINTED {
                kept.push_str("\n[the rest is left out]\n");
            }
        }
    }
}

/// The arguments after the format. Each method takes the next one, or gives `None` if there is none.
pub(crate) trait Arguments {
    /// An integer or a pointer, which C passes in 4 or 8 `bytes`.
    fn integer(&mut self, bytes: usize) -> Option<u64>;

    /// The characters of a string, without the zero that ends it.
    fn string(&mut self) -> Option<Vec<u8>>;

    fn float(&mut self) -> Option<f64> {
        self.integer(8).map(f64::from_bits)
    }

    /// Announces that the next argument is an OpenCL vector, whose `elements` will be taken one by one.
    fn split_vector(&mut self, _elements: usize) {}
}

/// A conversion specification, such as `%-8.3f`.
#[derive(Clone, Copy, Default)]
struct Specification {
    left_justified: bool,
    /// What goes before a number that is not negative.
    positive_sign: &'static str,
    alternate_form: bool,
    pads_with_zeros: bool,
    width: usize,
    precision: Option<usize>,
    /// The length of an OpenCL vector, as in `%v4d`.
    elements: Option<usize>,
    integer_bytes: usize,
    conversion: u8,
}

/// The text that `template` makes of `arguments`. A specification that is malformed, or that has no argument, is
/// copied as it stands.
pub(crate) fn format(mut template: &[u8], arguments: &mut impl Arguments) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some(at) = template.iter().position(|&byte| byte == b'%') {
        text.extend(&template[..at]);
        let mut rest = &template[at + 1..];
        match Specification::read(&mut rest, arguments).and_then(|found| found.convert_all(arguments)) {
            Some(converted) => text.extend(converted),
            None => text.extend(&template[at..template.len() - rest.len()]),
        }
        template = rest;
    }
    text.extend(template);
    text
}

/// Passes `prefix` if `text` starts with it.
fn eat(text: &mut &[u8], prefix: &str) -> bool {
    text.strip_prefix(prefix.as_bytes()).map(|rest| *text = rest).is_some()
}

/// Reads a width or a precision: digits, or `*` for an argument.
fn amount(text: &mut &[u8], arguments: &mut impl Arguments) -> Option<i64> {
    if eat(text, "*") {
        return Some((arguments.integer(4)? as i32).into());
    }
    let mut number = 0;
    while let [digit @ b'0'..=b'9', rest @ ..] = *text {
        number = (10 * number + i64::from(digit - b'0')).min(i32::MAX.into());
        *text = rest;
    }
    Some(number)
}

impl Specification {
    /// Reads what follows a `%`.
    fn read(text: &mut &[u8], arguments: &mut impl Arguments) -> Option<Self> {
        const LENGTHS: [(&str, usize); 9] =
            [("hh", 1), ("hl", 4), ("h", 2), ("ll", 8), ("l", 8), ("j", 8), ("z", 8), ("t", 8), ("L", 8)];
        let mut found = Specification::default();
        while let [flag @ (b'-' | b'+' | b' ' | b'#' | b'0'), rest @ ..] = *text {
            match flag {
                b'-' => found.left_justified = true,
                b'+' => found.positive_sign = "+",
                b' ' if found.positive_sign.is_empty() => found.positive_sign = " ",
                b'#' => found.alternate_form = true,
                b'0' => found.pads_with_zeros = true,
                _ => {}
            }
            *text = rest;
        }
        let width = amount(text, arguments)?;
        found.left_justified |= width < 0;
        found.width = (width.unsigned_abs() as usize).min(MAX_WIDTH);
        if eat(text, ".") {
            found.precision =
                usize::try_from(amount(text, arguments)?).ok().map(|digits| digits.min(MAX_WIDTH));
        }
        if eat(text, "v") {
            found.elements = Some(amount(text, arguments).filter(|count| (2..=16).contains(count))? as usize);
        }
        found.integer_bytes = LENGTHS.iter().find(|(name, _)| eat(text, name)).map_or(4, |&(_, bytes)| bytes);
        found.conversion = *text.split_off_first()?;
        Some(found)
    }

    /// The text of the next argument. The elements of a vector are parted by commas.
    fn convert_all(self, arguments: &mut impl Arguments) -> Option<Vec<u8>> {
        let Some(elements) = self.elements else { return self.convert(arguments) };
        arguments.split_vector(elements);
        let converted: Option<Vec<_>> = (0..elements).map(|_| self.convert(arguments)).collect();
        Some(converted?.join(&b','))
    }

    fn convert(self, arguments: &mut impl Arguments) -> Option<Vec<u8>> {
        let with_spaces = Specification { pads_with_zeros: false, ..self };
        Some(match self.conversion {
            b'%' => vec![b'%'],
            b'c' => with_spaces.pad("", &[arguments.integer(4)? as u8]),
            b's' => {
                let mut string = arguments.string()?;
                string.truncate(self.precision.unwrap_or(usize::MAX));
                with_spaces.pad("", &string)
            }
            b'p' => match arguments.integer(8)? {
                0 => with_spaces.pad("", b"(nil)"),
                address => self.pad("0x", format!("{address:x}").as_bytes()),
            },
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                self.integer(arguments.integer(self.integer_bytes.max(4))?)
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => self.float(arguments.float()?),
            _ => return None,
        })
    }

    fn integer(mut self, bits: u64) -> Vec<u8> {
        let unused = 64 - 8 * self.integer_bytes;
        let unsigned = bits << unused >> unused;
        let signed = (bits << unused) as i64 >> unused;
        let has_base = self.alternate_form && unsigned != 0;
        let (prefix, mut digits) = match self.conversion {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (if has_base { "0x" } else { "" }, format!("{unsigned:x}")),
            b'X' => (if has_base { "0X" } else { "" }, format!("{unsigned:X}")),
            _ => (if signed < 0 { "-" } else { self.positive_sign }, signed.unsigned_abs().to_string()),
        };
        if let Some(precision) = self.precision {
            digits = format!("{:0>precision$}", digits.trim_start_matches('0'));
            self.pads_with_zeros = false;
        }
        if self.conversion == b'o' && self.alternate_form && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(prefix, digits.as_bytes())
    }

    /// Brings `prefix` and `body` to the width. Zeros go between the two.
    fn pad(self, prefix: &str, body: &[u8]) -> Vec<u8> {
        let prefix = prefix.as_bytes();
        let missing = self.width.saturating_sub(prefix.len() + body.len());
        if self.left_justified {
            [prefix, body, &vec![b' '; missing]].concat()
        } else if self.pads_with_zeros {
            [prefix, &vec![b'0'; missing], body].concat()
        } else {
            [&vec![b' '; missing], prefix, body].concat()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Arguments for std::slice::Iter<'_, u64> {
        fn integer(&mut self, _: usize) -> Option<u64> {
            self.next().copied()
        }

        fn string(&mut self) -> Option<Vec<u8>> {
            Some(b"wave".to_vec())
        }
    }

    #[track_caller]
    fn check(template: &str, arguments: &[u64], expected: &str) {
        assert_eq!(String::from_utf8(format(template.as_bytes(), &mut arguments.iter())).unwrap(), expected);
    }

    #[test]
    fn integers_and_strings() {
        check(
            "%d %u %hhd %lld",
            &[0xffff_ffff, u64::MAX, 0x180, 1 << 40],
            "-1 4294967295 -128 1099511627776",
        );
        check("[%5d|%-5d|%05d|%+.3d|%.0d]", &[42, 42, -42i64 as u64, 7, 0], "[   42|42   |-0042|+007|]");
        check("%#x %#06X %#o %p %p", &[255, 255, 8, 16, 0], "0xff 0X00FF 010 0x10 (nil)");
        check("%c|%6s|%.2s|%*d|100%%", &[65, -3i64 as u64, 1], "A|  wave|wa|1  |100%");
        check("%v3d", &[1, 2, 3], "1,2,3");
        check("%d %d %y %", &[1], "1 %d %y %");
    }

    #[test]
    fn floats() {
        let check = |template, values: &[f64], expected| {
            check(template, &values.iter().map(|value| value.to_bits()).collect::<Vec<_>>(), expected);
        };
        check("%f %.0f %#.0f %08.2f", &[1.5, 2.5, 3.0, -1.005], "1.500000 2 3. -0001.00");
        check("%e %.1E", &[12345.678, 0.0], "1.234568e+04 0.0E+00");
        check(
            "%g %g %g %g %#g",
            &[100000.0, 999999.5, 0.0001, 1.5e-5, 2.0],
            "100000 1e+06 0.0001 1.5e-05 2.00000",
        );
        check("%a %.1a %A", &[0.75, 1.97, 0.0], "0x1.8p-1 0x2.0p+0 0X0P+0");
        check("%05f %F", &[f64::NEG_INFINITY, f64::NAN], " -inf NAN");
    }
}
