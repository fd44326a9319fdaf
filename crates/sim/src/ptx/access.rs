//! Decodes the PTX instructions that name memory: accesses, asynchronous copies, fences and hints.
//!
//! One thread runs at a time and there is no cache. So every ordering holds by itself, and advice to a cache is
//! checked for its form and changes nothing.

use super::decode::{Argument, Decoded, WORD, results, sources};
use super::mnemonic::{Mnemonic, Type};
use super::program::{Address, Formula, Function, Operand, Operation, Space};
use super::{fp, integer, mbarrier};
use crate::memory::{Flat, LDS_APERTURE, SCRATCH_APERTURE};

const SEMANTICS: &[&str] = &["weak", "volatile", "relaxed", "acquire", "release", "acq_rel"];
const SCOPES: &[&str] = &["cta", "cluster", "gpu", "sys"];
const SPACES: &[&str] =
    &["global", "const", "param", "param::entry", "param::func", "shared", "shared::cta", "local"];
pub(super) const SHARED: &[&str] = &["shared", "shared::cta"];

const LOAD_CACHING: &[&str] = &["ca", "cg", "cs", "lu", "cv"];
const STORE_CACHING: &[&str] = &["wb", "cg", "cs", "wt"];
const L1_PRIORITIES: &[&str] =
    &["L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate"];
const L2_PRIORITIES: &[&str] =
    &["L2::evict_normal", "L2::evict_unchanged", "L2::evict_first", "L2::evict_last"];
const PREFETCH_SIZES: &[&str] = &["L2::64B", "L2::128B", "L2::256B"];

/// `cvta` and `isspacep`. Shared and local memory are windows in the generic space; the rest is global.
pub(super) fn windows(mnemonic: &mut Mnemonic) -> Option<Formula> {
    let space = mnemonic.take_one_of(SPACES)?;
    let aperture = match space {
        "shared" | "shared::cta" => LDS_APERTURE,
        "local" => SCRATCH_APERTURE,
        _ => 0,
    };
    let base = u64::from(aperture) << 32;
    let name = mnemonic.name;
    Some(match name {
        "isspacep" if space == "global" => {
            Box::new(|[address, ..]| matches!(Flat::of(address), Flat::Global(_)).into())
        }
        "isspacep" if base != 0 => Box::new(move |[address, ..]| (address >> 32 == base >> 32).into()),
        _ if name != "cvta" || !mnemonic.take("u64") => return None,
        _ if mnemonic.take("to") => Box::new(move |[address, ..]| address.wrapping_sub(base)),
        _ => Box::new(move |[address, ..]| address.wrapping_add(base)),
    })
}

impl Argument {
    pub fn address(&self, space: Space) -> Option<Address> {
        let &Argument::Address(base, offset) = self else { return None };
        // The name of a variable stands for its address in its own space.
        let is_valid = space != Space::Generic || matches!(base, Operand::Register(_));
        is_valid.then_some(Address { space, base, offset })
    }
}

/// `arguments` without the cache policy that `.L2::cache_hint` adds at their end.
fn without_policy<'a>(mnemonic: &mut Mnemonic, arguments: &'a [Argument]) -> Option<&'a [Argument]> {
    if !mnemonic.take("L2::cache_hint") {
        return Some(arguments);
    }
    let (policy, rest) = arguments.split_last()?;
    policy.source(Type::unsigned(64)).map(|_| rest)
}

