//! The memory model: what each ordering and scope asks of each kind of cache hierarchy, in waits, write-backs,
//! invalidations and cache bits.
//!
//! The sequences are those of LLVM's `AMDGPUUsage`, "Memory Model", which LLVM emits in `SIMemoryLegalizer`.

use wavelift_ir::{Access, AddrSpace, BufferAccess, Flags, Op, Ordering, Scope, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Cache, Counters, Hazards, InstructionSet};
use wavelift_mir::Order;

use super::Selector;
use super::value::Val;

/// What one scope needs.
struct Coherence {
    /// The cache bits of an atomic load, an atomic store and a read-modify-write.
    bits: [Cache; 3],
    /// Comes before the wait of a release.
    write_back: Option<(Opcode, Cache)>,
    /// Comes after the wait of an acquire.
    invalidate: &'static [(Opcode, Cache)],
    /// What a release, and an acquire, wait for.
    release_waits: Counters,
    acquire_waits: Counters,
}

/// The accesses to LDS and to device memory.
const ALL_ACCESSES: Counters = Counters::LDS.union(Counters::LOAD).union(Counters::STORE);

/// The index of each kind of access in a list of cache bits.
const LOAD: usize = 0;
const STORE: usize = 1;
const READ_MODIFY_WRITE: usize = 2;

const NONE: Cache = Cache::empty();
const GLC: Cache = Cache::GLC;
const SLC: Cache = Cache::SLC;
const GLC_DLC: Cache = GLC.union(Cache::DLC);
const SC0: Cache = Cache::SC0;
const SC1: Cache = Cache::SC1;
const SC0_SC1: Cache = SC0.union(SC1);
const SE: Cache = Cache::SCOPE_SE;
const DEV: Cache = Cache::SCOPE_DEV;
const SYS: Cache = Cache::SCOPE_SYS;

const fn row(
    bits: [Cache; 3],
    write_back: Option<(Opcode, Cache)>,
    invalidate: &'static [(Opcode, Cache)],
) -> Coherence {
    Coherence { bits, write_back, invalidate, release_waits: ALL_ACCESSES, acquire_waits: ALL_ACCESSES }
}

/// A workgroup that shares one vector cache sees its accesses in order.
const fn one_cache(bits: [Cache; 3]) -> Coherence {
    Coherence { release_waits: Counters::LDS, acquire_waits: Counters::LDS, ..row(bits, None, &[]) }
}

/// The rows for a workgroup, a device and the system.
type Hierarchy = [Coherence; 3];

const L1: &[(Opcode, Cache)] = &[(BufferWbinvl1Vol, NONE)];
const GL0: &[(Opcode, Cache)] = &[(BufferGl0Inv, NONE)];
const GL1_GL0: &[(Opcode, Cache)] = &[(BufferGl1Inv, NONE), (BufferGl0Inv, NONE)];

const GFX900: Hierarchy =
    [one_cache([NONE; 3]), row([GLC, NONE, NONE], None, L1), row([GLC, NONE, NONE], None, L1)];
const GFX90A: Hierarchy = [
    one_cache([NONE; 3]),
    row([GLC, NONE, NONE], None, L1),
    row([GLC, NONE, NONE], Some((BufferWbl2, NONE)), &[(BufferInvl2, NONE), (BufferWbinvl1Vol, NONE)]),
];
const GFX942: Hierarchy = [
    one_cache([SC0, SC0, NONE]),
    row([SC1, SC1, NONE], Some((BufferWbl2, SC1)), &[(BufferInv, SC1)]),
    row([SC0_SC1, SC0_SC1, SC1], Some((BufferWbl2, SC0_SC1)), &[(BufferInv, SC0_SC1)]),
];
const GFX10: Hierarchy = [
    row([GLC, NONE, NONE], None, GL0),
    row([GLC_DLC, NONE, NONE], None, GL1_GL0),
    row([GLC_DLC, NONE, NONE], None, GL1_GL0),
];
const GFX11: Hierarchy = [
    row([GLC, NONE, NONE], None, GL0),
    row([GLC, NONE, NONE], None, GL1_GL0),
    row([GLC, NONE, NONE], None, GL1_GL0),
];
const GFX12: Hierarchy = [
    row([SE; 3], None, &[(GlobalInv, SE)]),
    row([DEV; 3], None, &[(GlobalInv, DEV)]),
    row([SYS; 3], Some((GlobalWb, SYS)), &[(GlobalInv, SYS)]),
];

