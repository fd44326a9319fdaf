//! Load and store vectorisation, LLVM's `load-store-vectorizer`: merges neighbouring loads, and neighbouring
//! stores, within a block.
//!
//! ```text
//! a = load i32, p;  b = load i32, p + 4    =>    v = load <2 x i32>, p;  a = v[0];  b = v[1]
//! ```
//!
//! Needs shaped addresses, so that neighbours have one base. Accesses gather in a *group* for each base. A group is
//! *closed* when something comes that its members may not be moved across, such as an access that may alias them.
//! It is then sorted by offset, and each contiguous *run* becomes one access. A merged load stands where the first
//! of its parts did, and a merged store where the last did. Only whole, aligned words are merged.
//!
//! Every access also gets the best alignment that is known for it.

use cranelift_entity::SecondaryMap;
use wavelift_ir::{Access, AddrSpace, Block, Effect, Flags, Function, Inst, Op, Type, Value};

use super::is_plain_access;
use super::words::{Sequence, fits_words, words_type};
use crate::alias::Location;
use crate::edit::{Replacements, Values};
use crate::facts::Facts;
use crate::variance::Variances;
use crate::{Context, Globals};

/// How many groups are open at a time.
const GROUP_LIMIT: usize = 16;

/// How many accesses a group holds.
const MEMBER_LIMIT: usize = 128;

/// The widest access that every kind of memory has, in bytes.
const MAX_BYTES: u32 = 16;

/// The widest scalar load. Beyond [`MAX_BYTES`], sizes must be powers of two.
const MAX_SCALAR_BYTES: u32 = 64;

/// Aligns each LDS variable as well as its size allows without padding, so that more accesses merge.
pub fn align_local_variables(globals: &mut Globals) {
    for global in globals.values_mut().filter(|global| global.space == AddrSpace::LOCAL && global.size > 0) {
        global.align = global.align.max(1 << global.size.trailing_zeros().min(MAX_BYTES.ilog2()));
    }
}

/// The alignment that a target's accesses need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    /// A word's, however wide they are.
    Word,
    /// That of their own size.
    Natural,
}

/// What has been merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merged {
    /// No access.
    Nothing,
    /// Only accesses of one word each. The kernel is still legal.
    Words,
    /// Narrower or wider ones too. The simplifier must fold the code that cuts and joins them.
    Anything,
}

/// Merges what it can.
pub fn merge_accesses(func: &mut Function, context: &mut Context, alignment: Alignment) -> Merged {
    let cfg = context.cfg(func);
    let Context { globals, facts, variances, .. } = &*context;
    let mut merger = Merger {
        func,
        globals,
        facts,
        variances,
        alignment,
        groups: Vec::new(),
        inserted: Vec::new(),
        dropped: SecondaryMap::new(),
        replacements: Replacements::default(),
        merged: Merged::Nothing,
    };
    for &block in &cfg.order {
        // One kind at a time, or a load that moves up and a store that moves down could cross unnoticed.
        if merger.merge_in(block, Op::Load) {
            merger.merge_in(block, Op::Store);
        }
    }
    merger.replacements.apply(merger.func);
    merger.merged
}

/// A load or a store.
#[derive(Clone, Copy)]
struct Member {
    access: Value,
    /// Its index in the block.
    position: usize,
    location: Location,
}

/// Accesses of one kind and with one base, which could all be moved to one point.
struct Group {
    members: Vec<Member>,
    /// For loads, the range of offsets from their base that has been stored to since the first of them.
    stored: Option<(i64, i64)>,
}

struct Merger<'a> {
    func: &'a mut Function,
    globals: &'a Globals,
    facts: &'a Facts,
    variances: &'a Variances,
    alignment: Alignment,
    groups: Vec<Group>,
    /// New instructions, and the index in the block at which they go.
    inserted: Vec<(usize, Vec<Value>)>,
    dropped: SecondaryMap<Value, bool>,
    replacements: Replacements,
    merged: Merged,
}

