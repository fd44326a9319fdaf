//! The attributes of functions and parameters. Each is honoured, known to be harmless, or refused.
//!
//! An attribute is *harmless* if it only promises, allows or advises, or concerns a calling convention, which
//! is the compiler's own choice since it sees every caller. The attributes of calls and results are all of that kind. LLVM has *keyword* attributes,
//! such as `nounwind`, and *string* attributes, such as `"target-cpu"="gfx900"`. As in LLVM, an unknown keyword is an
//! error, and an unknown string means nothing.

use super::denormals::{DenormalMode, DenormalModes};
use super::launch_bounds::LaunchBounds;
use crate::error::{Fallible, refuse, shown};
use crate::{Attributes, Inlining, Loc, Objective, Promises, spelling};

/// What becomes of an attribute that is not honoured.
#[derive(Clone, Copy)]
enum Verdict {
    Harmless,
    /// With what it asks for.
    Refused(&'static str),
}

/// The keyword attributes of LLVM's language reference, from version 15 on.
#[rustfmt::skip]
fn verdict_on_keyword(word: &[u8]) -> Option<Verdict> {
    Some(match word {
        // Promises about values and memory.
        b"align" | b"allocalign" | b"allockind" | b"allocptr" | b"allocsize" | b"argmemonly" | b"captures"
        | b"dead_on_return" | b"dead_on_unwind" | b"dereferenceable" | b"dereferenceable_or_null" | b"elementtype"
        | b"immarg" | b"inaccessiblemem_or_argmemonly" | b"inaccessiblememonly" | b"initializes" | b"memory"
        | b"noalias" | b"nocapture" | b"nocreateundeforpoison" | b"nofpclass" | b"nofree" | b"nonnull" | b"noundef"
        | b"range" | b"readnone" | b"readonly" | b"returned" | b"vscale_range" | b"writable" | b"writeonly"
        // Promises about control.
        | b"mustprogress" | b"nocallback" | b"nodivergencesource" | b"norecurse" | b"noreturn" | b"nosync"
        | b"nounwind" | b"speculatable" | b"willreturn"
        // Advice to optimisers.
        | b"alwaysinline" | b"builtin" | b"cold" | b"flatten" | b"hot" | b"inlinehint" | b"jumptable" | b"minsize"
        | b"noinline" | b"nomerge" | b"nonlazybind" | b"nooutline" | b"optdebug" | b"optforfuzzing" | b"optnone"
        | b"optsize"
        // Bans on transformations that this compiler never makes. All that could change the floating-point
        // environment is refused, so `strictfp` has nothing to protect.
        | b"convergent" | b"nobuiltin" | b"noduplicate" | b"noimplicitfloat" | b"noipa" | b"null_pointer_is_valid"
        | b"returns_twice" | b"strictfp"
        // Calling conventions.
        | b"alignstack" | b"byref" | b"byval" | b"inreg" | b"nest" | b"noext" | b"noredzone" | b"signext" | b"sret"
        | b"swiftasync" | b"swifterror" | b"swiftself" | b"uwtable" | b"zeroext"
        // For instrumentation, which runs before a back end, and for defences that only CPUs have.
        | b"disable_sanitizer_instrumentation" | b"fn_ret_thunk_extern" | b"hybrid_patchable" | b"nocf_check"
        | b"noprofile" | b"safestack" | b"shadowcallstack" | b"skipprofile" | b"speculative_load_hardening"
        | b"ssp" | b"sspreq" | b"sspstrong"
        // For coroutines that have been split, and what `denormals.rs` honours on a definition.
        | b"coro_elide_safe" | b"coro_only_destroy_when_complete" | b"denormal_fpenv" => Verdict::Harmless,
        _ if word.starts_with(b"sanitize_") || word.starts_with(b"nosanitize_") => Verdict::Harmless,

        b"naked" => Verdict::Refused("a function without a prologue"),
        b"presplitcoroutine" => Verdict::Refused("a coroutine"),
        b"inalloca" | b"preallocated" => Verdict::Refused("arguments on the caller's stack"),
        _ => return None,
    })
}

/// The string attributes that change what LLVM 22 makes of a function, except those that are honoured.
fn verdict_on_string(key: &[u8], value: &[u8]) -> Verdict {
    Verdict::Refused(match key {
        b"device-init" | b"device-fini" => "a kernel that the runtime launches by itself",
        b"runtime-handle" | b"enqueued-block" => "a kernel that other kernels launch",
        b"amdgpu-hidden-argument" => "a hidden argument among the explicit ones",
        b"amdgpu-dynamic-vgpr-block-size" if value != b"0" => "dynamic allocation of VGPRs",
        b"amdgpu-cluster-dims" if !matches!(value, b"0,0,0" | b"1,1,1") => "clusters of workgroups",
        b"nvvm.cluster_dim" | b"nvvm.blocksareclusters" => "clusters of workgroups",
        b"trap-func-name" => "a call in place of each trap",
        _ if key.starts_with(b"instrument-function-") => "a call on entry or exit",
        _ => return Verdict::Harmless,
    })
}

fn enforce(verdict: Verdict, loc: Loc, name: &[u8]) -> Fallible<()> {
    match verdict {
        Verdict::Harmless => Ok(()),
        Verdict::Refused(what) => {
            refuse(loc, format!("`{}` asks for {what}, which is not supported", shown(name)))
        }
    }
}

/// Whether `word` is a keyword attribute that LLVM has.
pub(crate) fn is_keyword(word: &[u8]) -> bool {
    verdict_on_keyword(word).is_some()
}

/// Refuses a keyword attribute that is not honoured, unless it is harmless.
pub(crate) fn check_keyword(loc: Loc, word: &[u8]) -> Fallible<()> {
    match verdict_on_keyword(word) {
        Some(verdict) => enforce(verdict, loc, word),
        None => refuse(loc, format!("unknown attribute `{}`", shown(word))),
    }
}

/// Refuses a string attribute that is not honoured, unless it is harmless.
pub(crate) fn check_string(loc: Loc, key: &[u8], value: &[u8]) -> Fallible<()> {
    enforce(verdict_on_string(key, value), loc, key)
}

/// The attributes of a function, as they are collected.
#[derive(Default)]
pub(crate) struct FunctionAttributes {
    pub(super) attributes: Attributes,
    pub denormals: DenormalModes,
    pub bounds: LaunchBounds,
    /// Whether the parameters end in `...`.
    pub is_variadic: bool,
    /// What holds for each floating-point atomic in the body.
    pub(super) float_atomic_promises: Promises,
}

impl FunctionAttributes {
    /// Takes a keyword attribute.
    pub fn add_keyword(&mut self, loc: Loc, keyword: &[u8]) -> Fallible<()> {
        match keyword {
            b"noinline" => self.attributes.inlining = Inlining::Never,
            b"alwaysinline" => self.attributes.inlining = Inlining::Always,
            b"optsize" => self.attributes.objective = self.attributes.objective.max(Objective::Size),
            b"minsize" => self.attributes.objective = Objective::LeastSize,
            _ => check_keyword(loc, keyword)?,
        }
        Ok(())
    }