/// An RDNA workgroup that stays on one compute unit.
const RDNA_CU_MODE: Coherence = Coherence { release_waits: ALL_ACCESSES, ..one_cache([NONE; 3]) };

/// All that an instruction set's caches ask for.
struct Caches {
    hierarchy: &'static Hierarchy,
    /// The bits that a volatile access has beyond those of system scope.
    volatile: Cache,
    /// The bits of a non-temporal load and store.
    nontemporal: [Cache; 2],
    /// The bits that buffer instructions have.
    buffer_bits: Cache,
}

fn caches(set: InstructionSet) -> Caches {
    use InstructionSet::*;
    const GLC_SLC: Cache = GLC.union(SLC);
    const DLC: Cache = Cache::DLC;
    const NT: Cache = Cache::NT;
    const TH_NT: Cache = Cache::from_bits_retain(1);
    #[rustfmt::skip]
    let (hierarchy, volatile, nontemporal, buffer_bits) = match set {
        Gfx900 | Gfx906 | Gfx908    => (&GFX900, NONE, [GLC_SLC; 2],               GLC_SLC),
        Gfx90a                      => (&GFX90A, NONE, [GLC_SLC; 2],               SC0_SC1 | NT),
        Gfx94x | Gfx942 | Gfx950    => (&GFX942, NONE, [NT; 2],                    SC0_SC1 | NT),
        Gfx1010 | Gfx1011 | Gfx1030 => (&GFX10,  NONE, [SLC, GLC_SLC],             GLC_SLC | DLC),
        Gfx1100 | Gfx1150           => (&GFX11,  DLC,  [SLC | DLC, GLC_SLC | DLC], GLC_SLC | DLC),
        Gfx1200                     => (&GFX12,  NONE, [TH_NT; 2],                 Cache::TH | SYS),
    };
    Caches { hierarchy, volatile, nontemporal, buffer_bits }
}

