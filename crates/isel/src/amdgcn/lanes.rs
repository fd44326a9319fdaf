//! Selects the intrinsics that move values between the lanes of a wave: ballots, DPP and the permutations.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{IntPred, Op, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Dpp, Encoding, Features, Generation};
use wavelift_mir::{Bank, Word};

use super::Selector;
use super::value::{Src, Val, srcs};

/// The steps of reductions and scans. DPP works with each of them on every processor.
const TAKE_DPP: [Opcode; 15] = [
    VAddF32, VSubF32, VSubrevF32, VMulF32, VMinF32, VMaxF32, VAddNcU32, VSubNcU32, VAndB32, VOrB32, VXorB32,
    VMinI32, VMaxI32, VMinU32, VMaxU32,
];

impl Selector<'_> {
    /// Selects `value`, if it is such an intrinsic and the target has it.
    pub(super) fn across_lanes(&mut self, value: Value, intrinsic: Intrinsic, args: &[Value]) -> Option<Val> {
        Some(match intrinsic {
            Ballot => {
                let lanes = self.salu(self.masks.and, srcs![self.val(args[0]), self.exec()]);
                let words = self.func[value].ty.bits() as usize / 32;
                // A narrow result has the votes of the first lanes.
                Val::from_fn(words, |index| lanes.get(index).copied().unwrap_or(Word::Const(0)))
            }
            ReadFirstLane | ReadLane if !self.val(args[0]).is_vector() => self.val(args[0]),
            ReadFirstLane => self.in_scalar(self.val(args[0])),
            ReadLane => {
                let lane = self.lane_number(args[1]);
                self.valu(VReadlaneB32, srcs![self.val(args[0]), lane])
            }
            WriteLane => self.write_lane(args),
            DsPermute | DsBpermute | DsSwizzle => self.through_lds(intrinsic, args),
            UpdateDpp => self.dpp(self.word(args[0]), &args[1..])?,
            MovDpp => self.dpp(Word::Const(0), args)?,
            Permlane64 if !self.target.has(VPermlane64B32) => return None,
            Permlane64 if self.target.wave64 => self.apply(VPermlane64B32, args),
            // With no other half, the instruction would not even write its result.
            Permlane64 => self.val(args[0]),
            Permlane16 => self.permute_rows(VPermlane16B32, args)?,
            PermlaneX16 => self.permute_rows(VPermlanex16B32, args)?,
            Permlane16Var => self.permute_rows(VPermlane16VarB32, args)?,
            PermlaneX16Var => self.permute_rows(VPermlanex16VarB32, args)?,
            Shuffle => self.shuffle(args)?,
            MovDpp8 => self.dpp8(args)?,
            Swap16 => self.swap_rows(VPermlane16SwapB32, args)?,
            Swap32 => self.swap_rows(VPermlane32SwapB32, args)?,
            // Its idle lanes matter only where `strict.wwm` computes it again.
            SetInactive => self.in_vector(self.val(args[0])),
            WholeWave => self.whole_wave(value),
            _ => return self.reduce_wave(intrinsic, *args.first()?),
        })
    }

    /// `args` are the old value, the source, two scalar selectors or one for each lane, `fi` and `bound_ctrl`.
    fn permute_rows(&mut self, opcode: Opcode, args: &[Value]) -> Option<Val> {
        let &[old, source, ref selectors @ .., fetches_inactive, reads_zero] = args else { return None };
        if !self.target.has(opcode) {
            return None;
        }
        let source = self.in_vector(self.val(source));
        let selectors = match *selectors {
            [low, high] => [low, high].map(|selector| self.in_scalar(self.val(selector))),
            _ => [self.in_vector(self.val(selectors[0])), Val::NONE],
        };
        let result = self.emit_tied(opcode, self.word(old), [source, selectors[0], selectors[1]]);
        self.last().mods.op_sel = (self.immediate(fetches_inactive) | self.immediate(reads_zero) << 1) as u8;
        Some(result)
    }

    /// `args` are the two words that exchange rows, `fi` and `bound_ctrl`. The words change in place, as one tied pair.
    fn swap_rows(&mut self, opcode: Opcode, args: &[Value]) -> Option<Val> {
        if !self.target.has(opcode) {
            return None;
        }
        let old = [args[0], args[1]].map(|arg| self.copy(Bank::Vector, self.word(arg)));
        let result = self.fresh(Bank::Vector, 2);
        let op_sel = self.immediate(args[2]) | self.immediate(args[3]) << 1;
        self.emit(opcode, &[&result], &[]).mods.op_sel = op_sel as u8;
        self.tie_last_to(&old);
        Some(result)
    }

    /// `args` are a word and the lane to take it from.
    fn shuffle(&mut self, args: &[Value]) -> Option<Val> {
        // There the crossbar serves each half of a wave by itself.
        if self.target.wave64 && matches!(self.target.generation(), Generation::Gfx10 | Generation::Gfx11) {
            return None;
        }
        let address = self.int32(Op::Shl, self.word(args[1]), Word::Const(2));
        let [address, data] = [address.into(), self.val(args[0])].map(|val| self.in_vector(val));
        let result = self.fresh(Bank::Vector, 1);
        self.emit(DsBpermuteB32, &[&result], &[&address, &data]);
        Some(result)
    }

    /// `args` are the source, and three bits for each lane in a group of eight.
    fn dpp8(&mut self, args: &[Value]) -> Option<Val> {
        if self.target.generation() == Generation::Gfx9 {
            return None;
        }
        let control = self.immediate(args[1]) & 0xff_ffff;
        let source = self.in_vector(self.val(args[0]));
        let result = self.emit_tied(VMovB32, source.low(), [source]);
        let inst = self.last();
        inst.encoding = Some(Encoding::Dpp);
        inst.mods.dpp = Dpp { control, eight_lanes: true, ..Dpp::default() };
        Some(result)
    }

    fn lane_number(&mut self, lane: Value) -> Val {
        match self.word(lane) {
            Word::Const(number) => (number % self.target.wave_size()).into(),
            _ => self.in_scalar(self.val(lane)),
        }
    }

    /// For each lane, how many lanes below it are set in `mask`.
    pub(super) fn count_lanes_below(&mut self, mask: Val) -> Val {
        let mut count = Val::from(0);
        for (&half, opcode) in mask.iter().zip([VMbcntLoU32B32, VMbcntHiU32B32]) {
            count = self.valu(opcode, srcs![half, count]);
        }
        count
    }

    /// Comparing lane numbers needs no M0 on any generation, and leaves alone the lanes that do not run.
    fn write_lane(&mut self, args: &[Value]) -> Val {
        let own = self.count_lanes_below(self.all_lanes());
        let lane = self.int32(Op::And, self.word(args[1]), Word::Const(self.target.wave_size() - 1));
        let is_chosen = self.compare_integers(IntPred::Eq, own, lane.into());
        self.blend(is_chosen, self.val(args[0]), self.val(args[2]))
    }

    /// A lane permutation that uses the crossbar of LDS, but none of its memory.
    fn through_lds(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Val {
        let first = self.in_vector(self.val(args[0]));
        let result = self.fresh(Bank::Vector, 1);
        if intrinsic == DsSwizzle {
            self.emit(DsSwizzleB32, &[&result], &[&first]).mods.offset =
                (self.immediate(args[1]) & 0xffff) as i32;
        } else {
            let data = self.in_vector(self.val(args[1]));
            self.emit(
                if intrinsic == DsPermute { DsPermuteB32 } else { DsBpermuteB32 },
                &[&result],
                &[&first, &data],
            );
        }
        result
    }

    /// `args` are the source, the control word, the row and bank masks, and `bound_ctrl`.
    fn dpp(&mut self, old: Word, args: &[Value]) -> Option<Val> {
        let [control, rows, banks, bound] = [1, 2, 3, 4].map(|index| self.immediate(args[index]));
        let exists = match control {
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => self.target.generation() == Generation::Gfx9,
            // `row_newbcast` came with the unified register file, and does what RDNA's `row_share` does.
            0x150..=0x15f if self.target.supports(Features::UNIFIED_AGPRS) => true,
            0x150..=0x16f => self.target.generation() > Generation::Gfx9,
            _ => false,
        };
        if !exists {
            return None;
        }
        let source = self.in_vector(self.val(args[0]));
        let mut dpp = Dpp {
            control,
            row_mask: rows as u8 & 15,
            bank_mask: banks as u8 & 15,
            bound_ctrl: bound != 0,
            ..Dpp::default()
        };
        let writes_every_lane =
            (dpp.row_mask & dpp.bank_mask) == 15 && (dpp.bound_ctrl || old == Word::Const(0));
        let result = if writes_every_lane {
            dpp.bound_ctrl = true;
            let result = self.fresh(Bank::Vector, 1);
            self.emit(VMovB32, &[&result], &[&source]);
            self.dpp_moves.insert(result.low(), (source.low(), dpp));
            result
        } else {
            self.emit_tied(VMovB32, old, [source])
        };
        let inst = self.last();
        inst.encoding = Some(Encoding::Dpp);
        inst.mods.dpp = dpp;
        Some(result)
    }

    /// Makes `opcode` fetch its first source from another lane by itself, if a DPP move of this block has fetched one
    /// of the two. LLVM's counterpart is `GCNDPPCombine`.
    pub(super) fn combine_dpp(&self, opcode: &mut Opcode, srcs: &mut [Src]) -> Option<Dpp> {
        let [first, second] = srcs else { return None };
        let is_in_vgpr = |src: &Src| src.val.len() == 1 && src.val.low().in_bank(Bank::Vector).is_some();
        if !is_in_vgpr(first) || !is_in_vgpr(second) {
            return None;
        }
        let is_first = self.dpp_moves.get(&first.val.low()).is_some();
        let &(source, dpp) =
            self.dpp_moves.get(&if is_first { first.val.low() } else { second.val.low() })?;
        let ordered = if is_first { *opcode } else { opcode.info().commuted? };
        if !TAKE_DPP.contains(&ordered) {
            return None;
        }
        if !is_first {
            std::mem::swap(first, second);
        }
        first.val = source.into();
        *opcode = ordered;
        Some(dpp)
    }

    /// An instruction that leaves `old` in the lanes that it does not write.
    fn emit_tied<const N: usize>(&mut self, opcode: Opcode, old: Word, srcs: [Val; N]) -> Val {
        let old = self.copy(Bank::Vector, old);
        let result = self.fresh(Bank::Vector, 1);
        self.emit(opcode, &[&result], &srcs.each_ref().map(|val| &**val));
        self.tie_last(old);
        result
    }
}
