//! Just enough of an assembler to write tests as text.
//!
//! `/` separates control-flow instructions, `;` the bundles or fetches of a clause, and `|` the instructions of a
//! bundle. Operands are spelt as in a listing, without commas. A target such as `@2` counts from the start of the
//! text, and `_.y` is a destination that is not written.

use wavelift_isa::r600::{
    Alu, AluClause, AluOp, Cf, Channel, Chip, Fetch, FetchFormat, FlowOp, Gpr, Kernel, Lock, Predicate, Rat,
    RatOp, Resources, Source, StackAction, Value,
};
use wavelift_sim::r600::{Object, Options, Strictness};
use wavelift_sim::{Arg, Error, Fault, Launch};

/// Leaves the address of the work-item's word of the buffer in R2.y, and in R2.x as a count of dwords.
const PROLOGUE: &str = "ALU LSHL_INT _.x R0.x 2; ADD_INT R2.y PV.x KC0[2].y; LSHR_INT R2.x PV.y 2";

/// The words in the buffer. Word `n` starts out as `100 + n`.
const WORDS: u32 = 128;

/// A kernel `test` with 8 GPRs, 4 stack entries and 1024 bytes of LDS, whose first argument is a buffer.
pub fn kernel(chip: &Chip, body: &str) -> Kernel {
    let text = format!("{PROLOGUE} / {body} / END");
    let code = text.split('/').map(|line| control(line.trim(), chip)).collect();
    Kernel { name: "test".into(), resources: Resources { gprs: 8, stack_entries: 4, lds_dwords: 256 }, code }
}

pub fn link(kernel: Kernel, chip: &Chip) -> Vec<u8> {
    wavelift_emit::r600::link(&[wavelift_emit::r600::encode(kernel, chip).unwrap()], &[], chip).unwrap()
}

/// One workgroup of `items` work-items, with `more` arguments after the buffer.
pub fn launch(items: u32, more: &[Arg]) -> Launch {
    let buffer = Arg::Buffer((0..WORDS).flat_map(|n| (100 + n).to_le_bytes()).collect());
    Launch::new("test", &[items], &[items], [&[buffer], more].concat()).unwrap()
}