impl Selector<'_> {
    /// A wave sees its own accesses in order, so the narrower scopes need nothing.
    fn coherence(&self, scope: Scope) -> Option<&'static Coherence> {
        let rows = caches(self.target.instruction_set).hierarchy;
        match scope {
            Scope::WorkItem | Scope::Wave => None,
            Scope::Workgroup if self.target.cu_mode && rows[0].release_waits == ALL_ACCESSES => {
                Some(&RDNA_CU_MODE)
            }
            Scope::Workgroup => Some(&rows[0]),
            Scope::Agent => Some(&rows[1]),
            Scope::System => Some(&rows[2]),
        }
    }

    pub(super) fn cache_policy(&self, access: Value) -> Cache {
        let inst = &self.func[access];
        let is_plain =
            !inst.flags.intersects(Flags::VOLATILE | Flags::NONTEMPORAL) && !inst.access().is_atomic();
        if is_plain || self.space_of(self.func.arg(access, 0)) == AddrSpace::LOCAL {
            return NONE;
        }
        let kind = match inst.op {
            Op::Load => LOAD,
            Op::Store => STORE,
            _ => READ_MODIFY_WRITE,
        };
        if inst.access().is_atomic() {
            self.coherence(inst.access().scope).map_or(NONE, |row| row.bits[kind])
        } else if inst.flags.contains(Flags::VOLATILE) {
            self.volatile_bits(kind)
        } else {
            caches(self.target.instruction_set).nontemporal[kind]
        }
    }

    /// The bits of a volatile access of this kind.
    fn volatile_bits(&self, kind: usize) -> Cache {
        let caches = caches(self.target.instruction_set);
        caches.hierarchy[2].bits[kind] | caches.volatile
    }

    /// The bits that an intrinsic's `policy` asks of `opcode`, less those that the processor lacks.
    pub(super) fn stated_cache_policy(&self, opcode: Opcode, policy: u32) -> Cache {
        let asked = Cache::from_bits_retain(policy as u8) & caches(self.target.instruction_set).buffer_bits;
        let info = opcode.info();
        if info.is(wavelift_isa::Flags::ATOMIC) {
            // There the lowest bit asks for the old value, which follows from whether that is used.
            asked - GLC
        } else if policy & BufferAccess::VOLATILE != 0 {
            asked | self.volatile_bits(if info.is(wavelift_isa::Flags::STORE) { STORE } else { LOAD })
        } else {
            asked
        }
    }

    /// A system-scope access may be uncached, and then a read and a write of one address can pass each other.
    fn before_uncached(&mut self, access: Value) {
        if self.target.suffers(Hazards::UNCACHED_REORDER) && self.cache_policy(access).contains(SYS) {
            self.wait_for(match self.func[access].op {
                Op::Load => Counters::STORE,
                Op::Store => Counters::LOAD,
                _ => Counters::LOAD | Counters::STORE,
            });
        }
    }

    /// On gfx12, a store of system scope must not overtake earlier accesses.
    pub(super) fn before_plain_store(&mut self, cache: Cache) {
        if cache.contains(SYS) {
            self.wait_for(ALL_ACCESSES);
        }
    }

    pub(super) fn before_access(&mut self, access: Value) {
        let inst = self.func[access];
        let Access { ordering, scope, .. } = inst.access();
        if ordering == Ordering::SeqCst && inst.op == Op::Load {
            if let Some(row) = self.coherence(scope) {
                self.wait_for(row.release_waits);
            }
        } else if ordering.releases() {
            self.release(scope);
        } else if inst.op == Op::Store && inst.flags.contains(Flags::VOLATILE) {
            self.before_plain_store(self.cache_policy(access));
        } else {
            self.before_uncached(access);
        }
    }

    pub(super) fn after_access(&mut self, access: Value) {
        let inst = self.func[access];
        if inst.access().ordering.acquires() && inst.op != Op::Store {
            self.acquire(inst.access().scope);
        }
    }

    pub(super) fn fence(&mut self, Access { ordering, scope, .. }: Access) -> Val {
        // Even a fence that needs no instruction holds the scheduler back.
        self.wait_for(Counters::empty());
        if ordering.releases() {
            self.release(scope);
        }
        if ordering.acquires() {
            self.acquire(scope);
        }
        Val::NONE
    }

    fn release(&mut self, scope: Scope) {
        let Some(row) = self.coherence(scope) else { return };
        // After the release, another wave may overwrite what a scalar load is still fetching.
        if self.has_mutable_scalar_load {
            self.wait_for(Counters::SCALAR);
        }
        self.control_caches(row.write_back.as_slice());
        self.wait_for(row.release_waits);
    }

    fn acquire(&mut self, scope: Scope) {
        let Some(row) = self.coherence(scope) else { return };
        self.wait_for(row.acquire_waits);
        self.control_caches(row.invalidate);
    }

    fn control_caches(&mut self, steps: &[(Opcode, Cache)]) {
        for &(opcode, cache) in steps {
            let inst = self.emit(opcode, &[], &[]);
            inst.mods.cache = cache;
            inst.order = Order::Fence;
        }
    }

    /// No access moves across this point, and those of the given kinds complete before it.
    pub(super) fn wait_for(&mut self, counters: Counters) {
        let inst = self.emit(Drain, &[], &[]);
        inst.mods.imm = counters.bits();
        inst.order = Order::Fence;
    }
}
