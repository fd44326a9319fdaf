; Text in the manner of an optimising front end: numbered values, attributes and metadata.
source_filename = "clang.cl"
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-A5"
target triple = "amdgcn-amd-amdhsa"

%struct.node = type { i8, [3 x float], ptr }
$shared = comdat any

@tile = internal unnamed_addr addrspace(3) global [8 x [9 x float]] poison, align 16
@dynamic = external hidden addrspace(3) global [0 x i32], align 4
@table = protected addrspace(4) constant { i16, <2 x half>, [2 x i8], [64 x i8] } { i16 -2, <2 x half> splat (half 0xH3C00), [2 x i8] c"\22;", [64 x i8] zeroinitializer }, section "data", align 8, !dbg !3
@"two pointers" = addrspace(1) externally_initialized constant [2 x ptr] [ptr null, ptr addrspacecast (ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @table, i64 4) to ptr)]
@bits = private addrspace(4) constant <4 x i3> <i3 1, i3 2, i3 7, i3 4>
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr @unused], section "llvm.metadata"
@other_name = alias { i32, i1 } (i32, ptr addrspace(5)), ptr @helper

define internal void @unused(x86_fp80 %0) comdat($shared) {
  call void asm sideeffect "} ; {", ""() ; a comment with a } in it
  ret void
}

define linkonce_odr hidden noundef { i32, i1 } @helper(i32 noundef range(i32 0, 9) %0, ptr addrspace(5) byval(%struct.node) align 8 %1) #1 {
  %3 = tail call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %0, i32 7)
  ret { i32, i1 } %3
}

define protected amdgpu_kernel void @kernel(ptr addrspace(1) noalias noundef writeonly align 4 captures(none) initializes((0, 4)) %0, ptr addrspace(4) readonly byref(%struct.node) align 8 %1, i32 %2) local_unnamed_addr #0 !dbg !3 !reqd_work_group_size !1 {
  %4 = alloca %struct.node, i32 2, align 8, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %4) #1
    #dbg_declare(ptr addrspace(5) %4, !3, !DIExpression(DW_OP_constu, 1), !3)
  call void @llvm.dbg.value(metadata i32 %2, metadata !3, metadata !DIExpression()), !dbg !3
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %0, i64 16) ]
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) noundef align 8 dereferenceable(24) %4, ptr addrspace(4) align 4 %1, i64 24, i1 false)
  %5 = tail call noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x()
  %6 = getelementptr inbounds %struct.node, ptr addrspace(4) %1, i32 %5, i32 1, i64 2
  %7 = load float, ptr addrspace(4) %6, align 4, !tbaa !2, !invariant.load !2, !amdgpu.noclobber !2
  %8 = fdiv contract float %7, 0x3FB99999A0000000, !fpmath !0
  %9 = getelementptr inbounds [8 x [9 x float]], ptr addrspace(3) @tile, i32 0, i32 1, i32 %2
  store atomic float %8, ptr addrspace(3) %9 syncscope("workgroup-one-as") release, align 4
  %10 = call fastcc { i32, i1 } @other_name(i32 %5, ptr addrspace(5) byval(%struct.node) %4)
  %11 = extractvalue { i32, i1 } %10, 0
  switch i32 %11, label %12 [
    i32 -1, label %17
    i32 4, label %17
  ], !prof !2

12:                                               ; preds = %3, %12
  %13 = phi i32 [ %15, %12 ], [ 0, %3 ]
  %14 = cmpxchg weak volatile ptr addrspace(1) %0, i32 %13, i32 %5 syncscope("agent") release acquire, align 4, !amdgpu.no.fine.grained.memory !2
  %15 = extractvalue { i32, i1 } %14, 0
  %16 = icmp samesign ult i32 %15, 3
  br i1 %16, label %12, label %17, !llvm.loop !2

17:                                               ; preds = %12, %3, %3
  %18 = phi ptr addrspace(3) [ @dynamic, %12 ], [ getelementptr (i8, ptr addrspace(3) @tile, i32 8), %3 ], [ getelementptr (i8, ptr addrspace(3) @tile, i32 8), %3 ]
  %19 = call i32 @llvm.ctlz.i32(i32 %2, i1 true)
  %20 = or disjoint i32 %19, 64
  %21 = uitofp nneg i32 %20 to double
  %22 = fmul fast double %21, -1.000000e+100
  %23 = atomicrmw fadd ptr addrspace(3) %18, double %22 monotonic, align 8
  %24 = insertvalue { i8, [2 x i32] } { i8 1, [2 x i32] poison }, i32 %19, 1, 0
  %25 = shufflevector <2 x i32> <i32 1, i32 2>, <2 x i32> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %26 = getelementptr i16, ptr addrspace(1) %0, <3 x i32> %25
  %27 = call <2 x i1> @llvm.is.fpclass.v2bf16(<2 x bfloat> <bfloat 0xR3F80, bfloat 0xR7FC1>, i32 3)
  %28 = fadd float 0xFFF4000000000000, 0x36A0000000000000
  %29 = add i128 -170141183460469231731687303715884105728, u0xFF
  store volatile i64 ptrtoint (ptr addrspace(4) @bits to i64), ptr addrspace(3) inttoptr (i32 16 to ptr addrspace(3))
  fence seq_cst
  ret void
}

declare token @llvm.experimental.convergence.entry() #1
declare void @llvm.dbg.value(metadata, metadata, metadata)

attributes #0 = { nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-agpr" "amdgpu-waves-per-eu"="2" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-cpu"="gfx1100" "target-features"="+wavefrontsize32" "uniform-work-group-size"="true" }
attributes #1 = { alignstack=4 }

!llvm.module.flags = !{!4}
!0 = !{float 2.500000e+00}
!1 = !{i32 16, i32 4, i32 1}
!2 = distinct !{!2, !"a } string"}
!3 = distinct !DISubprogram(name: "kernel(", flags: DIFlagPrototyped | DIFlagArtificial)
!4 = !{i32 1, !"amdhsa_code_object_version", i32 600}