/// The buffer after a run of `file`.
pub fn run_object(file: &[u8], mut launch: Launch, strictness: Strictness) -> Result<Vec<u32>, Error> {
    let mut options = Options::default();
    options.step_limit = 2000;
    options.strictness = strictness;
    Object::parse(file)?.run(&mut launch, &mut options)?;
    Ok(launch.buffer(0).unwrap().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

/// The words of `items` work-items after a run of `body`.
pub fn run(chip: &Chip, body: &str, items: u32, strictness: Strictness) -> Result<Vec<u32>, Fault> {
    match run_object(&link(kernel(chip, body), chip), launch(items, &[]), strictness) {
        Ok(words) => Ok(words[..items as usize].to_vec()),
        Err(Error::Fault(fault)) => Err(fault),
        Err(error) => panic!("{body}: {error}"),
    }
}

fn control(line: &str, chip: &Chip) -> Cf {
    let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
    let words: Vec<_> = rest.split_whitespace().collect();
    if let Some(&stack) = StackAction::ALL.iter().find(|action| action.mnemonic() == name) {
        let locks = [Some(Lock { bank: 0, line: 0, lines: 1 }), None];
        Cf::Alu(AluClause { stack, locks, insts: rest.split(';').flat_map(bundle).collect() })
    } else if let Some(&op) = FlowOp::ALL.iter().find(|op| op.mnemonic() == name) {
        let target = setting(&words, "@").map_or(0, |target| target + 1);
        Cf::Flow { op, target, pops: setting(&words, "pop:").unwrap_or(0) as u8 }
    } else if name.starts_with("FETCH") {
        Cf::Fetch(line.split(';').map(fetch).collect())
    } else if name == "END" {
        Cf::End
    } else {
        // `STORE R2 R3` stores R3.x at the index in R2.x.
        let named = || *RatOp::ALL.iter().find(|op| op.mnemonic() == name).expect(name);
        let op = if name == "STORE" { chip.dword_store } else { named() };
        let index = words[0][1..].parse().unwrap();
        let data = words[1][1..].parse().unwrap();
        let mask = setting(&words, "mask:").unwrap_or(if op.is_store() { 1 } else { 15 }) as u8;
        Cf::Rat(Rat { op, data, index, mask, acknowledged: words.contains(&"ack"), ends: false })
    }
}

fn setting(words: &[&str], prefix: &str) -> Option<u32> {
    words.iter().find_map(|word| word.strip_prefix(prefix)?.parse().ok())
}

fn channel(letter: char) -> Option<Channel> {
    "xyzw".find(letter).map(|at| Channel::ALL[at])
}

/// `FETCH_64 R3.xy__ R2.y`, from global memory unless `buffer:` says otherwise.
fn fetch(text: &str) -> Fetch {
    let words: Vec<_> = text.split_whitespace().collect();
    let (dst, selects) = words[1].split_once('.').unwrap();
    let address = gpr(words[2]);
    Fetch {
        buffer: setting(&words, "buffer:").unwrap_or(1) as u8,
        address: address.index,
        address_channel: address.channel,
        offset: setting(&words, "offset:").unwrap_or(0) as u16,
        format: *FetchFormat::ALL.iter().find(|format| format.mnemonic() == words[0]).unwrap(),
        dst: dst[1..].parse().unwrap(),
        selects: std::array::from_fn(|n| selects.chars().nth(n).and_then(channel)),
    }
}

fn bundle(text: &str) -> Vec<Alu> {
    let mut insts: Vec<_> = text.split('|').map(instruction).collect();
    insts.last_mut().unwrap().last = true;
    insts
}

fn instruction(text: &str) -> Alu {
    let words: Vec<_> = text.split_whitespace().collect();
    let op = *AluOp::ALL.iter().find(|op| op.info().mnemonic == words[0]).expect(text);
    let sources: Vec<_> = words[2..][..op.info().sources].iter().map(|word| source(word)).collect();
    let mut inst = Alu::new(op, gpr(words[1]), &sources);
    inst.write &= !words[1].starts_with('_');
    inst.swizzle = setting(&words, "swizzle:").unwrap_or(0) as u8;
    inst.lds_offset = setting(&words, "offset:").unwrap_or(0) as u8;
    inst.update_exec = words.contains(&"exec");
    inst.update_predicate = words.contains(&"pred");
    inst.clamp = words.contains(&"clamp");
    inst.predicate = match words.last() {
        Some(&"if_true") => Predicate::IfTrue,
        Some(&"if_false") => Predicate::IfFalse,
        _ => Predicate::Always,
    };
    inst
}

/// The number and the channel in such words as `R3.x`, `R[3+AR].x` and `[3].x`.
fn gpr(word: &str) -> Gpr {
    let index = word.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0);
    Gpr { index, channel: word.chars().last().and_then(channel).expect(word), relative: word.contains("AR") }
}

fn source(word: &str) -> Source {
    let value = match word.split_at(1) {
        ("-", rest) if rest.starts_with(['R', 'a']) => return Source { neg: true, ..source(rest) },
        ("a", _) => return Source { abs: true, ..source(&word["abs:".len()..]) },
        ("R", _) => Value::Gpr(gpr(word)),
        ("K", _) => {
            let Gpr { index, channel, .. } = gpr(&word[3..]);
            Value::Kcache { window: word[2..3].parse().unwrap(), index, channel }
        }
        ("P", "S") => Value::Ps,
        ("P", _) => Value::Pv(gpr(word).channel),
        ("Q", _) => Value::Pop,
        _ => Value::constant(number(word)),
    };
    value.into()
}

/// The bits of a decimal or hexadecimal integer, or of a float.
pub fn number(word: &str) -> u32 {
    let integer = match word.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16),
        None => word.parse(),
    };
    match integer {
        Ok(integer) => integer as u32,
        Err(_) => word.parse::<f32>().expect(word).to_bits(),
    }
}