    /// Takes a string attribute. One that has no value has an empty one.
    pub fn add_string(&mut self, loc: Loc, key: &[u8], value: &[u8]) -> Fallible<()> {
        let attributes = &mut self.attributes;
        match key {
            b"amdgpu-flat-work-group-size" => attributes.max_workgroup_size = Some(range(loc, value)?.1),
            b"amdgpu-waves-per-eu" => attributes.waves_per_simd = Some(range(loc, value)?),
            b"amdgpu-lds-size" => attributes.reserved_lds = range(loc, value)?.0,
            b"amdgpu-ieee" => attributes.ieee_mode_off = value == b"false",
            b"amdgpu-dx10-clamp" => attributes.dx10_clamp_off = value == b"false",
            b"uniform-work-group-size" => attributes.whole_workgroups = value != b"false",
            b"target-cpu" => attributes.target_cpu = String::from_utf8_lossy(value).into_owned(),
            b"target-features" => attributes.target_features = String::from_utf8_lossy(value).into_owned(),
            b"denormal-fp-math" => self.denormals.general = Some(DenormalMode::from_string(loc, value)?),
            b"denormal-fp-math-f32" => self.denormals.f32 = Some(DenormalMode::from_string(loc, value)?),
            // The older way to give every floating-point atomic its metadata.
            b"amdgpu-unsafe-fp-atomics" if value == b"true" => {
                self.float_atomic_promises = Promises::all() - Promises::NOT_PRIVATE;
            }
            b"nvvm.maxntid" | b"nvvm.reqntid" | b"nvvm.minctasm" | b"nvvm.maxnreg" => {
                self.bounds.add_attribute(loc, &key[b"nvvm.".len()..], value)?;
            }
            _ => match spelling::unused_service::parse(key) {
                Some(service) => attributes.unused_services |= service,
                None => check_string(loc, key, value)?,
            },
        }
        Ok(())
    }
}

/// The value `least,most`, or `least` alone.
fn range(loc: Loc, value: &[u8]) -> Fallible<(u32, u32)> {
    match parse_range(value) {
        Some(range) => Ok(range),
        None => refuse(loc, format!("expected a range such as \"1,256\", found \"{}\"", shown(value))),
    }
}

fn parse_range(value: &[u8]) -> Option<(u32, u32)> {
    let number = |digits: &str| digits.trim().parse().ok();
    let value = str::from_utf8(value).ok()?;
    match value.split_once(',') {
        Some((least, most)) => Some((number(least)?, number(most)?)),
        None => Some((number(value)?, u32::MAX)),
    }
}