/// `ld`, `ldu`, `st`, `atom` and `red`.
pub(super) fn transfer(
    mnemonic: &mut Mnemonic,
    arguments: &[Argument],
    function: &Function,
) -> Option<Decoded> {
    let name = if mnemonic.name == "ldu" { "ld" } else { mnemonic.name };
    let result_count = if matches!(name, "ld" | "atom") { 1 } else { 0 };
    let (written, rest) = without_policy(mnemonic, arguments)?.split_at_checked(result_count)?;
    let (address, data) = rest.split_first()?;
    let is_in_frame = matches!(address, Argument::Address(Operand::Frame(_), _));
    let space = match mnemonic.take_one_of(SPACES) {
        Some("global") if name == "ld" && mnemonic.take("nc") => Space::Constant,
        Some("global") => Space::Global,
        Some("param" | "param::entry") if function.is_kernel && !is_in_frame => Space::Constant,
        Some("const") => Space::Constant,
        Some("shared" | "shared::cta") => Space::Shared,
        Some(_) => Space::Local,
        None => Space::Generic,
    };
    let address = address.address(space)?;
    mnemonic.take_one_of(SEMANTICS);
    mnemonic.take_one_of(SCOPES);
    let advice: &[_] = match name {
        "ld" => &[LOAD_CACHING, L1_PRIORITIES, L2_PRIORITIES, PREFETCH_SIZES],
        "st" => &[STORE_CACHING, L1_PRIORITIES, L2_PRIORITIES],
        _ => &[],
    };
    for choices in advice {
        mnemonic.take_one_of(choices);
    }
    let (ty, count) = mnemonic.take_moved_type()?;
    let written = match written {
        [loaded] => results(loaded.elements(count)?)?,
        _ => Vec::new(),
    };
    let read = data.iter().map(|vector| sources(vector.elements(count)?, ty)).collect::<Option<Vec<_>>>()?;
    let operation = match (name, data.len()) {
        ("ld", 0) => Operation::Load(address, ty),
        _ if space == Space::Constant => return None,
        ("st", 1) => Operation::Store(address, ty),
        ("atom" | "red", 1) if ty.format.is_some() => {
            Operation::Atomic(address, ty, count, fp::atomic(mnemonic, ty)?)
        }
        ("atom" | "red", sources) if ty.format.is_none() && count == 1 => {
            Operation::Atomic(address, ty, 1, integer::atomic(mnemonic, ty, sources)?)
        }
        _ => return None,
    };
    Some((operation, written, read.concat()))
}

/// `cp.async`, with the instructions that commit its copies and wait for them.
pub(super) fn async_copy(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    mnemonic.take_one_of(&["async"])?;
    let operation = match (mnemonic.take_first()?, arguments) {
        ("commit_group", []) => Operation::CommitCopies,
        ("mbarrier", [object]) => return mbarrier::decode_arrival_of_copies(mnemonic, object),
        ("wait_all", []) => Operation::WaitForCopies(None),
        ("wait_group", [count]) => Operation::WaitForCopies(Some(count.integer()? as usize)),
        (caching @ ("ca" | "cg"), _) => {
            mnemonic.take_one_of(SHARED)?;
            mnemonic.take_one_of(&["global"])?;
            mnemonic.take_one_of(PREFETCH_SIZES);
            let [to, from, size, rest @ ..] = without_policy(mnemonic, arguments)? else { return None };
            let bytes = match (caching, size.integer()?) {
                ("ca", bytes @ (4 | 8)) | (_, bytes @ 16) => bytes as u32,
                _ => return None,
            };
            let read = match rest {
                [] => size.source(WORD)?,
                [read] => read.source(WORD)?,
                _ => return None,
            };
            let to = to.address(Space::Shared)?;
            let from = from.address(Space::Global)?;
            return Some((Operation::AsyncCopy { to, from, bytes }, vec![], vec![read]));
        }
        _ => return None,
    };
    Some((operation, vec![], vec![]))
}

/// Fences, prefetches and the making of a cache policy.
pub(super) fn hint(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    match (mnemonic.name, arguments) {
        ("membar", []) => mnemonic.take_one_of(&["cta", "gl", "sys"])?,
        ("fence", []) => {
            mnemonic.take_one_of(&["sc", "acq_rel", "acquire", "release"]);
            mnemonic.take_one_of(SCOPES)?
        }
        ("prefetch" | "prefetchu", [Argument::Address(..)]) => {
            mnemonic.take_one_of(&["global", "local"]);
            mnemonic.take_one_of(&["L1", "L2", "L2::evict_last", "L2::evict_normal"])?
        }
        ("createpolicy", [policy] | [policy, _]) if mnemonic.take("fractional") && mnemonic.take("b64") => {
            mnemonic.take_one_of(L2_PRIORITIES)?;
            mnemonic.take_one_of(L2_PRIORITIES);
            // A policy is opaque, so any value will do.
            return Some((Operation::Compute(Box::new(|_| 0)), vec![policy.result()?], vec![]));
        }
        _ => return None,
    };
    Some((Operation::Nothing, vec![], vec![]))
}
