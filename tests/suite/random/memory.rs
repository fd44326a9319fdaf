//! Buffers, the private array, LDS, atomics, and exchanges between lanes.

use wavelift_ir::Type;

use super::{Generator, INPUT_PLACES, PLACE, TRACE_PLACES};

/// What each 8-byte counter is updated with. The order of the updates never matters.
const COUNTERS: [(&str, Type); 8] = [
    ("add", Type::I32),
    ("xor", Type::I32),
    ("umax", Type::I32),
    ("min", Type::I32),
    ("or", Type::I32),
    ("sub", Type::I64),
    ("and", Type::I64),
    ("max", Type::I64),
];
pub(super) const COUNTER_BYTES: usize = 8 * COUNTERS.len();

const GLOBAL: &str = "ptr addrspace(1)";
const LOCAL: &str = "ptr addrspace(3)";
const PRIVATE: &str = "ptr addrspace(5)";

/// `ty`, widened so that it has no padding bits in memory.
pub(super) fn padded(ty: Type) -> Type {
    if ty.is_int() { ty.with_element(Type::int(ty.element_bits().next_power_of_two().max(8))) } else { ty }
}

impl Generator {
    /// A value from the input buffer, at an address that is uniform if the expression is to be.
    pub(super) fn input(&mut self, ty: Type) -> String {
        let source = if self.uniform { "%group" } else { "%id" };
        let skip = self.dice.below(INPUT_PLACES);
        let sum = self.emit(format!("add i32 {source}, {skip}"));
        let index = self.emit(format!("and i32 {sum}, {}", INPUT_PLACES - 1));
        let stored = padded(ty);
        let offset =
            if self.dice.one_in(4) { self.dice.below(PLACE.saturating_sub(stored.bytes()) + 1) } else { 0 };
        let address = self
            .emit(format!("getelementptr inbounds [{PLACE} x i8], {GLOBAL} %in, i32 {index}, i32 {offset}"));
        let value = self.emit(format!(
            "load {stored}, {GLOBAL} {address}, align {}",
            1 << (offset | PLACE).trailing_zeros()
        ));
        let value = self.quieted(&value, stored);
        self.convert(&value, stored, ty)
    }

    /// Stores a variable at a place in the work-item's row of the output.
    fn output(&mut self, variable: usize, place: u32) {
        let ty = self.variables[variable].ty;
        let value = self.read(variable);
        let stored = padded(ty);
        let value = self.without_nans(&value, ty);
        let value = self.convert(&value, ty, stored);
        let address = self.row_place(place);
        self.line(format!("store {stored} {value}, {GLOBAL} {address}, align {PLACE}"));
    }

    fn row_place(&mut self, place: u32) -> String {
        self.emit(format!("getelementptr inbounds i8, {GLOBAL} %row, i32 {}", place * PLACE))
    }

    pub(super) fn store_variables(&mut self) {
        for variable in 0..self.variables.len() {
            self.output(variable, TRACE_PLACES + variable as u32);
        }
    }

