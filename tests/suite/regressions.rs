//! Small kernels for shapes that random programs rarely hit, each with the values that it must give.

use wavelift::{Options, Target};
use wavelift_sim::{Arg, Launch};

use crate::harness::execute::simulate;

const LANES: u32 = 64;

/// Runs the kernel `@k(out, in)` on every processor, with `in[i] = i`, and checks each lane's four words.
fn check(body: &str, limit: impl Fn(&mut Options), expected: impl Fn(u32) -> [u32; 4]) {
    let text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {{\n{body}"
    );
    let bytes = |words: &mut dyn Iterator<Item = u32>| words.flat_map(u32::to_le_bytes).collect::<Vec<_>>();
    for target in crate::everywhere::targets() {
        let mut options = Options::new(target);
        options.verify = true;
        limit(&mut options);
        let object = wavelift::compile(&text, &options).unwrap_or_else(|error| panic!("{error}")).bytes;
        let args = vec![Arg::Buffer(vec![0; 16 * LANES as usize]), Arg::Buffer(bytes(&mut (0..1024)))];
        let found = simulate(&object, &Launch::new("k", &[LANES], &[LANES], args).unwrap()).unwrap();
        assert_eq!(
            found.buffer(0).unwrap(),
            bytes(&mut (0..LANES).flat_map(&expected)),
            "on {}",
            target.name()
        );
    }
}

#[test]
fn a_wide_scalar_load_leaves_a_divergent_loop_whole() {
    let body = "entry:
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          br label %loop
        loop:
          %round = phi i32 [ 0, %entry ], [ %next, %loop ]
          %at = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %round
          %row = load <4 x i32>, ptr addrspace(1) %at
          %first = extractelement <4 x i32> %row, i32 0
          %next = add i32 %round, 1
          %again = icmp ult i32 %first, %lane
          br i1 %again, label %loop, label %done
        done:
          %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
          store <4 x i32> %row, ptr addrspace(1) %mine
          ret void
        }";
    check(body, |_| {}, |lane| [0, 1, 2, 3].map(|word| lane.next_multiple_of(4) + word));
}

#[test]
fn a_misaligned_generic_access_reaches_lds() {
    let body = "%lane = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
          %source = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %lane
          %row = load <4 x i32>, ptr addrspace(1) %source
          %slot = getelementptr [5 x i32], ptr addrspace(3) @tile, i32 %lane
          %in.lds = addrspacecast ptr addrspace(3) %slot to ptr
          %in.memory = addrspacecast ptr addrspace(1) %mine to ptr
          %odd = trunc i32 %lane to i1
          %either = select i1 %odd, ptr %in.lds, ptr %in.memory
          store volatile <4 x i32> %row, ptr %either, align 4
          %back = load volatile <4 x i32>, ptr %either, align 4
          store <4 x i32> %back, ptr addrspace(1) %mine
          ret void
        }
        @tile = addrspace(3) global [320 x i32] undef";
    check(body, |_| {}, |lane| [0, 1, 2, 3].map(|word| 4 * lane + word));
}

#[test]
fn a_spilled_work_item_id_spares_the_other_inputs() {
    let rounds = |line: &dyn Fn(u32) -> String| (1..=16).map(line).collect::<String>();
    let body = format!(
        "%lane = call i32 @llvm.amdgcn.workitem.id.x()
         %sum0 = add i32 0, 0
         {}{}
         %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
         store volatile i32 %sum16, ptr addrspace(1) %mine
         ret void
        }}",
        rounds(&|n| format!(
            "%at{n} = getelementptr i32, ptr addrspace(1) %in, i32 {n}\n%v{n} = load volatile i32, ptr addrspace(1) %at{n}\n"
        )),
        rounds(&|n| format!(
            "store volatile i32 %v{0}, ptr addrspace(1) %at{0}\n%sum{n} = add i32 %sum{1}, %v{0}\n",
            17 - n,
            n - 1
        )),
    );
    check(&body, |options| options.limits.vgprs = Some(8), |_| [136, 0, 0, 0]);
}