impl Merger<'_> {
    /// Merges the accesses of one `kind`, loads or stores, and tells whether the block has a store.
    fn merge_in(&mut self, block: Block, kind: Op) -> bool {
        let mut has_store = false;
        let insts = std::mem::take(&mut self.func.blocks[block].insts);
        for (position, &access) in insts.iter().enumerate() {
            let inst = &self.func[access];
            let matters = match inst.effect() {
                Effect::Reads => kind == Op::Load || !inst.flags.contains(Flags::INVARIANT),
                effect => effect == Effect::Writes,
            };
            if !matters {
                continue;
            }
            has_store |= inst.op == Op::Store;
            if inst.op != kind && self.groups.is_empty() {
                continue;
            }
            let location =
                if is_plain_access(inst) { Location::of(self.func, self.globals, access) } else { None };
            match location {
                Some(location) => self.visit_access(kind, Member { access, position, location }),
                None => self.close_where(|_| true),
            }
        }
        self.func.blocks[block].insts = if self.inserted.is_empty() { insts } else { self.rewritten(&insts) };
        has_store
    }

    /// Closes the groups that may not cross `new`, and lets it join one if it is of the wanted kind.
    fn visit_access(&mut self, kind: Op, new: Member) {
        let op = self.func[new.access].op;
        let here = new.location;
        match (kind, op) {
            // The new load would move up past a store to its bytes.
            (Op::Load, Op::Load) => self.close_where(|group| {
                let is_stored =
                    group.stored.is_some_and(|(start, end)| here.offset < end && start < here.end());
                is_stored && group.members[0].location.base == here.base
            }),
            // A store off the same base is only recorded. One off another base may overwrite anything.
            (Op::Load, _) => self.close_where(|group| {
                let first = group.members[0].location;
                if first.base == here.base {
                    let (start, end) = group.stored.unwrap_or((here.offset, here.end()));
                    group.stored = Some((start.min(here.offset), end.max(here.end())));
                }
                first.base != here.base && first.may_share_object(&here)
            }),
            // The stores of a group would move down past an access to their bytes.
            _ => self.close_where(|group| {
                group.members[0].location.may_share_object(&here)
                    && group.members.iter().any(|member| member.location.may_alias(&here))
            }),
        }
        if op == kind {
            self.add_to_group(new);
        }
    }

    /// Improves the alignment of `new`, and puts it into the group for its base if it could be merged.
    fn add_to_group(&mut self, new: Member) {
        let Location { base, offset, .. } = new.location;
        let known = self.facts.of(self.func, base).trailing_zeros().min(offset.trailing_zeros());
        let mut access = self.func[new.access].access();
        access.align_log2 = access.align_log2.max(known.min(MAX_BYTES.ilog2()) as u8);
        self.func[new.access].imm = access.to_imm();
        if !fits_words(self.data_type(new.access)) || new.location.size >= self.max_bytes(new.access) {
            return;
        }
        self.close_where(|group| group.members.len() == MEMBER_LIMIT);
        if let Some(group) = self.groups.iter_mut().find(|group| group.members[0].location.base == base) {
            group.members.push(new);
            return;
        }
        if self.groups.len() == GROUP_LIMIT {
            let oldest = self.groups.remove(0);
            self.close(oldest);
        }
        self.groups.push(Group { members: vec![new], stored: None });
    }

    /// The most bytes that a merged access with `access` in it can have.
    fn max_bytes(&self, access: Value) -> u32 {
        let is_scalar =
            self.func[access].flags.contains(Flags::UNCLOBBERED) && !self.variances.of(access).is_divergent();
        if is_scalar { MAX_SCALAR_BYTES } else { MAX_BYTES }
    }

    /// The type that is loaded or stored.
    fn data_type(&self, access: Value) -> Type {
        self.func[self.func.args(access).get(1).copied().unwrap_or(access)].ty
    }

    fn close_where(&mut self, mut must_close: impl FnMut(&mut Group) -> bool) {
        let mut index = 0;
        while let Some(group) = self.groups.get_mut(index) {
            if must_close(group) {
                let group = self.groups.remove(index);
                self.close(group);
            } else {
                index += 1;
            }
        }
    }

    /// Merges each run of a group.
    fn close(&mut self, Group { mut members, .. }: Group) {
        members.sort_unstable_by_key(|member| (member.location.offset, member.position));
        let mut rest = &members[..];
        while rest.len() > 1 {
            let (run, others) = rest.split_at(self.run_length(rest));
            if run.len() > 1 {
                self.merge(run);
            }
            rest = others;
        }
    }

    /// How many of `members`, from the first, make one access; 1 if no more do.
    fn run_length(&self, members: &[Member]) -> usize {
        let first = members[0].location;
        let align = self.func[members[0].access].access().align();
        let limit = match first.space {
            _ if align < 4 => return 1,
            _ if self.alignment == Alignment::Natural => align.min(MAX_BYTES.into()),
            // LDS can access two aligned halves at once. A generic pointer may lead there, and cannot.
            AddrSpace::LOCAL => (2 * align).min(MAX_BYTES.into()),
            AddrSpace::GENERIC => align.min(MAX_BYTES.into()),
            _ => {
                let candidates = members.iter().take(MAX_SCALAR_BYTES as usize);
                candidates.map(|member| self.max_bytes(member.access)).fold(MAX_SCALAR_BYTES, u32::min).into()
            }
        };
        let mut length = 1;
        let mut size = 0;
        for (member, count) in members.iter().zip(1..) {
            let Location { offset, size: bytes, .. } = member.location;
            let is_adjacent = offset == first.offset + i64::from(size);
            if !is_adjacent || size % bytes.min(4) != 0 || u64::from(size + bytes) > limit {
                break;
            }
            size += bytes;
            let has_three_words = first.space != AddrSpace::LOCAL || limit <= align;
            if (size >= 4 && size.is_power_of_two()) || (size == 12 && has_three_words) {
                length = count;
            }
        }
        length
    }

    /// Builds the one access that replaces `run`.
    fn merge(&mut self, run: &[Member]) {
        let are_words =
            run.iter().all(|member| matches!(self.data_type(member.access), Type::I32 | Type::F32));
        self.merged = self.merged.max(if are_words { Merged::Words } else { Merged::Anything });
        let first = run[0].location;
        let model = self.func[run[0].access];
        let flags = run.iter().fold(model.flags, |flags, member| flags & self.func[member.access].flags);
        let imm = Access::aligned(model.access().align()).to_imm();
        let pointer_ty = self.func[first.base].ty;
        let mut list = Vec::new();
        let offset = self.func.int(Type::int(pointer_ty.bits()), first.offset);
        let mut code = Sequence { func: self.func, loc: model.loc, list: &mut list };
        let address = code.push(Inst::new(Op::PtrAdd, pointer_ty), &[first.base, offset]);
        let positions = run.iter().map(|member| member.position);
        let position = if model.op == Op::Load {
            let ty = words_type(run.iter().map(|member| member.location.size).sum::<u32>() / 4);
            let words = code.push(Inst::new(Op::Load, ty).with_flags(flags).with_imm(imm), &[address]);
            for member in run {
                let ty = code.func[member.access].ty;
                let part = code.extract(words, (member.location.offset - first.offset) as u32, ty);
                self.replacements.insert(member.access, part);
            }
            positions.min()
        } else {
            let values: Values = run.iter().map(|member| code.func.arg(member.access, 1)).collect();
            let words = code.pack(&values);
            code.push(Inst::new(Op::Store, Type::VOID).with_flags(flags).with_imm(imm), &[address, words]);
            positions.max()
        };
        for member in run {
            self.dropped[member.access] = true;
        }
        self.inserted.push((position.expect("a run is not empty"), list));
    }

    /// The instructions of a block, with the merged accesses in place of their parts.
    fn rewritten(&mut self, old: &[Value]) -> Vec<Value> {
        self.inserted.sort_unstable_by_key(|&(position, _)| position);
        let mut insts = Vec::with_capacity(2 * old.len());
        let is_kept = |value: &&Value| !self.dropped[**value];
        let mut start = 0;
        for (position, list) in self.inserted.drain(..) {
            insts.extend(old[start..position].iter().filter(is_kept));
            insts.extend(list);
            start = position;
        }
        insts.extend(old[start..].iter().filter(is_kept));
        insts
    }
}