    /// Stores to the output along the way, or loads back from it.
    pub(super) fn trace(&mut self) {
        let variable = self.dice.below(self.fuel as u32) as usize;
        let place = self.dice.below(TRACE_PLACES);
        if !self.dice.one_in(3) {
            return self.output(variable, place);
        }
        let ty = self.dice.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]);
        let address = self.row_place(place);
        let value = self.emit(format!("load {ty}, {GLOBAL} {address}"));
        self.absorb(&value, ty);
    }

    pub(super) fn fill_array(&mut self) {
        let (ty, length) = self.array;
        self.line(format!("%array = alloca [{length} x {ty}], addrspace(5)"));
        let values = [self.input(ty), self.input(ty), self.input(ty)];
        for index in 0..length as usize {
            let address = self.emit(format!("getelementptr inbounds {ty}, {PRIVATE} %array, i32 {index}"));
            self.line(format!("store {ty} {}, {PRIVATE} {address}", values[index % values.len()]));
        }
    }

    pub(super) fn array_access(&mut self) {
        let (ty, length) = self.array;
        let word = self.expression(Type::I32, 0);
        let index = self.emit(format!("and i32 {word}, {}", length - 1));
        let mut address = format!(
            "{PRIVATE} {}",
            self.emit(format!("getelementptr inbounds {ty}, {PRIVATE} %array, i32 {index}"))
        );
        if self.dice.one_in(4) {
            address = format!("ptr {}", self.emit(format!("addrspacecast {address} to ptr")));
        }
        if self.dice.one_in(2) {
            let value = self.expression(ty, 1);
            self.line(format!("store {ty} {value}, {address}"));
        } else {
            let value = self.emit(format!("load {ty}, {address}"));
            self.absorb(&value, ty);
        }
    }

    /// On a shared counter, whose old value is not used, or on the work-item's own row.
    pub(super) fn atomic(&mut self) {
        let ordering =
            self.dice.pick(&["monotonic", "syncscope(\"agent\") monotonic", "syncscope(\"agent\") seq_cst"]);
        if self.dice.one_in(2) || self.is_modest {
            let usable = COUNTERS.iter().filter(|&&(_, ty)| ty == Type::I32 || !self.is_modest).count();
            let counter = self.dice.below(usable as u32);
            let (op, ty) = COUNTERS[counter as usize];
            let value = self.expression(ty, 1);
            let address = self.emit(format!("getelementptr i64, {GLOBAL} %counters, i32 {counter}"));
            self.emit(format!("atomicrmw {op} {GLOBAL} {address}, {ty} {value} {ordering}"));
            return;
        }
        let ty = self.dice.pick(&[Type::I8, Type::I16, Type::I32, Type::I32, Type::I64]);
        let place = self.dice.below(TRACE_PLACES);
        let value = self.expression(ty, 1);
        let address = self.row_place(place);
        let old = match self.dice.pick(&[
            "xchg",
            "add",
            "nand",
            "umin",
            "max",
            "uinc_wrap",
            "udec_wrap",
            "cmpxchg",
        ]) {
            "cmpxchg" => {
                let pair = self
                    .emit(format!("cmpxchg {GLOBAL} {address}, {ty} 0, {ty} {value} {ordering} monotonic"));
                self.emit(format!("extractvalue {{ {ty}, i1 }} {pair}, 0"))
            }
            op => self.emit(format!("atomicrmw {op} {GLOBAL} {address}, {ty} {value} {ordering}")),
        };
        self.absorb(&old, ty);
    }

    fn barrier(&mut self) {
        self.line("fence syncscope(\"workgroup\") release");
        self.line("call void @llvm.amdgcn.s.barrier()");
        self.line("fence syncscope(\"workgroup\") acquire");
    }

    /// Each work-item leaves a value in LDS, and takes another's.
    pub(super) fn exchange_through_lds(&mut self) {
        let ty = self.any_type();
        let value = self.expression(ty, 1);
        let word = self.expression(Type::I32, 1);
        let other = self.emit(format!("urem i32 {word}, {}", self.workgroup));
        let [mine, theirs] = ["%item", &other]
            .map(|index| self.emit(format!("getelementptr inbounds {ty}, {LOCAL} @shared, i32 {index}")));
        self.line(format!("store {ty} {value}, {LOCAL} {mine}"));
        self.barrier();
        let taken = self.emit(format!("load {ty}, {LOCAL} {theirs}"));
        self.barrier();
        self.absorb(&taken, ty);
    }

    /// The results depend on the wave size.
    pub(super) fn exchange_between_lanes(&mut self) {
        let word = self.expression(Type::I32, 1);
        let lane = self.dice.below(32);
        if self.is_for_ptx {
            return self.exchange_in_warp(&word, lane);
        }
        let call = match self.dice.below(5) {
            0 => format!("readfirstlane(i32 {word})"),
            1 => format!("readlane(i32 {word}, i32 {lane})"),
            2 => format!("ds.swizzle(i32 {word}, i32 {})", lane << 10 | 31),
            3 => format!(
                "update.dpp(i32 %id, i32 {word}, i32 {}, i32 15, i32 15, i1 false)",
                0x111 + lane % 15
            ),
            _ => {
                let partner = self.emit(format!("xor i32 %item, {lane}"));
                let address = self.emit(format!("shl i32 {partner}, 2"));
                format!("ds.bpermute(i32 {address}, i32 {word})")
            }
        };
        let taken = self.emit(format!("call i32 @llvm.amdgcn.{call}"));
        self.absorb(&taken, Type::I32);
    }

    fn exchange_in_warp(&mut self, word: &str, lane: u32) {
        let call = match self.dice.pick(&["idx", "up", "down", "bfly", "vote"]) {
            "vote" => {
                format!("vote.ballot.sync(i32 -1, i1 {})", self.emit(format!("trunc i32 {word} to i1")))
            }
            mode => {
                let bounds = self.dice.pick(&[0, 16, 24]) << 8 | if mode == "up" { 0 } else { 31 };
                format!("shfl.sync.{mode}.i32(i32 -1, i32 {word}, i32 {lane}, i32 {bounds})")
            }
        };
        let taken = self.emit(format!("call i32 @llvm.nvvm.{call}"));
        self.absorb(&taken, Type::I32);
    }
}