#[test]
fn a_promise_about_a_value_says_nothing_once_it_is_frozen() {
    let body = "%lane = call i32 @llvm.amdgcn.workitem.id.x()
          %at = getelementptr i32, ptr addrspace(1) %in, i32 %lane
          %loaded = load i32, ptr addrspace(1) %at
          %low = and i32 %loaded, 255
          %large = or i32 %low, 1073741824
          %poison = add nsw i32 %large, %large
          %frozen = freeze i32 %poison
          %clamped = call i32 @llvm.smax.i32(i32 %frozen, i32 0)
          %sign = lshr i32 %clamped, 31
          %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
          store i32 %sign, ptr addrspace(1) %mine
          ret void
        }";
    check(body, |_| {}, |_| [0; 4]);
}

#[test]
fn constant_expressions_may_compare_and_choose() {
    let body = "%lane = call i32 @llvm.amdgcn.workitem.id.x()
          %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
          store i32 select (i1 icmp ult (i32 3, i32 2), i32 5, i32 extractelement (<2 x i32> <i32 6, i32 7>, i32 1)), ptr addrspace(1) %mine
          ret void
        }";
    check(body, |_| {}, |_| [7, 0, 0, 0]);
}

#[test]
fn a_loop_may_write_exec_without_any_vector_work() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(4) %in) {
        entry:
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %odd = and i32 %lane, 1
          %stays = icmp eq i32 %odd, 0
          br label %loop
        loop:
          %round = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %round, 1
          %more = icmp ne i32 %next, 1000003
          %again = and i1 %more, %stays
          call void @llvm.amdgcn.wave.barrier()
          br i1 %again, label %loop, label %done
        done:
          ret void
        }";
    wavelift::compile(text, &Options::new(Target::parse("gfx1100", "+wavefrontsize64").unwrap())).unwrap();
}

#[test]
fn upper_halves_are_read_in_ways_that_assembly_text_can_say() {
    let body = "%lane = call i32 @llvm.amdgcn.workitem.id.x()
          %word = add i32 %lane, u0x44003c00
          %pair = bitcast i32 %word to <2 x half>
          %low = extractelement <2 x half> %pair, i32 0
          %high = extractelement <2 x half> %pair, i32 1
          %product = fmul half %high, %low
          %bits = bitcast half %product to i16
          %wide = zext i16 %bits to i32
          %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
          store i32 %wide, ptr addrspace(1) %mine
          ret void
        }";
    // The upper half is 4, which adds 2 to the exponent of the lower.
    check(body, |_| {}, |lane| [0x4400 + lane, 0, 0, 0]);

    let text = format!("define amdgpu_kernel void @k(ptr addrspace(1) %out) {{\n{body}");
    for target in crate::everywhere::targets() {
        let assembly = crate::everywhere::listing(&text, target);
        let product = assembly.lines().find(|line| line.contains("v_mul_f16")).unwrap();
        assert!(!product.contains("op_sel"), "on {}: {product}", target.name());
    }
}

#[test]
fn an_endless_loop_that_no_lane_enters_is_harmless() {
    let body = "entry:
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %is.lost = icmp ugt i32 %lane, 500
          br i1 %is.lost, label %forever, label %work
        forever:
          store volatile i32 0, ptr addrspace(1) %out
          br label %forever
        work:
          %source = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %lane
          %row = load <4 x i32>, ptr addrspace(1) %source
          %is.last = icmp eq i32 %lane, 400
          br i1 %is.last, label %extra, label %done
        extra:
          store volatile i32 1, ptr addrspace(1) %out
          br label %done
        done:
          %mine = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
          store <4 x i32> %row, ptr addrspace(1) %mine
          ret void
        }
        define amdgpu_kernel void @never_returns(ptr addrspace(1) %out) {
          br label %forever
        forever:
          store volatile i32 0, ptr addrspace(1) %out
          br label %forever
        }";
    check(body, |_| {}, |lane| [0, 1, 2, 3].map(|word| 4 * lane + word));
}
