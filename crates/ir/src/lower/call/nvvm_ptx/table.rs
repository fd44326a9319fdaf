//! The families of `llvm.nvvm` intrinsics whose names differ from their instructions only word by word.
//!
//! A row's *pattern* has one item for each word of a name, where dots part the words:
//!
//! | Item | Matches | Adds to the mnemonic |
//! |---|---|---|
//! | `add` | `add` | `add` |
//! | `add\|mul` | either | the same |
//! | `ftz?` | `ftz`, or nothing | the same |
//! | `f=f32`, `s=` | `f`, `s` | `f32`, nothing |
//! | `ROUND`, `WHOLE` | a rounding mode | that mode, or the one that rounds to a whole number |
//!
//! The row's *tail* ends the mnemonic. It may go on with the operands; otherwise they come in their order.

use super::{Instruction, Since};

const ALWAYS: Since = (70, (6, 0));
const SM80: Since = (80, (7, 0));
const SM86: Since = (86, (7, 2));
const SM89: Since = (89, (8, 1));
const SM90: Since = (90, (7, 8));

/// A pattern, a tail, a signature, and where the instruction exists.
type Row = (&'static str, &'static str, &'static str, Since);

/// The instructions that only compute their results.
#[rustfmt::skip]
const ARITHMETIC: &[Row] = &[
    ("add ROUND ftz? sat? f=f32",                                    "", "f=ff",  ALWAYS),
    ("mul|div ROUND ftz? f=f32",                                     "", "f=ff",  ALWAYS),
    ("add|mul|div ROUND d=f64",                                      "", "d=dd",  ALWAYS),
    ("fma ROUND ftz? sat? f=f32",                                    "", "f=fff", ALWAYS),
    ("fma ROUND d=f64",                                              "", "d=ddd", ALWAYS),
    ("rcp|sqrt ROUND ftz? f=f32",                                    "", "f=f",   ALWAYS),
    ("rcp|sqrt ROUND d=f64",                                         "", "d=d",   ALWAYS),
    ("div approx ftz f=f32",                                         "", "f=ff",  ALWAYS),
    ("div full ftz?",                                            ".f32", "f=ff",  ALWAYS),
    ("sin|cos approx ftz f=f32",                                     "", "f=f",   ALWAYS),
    ("rcp approx ftz d=f64",                                         "", "d=d",   ALWAYS),
    ("rsqrt approx ftz? d=f64",                                      "", "d=d",   ALWAYS),
    ("tanh approx f32",                                              "", "f=f",   (75, (7, 0))),
    ("fabs=abs ftz f=f32|f32",                                       "", "f=f",   ALWAYS),
    ("fmin=min|fmax=max ftz f=f32",                                  "", "f=ff",  ALWAYS),
    ("fmin=min|fmax=max ftz? nan=NaN f=f32",                         "", "f=ff",  SM80),
    ("fmin=min|fmax=max ftz? nan=NaN? xorsign abs f=f32",            "", "f=ff",  SM86),
    ("floor=cvt.rmi|ceil=cvt.rpi|trunc=cvt.rzi|round=cvt.rni ftz f=f32", ".f32", "f=f", ALWAYS),
    ("saturate=cvt ftz? f=sat.f32",                              ".f32", "f=f",   ALWAYS),
    ("saturate=cvt d=sat.f64",                                   ".f64", "d=d",   ALWAYS),

    // 16-bit floats, and pairs of them.
    ("fma rn ftz? sat? f16",                                         "", "h=hhh", ALWAYS),
    ("fma rn ftz? sat? f16x2",                                       "", "r=rrr", ALWAYS),
    ("fma rn ftz? relu f16",                                         "", "h=hhh", SM80),
    ("fma rn ftz? relu f16x2",                                       "", "r=rrr", SM80),
    ("fma rn relu? bf16",                                            "", "h=hhh", SM80),
    ("fma rn relu? bf16x2",                                          "", "r=rrr", SM80),
    ("fmin=min|fmax=max ftz? nan=NaN? f16",                          "", "h=hh",  SM80),
    ("fmin=min|fmax=max ftz? nan=NaN? f16x2",                        "", "r=rr",  SM80),
    ("fmin=min|fmax=max nan=NaN? bf16",                              "", "h=hh",  SM80),
    ("fmin=min|fmax=max nan=NaN? bf16x2",                            "", "r=rr",  SM80),
    ("fmin=min|fmax=max ftz? nan=NaN? xorsign abs f16",              "", "h=hh",  SM86),
    ("fmin=min|fmax=max ftz? nan=NaN? xorsign abs f16x2",            "", "r=rr",  SM86),
    ("fmin=min|fmax=max nan=NaN? xorsign abs bf16",                  "", "h=hh",  SM86),
    ("fmin=min|fmax=max nan=NaN? xorsign abs bf16x2",                "", "r=rr",  SM86),
    ("neg|abs bf16",                                                 "", "h=h",   SM80),
    ("neg|abs bf16x2",                                               "", "r=r",   SM80),
    ("fabs=abs ftz f16",                                             "", "h=h",   (70, (6, 5))),
    ("fabs=abs ftz v2f16=f16x2",                                     "", "r=r",   (70, (6, 5))),
    ("ex2 approx f16x2",                                             "", "r=r",   (75, (7, 0))),
    ("ex2 approx ftz bf16",                                          "", "h=h",   SM90),
    ("ex2 approx ftz v2bf16=bf16x2",                                 "", "r=r",   SM90),

    // Conversions.
    ("d2f=cvt ROUND ftz?",                                   ".f32.f64", "f=d",   ALWAYS),
    ("f2i=cvt WHOLE ftz?",                                   ".s32.f32", "r=f",   ALWAYS),
    ("f2ui=cvt WHOLE ftz?",                                  ".u32.f32", "r=f",   ALWAYS),
    ("f2ll=cvt WHOLE ftz?",                                  ".s64.f32", "l=f",   ALWAYS),
    ("f2ull=cvt WHOLE ftz?",                                 ".u64.f32", "l=f",   ALWAYS),
    ("d2i=cvt WHOLE",                                        ".s32.f64", "r=d",   ALWAYS),
    ("d2ui=cvt WHOLE",                                       ".u32.f64", "r=d",   ALWAYS),
    ("d2ll=cvt WHOLE",                                       ".s64.f64", "l=d",   ALWAYS),
    ("d2ull=cvt WHOLE",                                      ".u64.f64", "l=d",   ALWAYS),
    ("i2f=cvt ROUND",                                        ".f32.s32", "f=r",   ALWAYS),
    ("ui2f=cvt ROUND",                                       ".f32.u32", "f=r",   ALWAYS),
    ("ll2f=cvt ROUND",                                       ".f32.s64", "f=l",   ALWAYS),
    ("ull2f=cvt ROUND",                                      ".f32.u64", "f=l",   ALWAYS),
    ("i2d=cvt ROUND",                                        ".f64.s32", "d=r",   ALWAYS),
    ("ui2d=cvt ROUND",                                       ".f64.u32", "d=r",   ALWAYS),
    ("ll2d=cvt ROUND",                                       ".f64.s64", "d=l",   ALWAYS),
    ("ull2d=cvt ROUND",                                      ".f64.u64", "d=l",   ALWAYS),
    ("h2f=cvt",                                              ".f32.f16", "f=h",   ALWAYS),
    ("f2h=cvt rn ftz?",                                      ".f16.f32", "h=f",   ALWAYS),
    ("f2f16=cvt rn|rz relu?",                                ".f16.f32", "h=f",   SM80),
    ("f2bf16=cvt rn|rz relu?",                              ".bf16.f32", "h=f",   SM80),
    ("ff2f16x2=cvt rn|rz relu?",                           ".f16x2.f32", "r=ff",  SM80),
    ("ff2bf16x2=cvt rn|rz relu?",                         ".bf16x2.f32", "r=ff",  SM80),
    ("f2f16=cvt rn|rz relu? satfinite",                      ".f16.f32", "h=f",   (80, (8, 1))),
    ("f2bf16=cvt rn|rz relu? satfinite",                    ".bf16.f32", "h=f",   (80, (8, 1))),
    ("ff2f16x2=cvt rn|rz relu? satfinite",                 ".f16x2.f32", "r=ff",  (80, (8, 1))),
    ("ff2bf16x2=cvt rn|rz relu? satfinite",               ".bf16x2.f32", "r=ff",  (80, (8, 1))),
    ("f2tf32=cvt rna",                                      ".tf32.f32", "r=f",   SM80),
    ("f2tf32=cvt rna satfinite",                            ".tf32.f32", "r=f",   (80, (8, 1))),
    ("f2tf32=cvt rn|rz relu?",                              ".tf32.f32", "r=f",   SM90),
    ("f2tf32=cvt rn|rz relu? satfinite",                    ".tf32.f32", "r=f",   (100, (8, 6))),
    ("ff=cvt to= e4m3x2= rn relu?",             ".satfinite.e4m3x2.f32", "h=ff",  SM89),
    ("ff=cvt to= e5m2x2= rn relu?",             ".satfinite.e5m2x2.f32", "h=ff",  SM89),
    ("f16x2=cvt to= e4m3x2= rn relu?",        ".satfinite.e4m3x2.f16x2", "h=r",   SM89),
    ("f16x2=cvt to= e5m2x2= rn relu?",        ".satfinite.e5m2x2.f16x2", "h=r",   SM89),
    ("e4m3x2=cvt to= f16x2= rn relu?",                  ".f16x2.e4m3x2", "r=h",   SM89),
    ("e5m2x2=cvt to= f16x2= rn relu?",                  ".f16x2.e5m2x2", "r=h",   SM89),
    ("d2i=mov lo=b64",                                   " {$0, _}, $1", "r=d",   ALWAYS),
    ("d2i=mov hi=b64",                                   " {_, $0}, $1", "r=d",   ALWAYS),
    ("lohi=mov i2d=b64",                                " $0, {$1, $2}", "d=rr",  ALWAYS),

    // Integers.
    ("mulhi=mul.hi s=s16|us=u16",                                    "", "h=hh",  ALWAYS),
    ("sad s=s16|us=u16",                                             "", "h=hhh", ALWAYS),
    ("sad i=s32|ui=u32",                                             "", "r=rrr", ALWAYS),
    ("sad ll=s64|ull=u64",                                           "", "l=lll", ALWAYS),
    ("idp4a=dp4a s=s32|u=u32 s=s32|u=u32",                           "", "r=rrr", ALWAYS),
    ("idp2a=dp2a.lo s=s32 s=s32", " $0, $1, $2, $4; @$3 dp2a.hi.s32.s32 $0, $1, $2, $4", "r=rrbr", ALWAYS),
    ("idp2a=dp2a.lo s=s32 u=u32", " $0, $1, $2, $4; @$3 dp2a.hi.s32.u32 $0, $1, $2, $4", "r=rrbr", ALWAYS),
    ("idp2a=dp2a.lo u=u32 s=s32", " $0, $1, $2, $4; @$3 dp2a.hi.u32.s32 $0, $1, $2, $4", "r=rrbr", ALWAYS),
    ("idp2a=dp2a.lo u=u32 u=u32", " $0, $1, $2, $4; @$3 dp2a.hi.u32.u32 $0, $1, $2, $4", "r=rrbr", ALWAYS),
    ("fns",                                                      ".b32", "r=rrr", ALWAYS),
    ("bmsk clamp|wrap",                                          ".b32", "r=rr",  (70, (7, 6))),
    ("sext=szext clamp|wrap",                                    ".s32", "r=rr",  (70, (7, 6))),
    ("zext=szext clamp|wrap",                                    ".u32", "r=rr",  (70, (7, 6))),
    ("fshl=shf.l|fshr=shf.r clamp i32=b32",           " $0, $2, $1, $3", "r=rrr", ALWAYS),
    ("prmt=prmt.b32 f4e|b4e",                                        "", "r=rrr", ALWAYS),
    ("prmt=prmt.b32 rc8|rc16|ecl|ecr",                 " $0, $1, 0, $2", "r=rr",  ALWAYS),
    ("isspacep global|const",                                        "", "b=l",   ALWAYS),

    // The special registers that do not change.
    ("read=mov ptx= sreg=u32 nsmid=",                     " $0, %nsmid", "r=",    ALWAYS),
    ("read=mov ptx= sreg=u32 nwarpid=",                 " $0, %nwarpid", "r=",    ALWAYS),
    ("read=mov ptx= sreg=u32 gridid=",                   " $0, %gridid", "r=",    ALWAYS),
    ("read=mov ptx= sreg=u32 total_smem_size=", " $0, %total_smem_size", "r=",    ALWAYS),
    ("read=mov ptx= sreg=u32 dynamic_smem_size=", " $0, %dynamic_smem_size", "r=", ALWAYS),
];

/// The instructions that reach memory, other threads or the time.
#[rustfmt::skip]
const WITH_EFFECTS: &[Row] = &[
    ("read=mov ptx= sreg=u32 clock=",                     " $0, %clock", "r=",    ALWAYS),
    ("read=mov ptx= sreg=u64 clock64=",                 " $0, %clock64", "l=",    ALWAYS),
    ("read=mov ptx= sreg=u64 globaltimer=",         " $0, %globaltimer", "l=",    ALWAYS),
    ("read=mov ptx= sreg=u32 globaltimer= lo=",  " $0, %globaltimer_lo", "r=",    ALWAYS),
    ("read=mov ptx= sreg=u32 smid=",                       " $0, %smid", "r=",    ALWAYS),
    ("read=mov ptx= sreg=u32 warpid=",                   " $0, %warpid", "r=",    ALWAYS),
    ("nanosleep",                                                ".u32", "=r",    (70, (6, 3))),

    ("shfl sync idx|up|down|bfly i32p=b32|f32p=b32", " $0|$1, $3, $4, $5, $2", "rb=rrrr", ALWAYS),
    ("match all sync i32p=b32",                        " $0|$1, $3, $2", "rb=rr", ALWAYS),
    ("match all sync i64p=b64",                        " $0|$1, $3, $2", "rb=rl", ALWAYS),
    ("elect sync",                                         " $0|$1, $2", "rb=r",  (90, (8, 0))),
    ("barrier cta= red popc aligned? count=u32",                     "", "r=rrb", ALWAYS),
    ("barrier cta= red and|or aligned? count=pred",                  "", "b=rrb", ALWAYS),

    ("cp async ca shared global 4=",                   " [$0], [$1], 4", "=rl",   SM80),
    ("cp async ca shared global 8=",                   " [$0], [$1], 8", "=rl",   SM80),
    ("cp async ca|cg shared global 16=",              " [$0], [$1], 16", "=rl",   SM80),
    ("cp async ca shared global 4= s=",            " [$0], [$1], 4, $2", "=rlr",  SM80),
    ("cp async ca shared global 8= s=",            " [$0], [$1], 8, $2", "=rlr",  SM80),
    ("cp async ca|cg shared global 16= s=",       " [$0], [$1], 16, $2", "=rlr",  SM80),
    ("cp async commit=commit_group group=",                          "", "=",     SM80),
    ("cp async wait=wait_group group=",                              "", "=n",    SM80),
    ("cp async wait=wait_all all=",                                  "", "=",     SM80),
    ("cp async mbarrier arrive noinc? shared=?",      "{space}.b64 [$0]", "=p",    SM80),

    ("mbarrier init shared=?",                    "{space}.b64 [$0], $1", "=pr",   SM80),
    ("mbarrier inval shared=?",                       "{space}.b64 [$0]", "=p",    SM80),
    ("mbarrier arrive shared=?",                  "{space}.b64 $0, [$1]", "l=p",   SM80),
    ("mbarrier arrive noComplete shared=?",   "{space}.b64 $0, [$1], $2", "l=pr",  SM80),
    ("mbarrier arrive=arrive_drop drop= shared=?", "{space}.b64 $0, [$1]", "l=p",  SM80),
    ("mbarrier arrive=arrive_drop drop= noComplete shared=?", "{space}.b64 $0, [$1], $2", "l=pr", SM80),
    ("mbarrier test=test_wait wait= shared=?", "{space}.b64 $0, [$1], $2", "b=pl", SM80),
    ("mbarrier pending=pending_count count=",                    ".b64", "r=l",   SM80),

    ("prefetch global? L1|L2",                                  " [$0]", "=l",    ALWAYS),
    ("prefetchu L1",                                            " [$0]", "=l",    ALWAYS),
    ("griddepcontrol wait",                                          "", "=",     SM90),
    ("griddepcontrol launch=launch_dependents dependents=",          "", "=",     SM90),
];

pub(super) fn find(name: &[&str]) -> Option<Instruction> {
    let pure = ARITHMETIC.iter().map(|row| (row, false));
    let rows = pure.chain(WITH_EFFECTS.iter().map(|row| (row, true)));
    // Few patterns hold the first word anywhere, and a search for it is much quicker than a match.
    let first_word = *name.first()?;
    let mut rows = rows.filter(|((pattern, ..), _)| pattern.contains(first_word));
    rows.find_map(|(&(pattern, tail, signature, since), has_effects)| {
        let mut template = mnemonic(pattern, name)? + tail;
        if !tail.contains(' ') {
            for index in 0..signature.len() - 1 {
                template += &format!("{} ${index}", if index == 0 { "" } else { "," });
            }
        }
        Some(Instruction { has_effects, ..Instruction::new(name, template + ";", signature.into(), since) })
    })
}

/// The start of the mnemonic for `name`, if it matches `pattern`.
fn mnemonic(pattern: &str, mut name: &[&str]) -> Option<String> {
    let mut parts = Vec::new();
    for item in pattern.split(' ') {
        let choices = match item {
            "ROUND" => "rn|rz|rm|rp",
            "WHOLE" => "rn=rni|rz=rzi|rm=rmi|rp=rpi",
            _ => item.trim_end_matches('?'),
        };
        let mut choices = choices.split('|').map(|choice| choice.split_once('=').unwrap_or((choice, choice)));
        match choices.find(|(word, _)| name.first() == Some(word)) {
            Some((_, part)) => {
                parts.extend((!part.is_empty()).then_some(part));
                name = &name[1..];
            }
            None if item.ends_with('?') => {}
            None => return None,
        }
    }
    name.is_empty().then(|| parts.join("."))
}
