; ModuleID = 'features.cu'
source_filename = "features.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Link = type <{ i8, ptr }>
%struct.Table = type { i8, [5 x i32] }

@_ZZ9hand_overE3box = internal unnamed_addr addrspace(3) global [32 x i32] undef, align 4
@_ZZ6spacesE4tile = internal addrspace(3) global [32 x i32] undef, align 4
@staged = external dso_local local_unnamed_addr addrspace(3) global [0 x i32], align 4
@primes = dso_local addrspace(4) externally_initialized constant [4 x i32] [i32 2, i32 3, i32 5, i32 7], align 4
@squares = dso_local addrspace(4) externally_initialized constant [3 x i16] [i16 1, i16 -4, i16 9], align 2
@later = dso_local addrspace(1) externally_initialized global [2 x i32] [i32 40, i32 41], align 4
@targets = dso_local addrspace(1) externally_initialized global [2 x ptr] [ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(4) @primes to ptr), i64 8), ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(1) @later to ptr), i64 4)], align 8
@link = dso_local addrspace(1) externally_initialized global %struct.Link <{ i8 11, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(4) @primes to ptr), i64 12) }>, align 1
@llvm.compiler.used = appending global [5 x ptr] [ptr addrspacecast (ptr addrspace(1) @later to ptr), ptr addrspacecast (ptr addrspace(1) @link to ptr), ptr addrspacecast (ptr addrspace(4) @primes to ptr), ptr addrspacecast (ptr addrspace(4) @squares to ptr), ptr addrspacecast (ptr addrspace(1) @targets to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress noinline norecurse nounwind memory(argmem: write, inaccessiblemem: readwrite)
define dso_local ptx_kernel void @shuffles(ptr noundef writeonly captures(none) %0) local_unnamed_addr #0 {
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = add nuw nsw i32 %2, 100
  %4 = mul nuw nsw i32 %2, 5
  %5 = zext nneg i32 %4 to i64
  %6 = getelementptr inbounds nuw i32, ptr %0, i64 %5
  %7 = mul nuw nsw i32 %2, 3
  %8 = tail call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %3, i32 %7, i32 31)
  store i32 %8, ptr %6, align 4, !tbaa !4
  %9 = tail call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %3, i32 3, i32 6144)
  %10 = getelementptr inbounds nuw i8, ptr %6, i64 4
  store i32 %9, ptr %10, align 4, !tbaa !4
  %11 = tail call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %3, i32 3, i32 6175)
  %12 = getelementptr inbounds nuw i8, ptr %6, i64 8
  store i32 %11, ptr %12, align 4, !tbaa !4
  %13 = uitofp nneg i32 %3 to float
  %14 = fadd contract float %13, 5.000000e-01
  %15 = tail call contract float @llvm.nvvm.shfl.sync.bfly.f32(i32 -1, float %14, i32 5, i32 31)
  %16 = fmul contract float %15, 2.000000e+00
  %17 = fptosi float %16 to i32
  %18 = getelementptr inbounds nuw i8, ptr %6, i64 12
  store i32 %17, ptr %18, align 4, !tbaa !4
  %19 = and i32 %2, 1
  %20 = icmp eq i32 %19, 0
  br i1 %20, label %23, label %21

21:                                               ; preds = %1
  %22 = tail call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1431655766, i32 %3, i32 7, i32 31)
  br label %26

23:                                               ; preds = %1
  %24 = sub nuw nsw i32 -100, %2
  %25 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 1431655765, i32 %24, i32 2, i32 31)
  br label %26

26:                                               ; preds = %23, %21
  %27 = phi i32 [ %25, %23 ], [ %22, %21 ]
  %28 = getelementptr inbounds nuw i8, ptr %6, i64 16
  store i32 %27, ptr %28, align 4, !tbaa !4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.up.i32(i32, i32, i32, i32) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.down.i32(i32, i32, i32, i32) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare float @llvm.nvvm.shfl.sync.bfly.f32(i32, float, i32, i32) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @votes(ptr noundef writeonly captures(none) %0) local_unnamed_addr #3 {
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = shl nuw nsw i32 %2, 3
  %4 = zext nneg i32 %3 to i64
  %5 = getelementptr inbounds nuw i32, ptr %0, i64 %4
  %6 = urem i32 %2, 3
  %7 = icmp eq i32 %6, 0
  %8 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %7)
  store i32 %8, ptr %5, align 4, !tbaa !4
  %9 = icmp samesign ult i32 %2, 40
  %10 = tail call i1 @llvm.nvvm.vote.all.sync(i32 -1, i1 %9)
  %11 = zext i1 %10 to i32
  %12 = icmp eq i32 %2, 40
  %13 = tail call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %12)
  %14 = select i1 %13, i32 2, i32 0
  %15 = or disjoint i32 %14, %11
  %16 = icmp samesign ugt i32 %2, 40
  %17 = tail call i1 @llvm.nvvm.vote.uni.sync(i32 -1, i1 %16)
  %18 = select i1 %17, i32 4, i32 0
  %19 = or disjoint i32 %15, %18
  %20 = getelementptr inbounds nuw i8, ptr %5, i64 4
  store i32 %19, ptr %20, align 4, !tbaa !4
  %21 = udiv i32 %2, 12
  %22 = tail call i32 @llvm.nvvm.match.any.sync.i32(i32 -1, i32 %21)
  %23 = getelementptr inbounds nuw i8, ptr %5, i64 8
  store i32 %22, ptr %23, align 4, !tbaa !4
  %24 = tail call i32 @llvm.nvvm.redux.sync.add(i32 %2, i32 -1)
  %25 = getelementptr inbounds nuw i8, ptr %5, i64 12
  store i32 %24, ptr %25, align 4, !tbaa !4
  %26 = sub nsw i32 20, %2
  %27 = tail call i32 @llvm.nvvm.redux.sync.min(i32 %26, i32 -1)
  %28 = getelementptr inbounds nuw i8, ptr %5, i64 16
  store i32 %27, ptr %28, align 4, !tbaa !4
  %29 = tail call i32 @llvm.nvvm.redux.sync.umin(i32 %26, i32 -1)
  %30 = getelementptr inbounds nuw i8, ptr %5, i64 20
  store i32 %29, ptr %30, align 4, !tbaa !4
  %31 = tail call i32 @llvm.nvvm.read.ptx.sreg.lanemask.ge()
  %32 = getelementptr inbounds nuw i8, ptr %5, i64 24
  store i32 %31, ptr %32, align 4, !tbaa !4
  %33 = urem i32 %2, 5
  %34 = icmp eq i32 %33, 0
  %35 = tail call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %34)
  %36 = icmp samesign ult i32 %2, 63
  %37 = tail call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 0, i1 %36)
  %38 = select i1 %37, i32 100, i32 0
  %39 = add nsw i32 %38, %35
  %40 = icmp eq i32 %2, 63
  %41 = tail call i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32 0, i1 %40)
  %42 = select i1 %41, i32 1000, i32 0
  %43 = add nsw i32 %39, %42
  %44 = getelementptr inbounds nuw i8, ptr %5, i64 28
  store i32 %43, ptr %44, align 4, !tbaa !4
  ret void
}

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i1 @llvm.nvvm.vote.all.sync(i32, i1) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i1 @llvm.nvvm.vote.any.sync(i32, i1) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i1 @llvm.nvvm.vote.uni.sync(i32, i1) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.match.any.sync.i32(i32, i32) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.redux.sync.add(i32, i32) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.redux.sync.min(i32, i32) #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.redux.sync.umin(i32, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.lanemask.ge() #4

; Function Attrs: convergent nocallback nounwind
declare i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32, i1) #5

; Function Attrs: convergent nocallback nounwind
declare i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32, i1) #5

; Function Attrs: convergent nocallback nounwind
declare i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32, i1) #5

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @hand_over(ptr noundef writeonly captures(none) %0) local_unnamed_addr #3 {
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = icmp samesign ugt i32 %2, 63
  br i1 %3, label %18, label %4

4:                                                ; preds = %1
  %5 = icmp samesign ugt i32 %2, 31
  br i1 %5, label %6, label %11

6:                                                ; preds = %4
  %7 = mul nuw nsw i32 %2, %2
  %8 = sub nuw nsw i32 63, %2
  %9 = zext nneg i32 %8 to i64
  %10 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZZ9hand_overE3box to ptr), i64 %9
  store i32 %7, ptr %10, align 4, !tbaa !4
  br label %11

11:                                               ; preds = %6, %4
  tail call void @llvm.nvvm.barrier.cta.sync.count(i32 1, i32 64)
  %12 = icmp samesign ult i32 %2, 32
  br i1 %12, label %13, label %18

13:                                               ; preds = %11
  %14 = zext nneg i32 %2 to i64
  %15 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZZ9hand_overE3box to ptr), i64 %14
  %16 = load i32, ptr %15, align 4, !tbaa !4
  %17 = getelementptr inbounds nuw i32, ptr %0, i64 %14
  store i32 %16, ptr %17, align 4, !tbaa !4
  br label %18

18:                                               ; preds = %11, %13, %1
  ret void
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.count(i32, i32) #5

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @spaces(ptr noundef %0) local_unnamed_addr #3 {
  %2 = alloca [4 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #12
  %3 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %4 = urem i32 %3, 3
  switch i32 %4, label %7 [
    i32 0, label %8
    i32 1, label %5
  ]

5:                                                ; preds = %1
  %6 = and i32 %3, 3
  br label %8

7:                                                ; preds = %1
  br label %8

8:                                                ; preds = %1, %5, %7
  %9 = phi i32 [ %6, %5 ], [ %3, %7 ], [ %3, %1 ]
  %10 = phi ptr [ %2, %5 ], [ %0, %7 ], [ addrspacecast (ptr addrspace(3) @_ZZ6spacesE4tile to ptr), %1 ]
  %11 = zext nneg i32 %9 to i64
  %12 = getelementptr inbounds nuw i32, ptr %10, i64 %11
  %13 = mul nuw nsw i32 %3, 7
  store i32 %13, ptr %12, align 4, !tbaa !4
  tail call void @llvm.nvvm.bar.warp.sync(i32 -1)
  %14 = load volatile i32, ptr %12, align 4, !tbaa !4
  %15 = call i1 @llvm.nvvm.isspacep.shared(ptr %12)
  %16 = select i1 %15, i32 1000, i32 0
  %17 = call i1 @llvm.nvvm.isspacep.local(ptr %12)
  %18 = select i1 %17, i32 2000, i32 0
  %19 = add nuw nsw i32 %18, %16
  %20 = add i32 %19, %14
  %21 = zext nneg i32 %3 to i64
  %22 = getelementptr i32, ptr %0, i64 %21
  %23 = getelementptr i8, ptr %22, i64 128
  store i32 %20, ptr %23, align 4, !tbaa !4
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #12
  ret void
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.bar.warp.sync(i32) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.nvvm.isspacep.shared(ptr captures(none)) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.nvvm.isspacep.local(ptr captures(none)) #4

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @reverse(ptr noundef captures(none) %0) local_unnamed_addr #3 {
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = zext nneg i32 %2 to i64
  %4 = getelementptr inbounds nuw i32, ptr %0, i64 %3
  %5 = load i32, ptr %4, align 4, !tbaa !4
  %6 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @staged to ptr), i64 %3
  store i32 %5, ptr %6, align 4, !tbaa !4
  tail call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %7 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %8 = xor i32 %2, -1
  %9 = add nsw i32 %7, %8
  %10 = zext i32 %9 to i64
  %11 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @staged to ptr), i64 %10
  %12 = load i32, ptr %11, align 4, !tbaa !4
  store i32 %12, ptr %4, align 4, !tbaa !4
  ret void
}

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #5

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none)
define dso_local ptx_kernel void @variables(ptr noundef writeonly captures(none) %0) local_unnamed_addr #6 {
  %2 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %3 = and i32 %2, 1
  %4 = zext nneg i32 %3 to i64
  %5 = getelementptr inbounds nuw ptr, ptr addrspacecast (ptr addrspace(1) @targets to ptr), i64 %4
  %6 = load ptr, ptr %5, align 8, !tbaa !8
  %7 = load i32, ptr %6, align 4, !tbaa !4
  %8 = urem i32 %2, 3
  %9 = zext nneg i32 %8 to i64
  %10 = getelementptr inbounds nuw i16, ptr addrspacecast (ptr addrspace(4) @squares to ptr), i64 %9
  %11 = load i16, ptr %10, align 2, !tbaa !11
  %12 = sext i16 %11 to i32
  %13 = mul nsw i32 %12, 100
  %14 = add nsw i32 %13, %7
  %15 = load i8, ptr addrspacecast (ptr addrspace(1) @link to ptr), align 1, !tbaa !13
  %16 = sext i8 %15 to i32
  %17 = load ptr, ptr getelementptr inbounds nuw (i8, ptr addrspacecast (ptr addrspace(1) @link to ptr), i64 1), align 1, !tbaa !15
  %18 = load i32, ptr %17, align 4, !tbaa !4
  %19 = add nsw i32 %18, %16
  %20 = mul nsw i32 %19, 10000
  %21 = add nsw i32 %14, %20
  %22 = zext nneg i32 %2 to i64
  %23 = getelementptr inbounds nuw i32, ptr %0, i64 %22
  store i32 %21, ptr %23, align 4, !tbaa !4
  ret void
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none)
define dso_local ptx_kernel void @by_value(ptr noundef captures(none) %0, ptr noundef readonly byval(%struct.Table) align 4 captures(none) %1, ptr noundef readonly byval(%struct.Table) align 4 captures(none) %2, ptr noundef byval(%struct.Table) align 4 captures(none) %3, i1 noundef zeroext %4, i128 noundef %5) local_unnamed_addr #6 {
  %7 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %8 = load i8, ptr %1, align 4, !tbaa !16
  %9 = sext i8 %8 to i32
  %10 = getelementptr inbounds nuw i8, ptr %3, i64 4
  %11 = urem i32 %7, 5
  %12 = zext nneg i32 %11 to i64
  %13 = getelementptr inbounds nuw i32, ptr %10, i64 %12
  %14 = load i32, ptr %13, align 4, !tbaa !4
  %15 = add nsw i32 %14, %9
  store i32 %15, ptr %13, align 4, !tbaa !4
  %16 = and i32 %7, 1
  %17 = icmp eq i32 %16, 0
  %18 = getelementptr inbounds nuw i8, ptr %2, i64 4
  %19 = getelementptr inbounds nuw i8, ptr %0, i64 128
  %20 = select i1 %17, ptr %19, ptr %18
  %21 = getelementptr inbounds nuw i8, ptr %1, i64 4
  %22 = getelementptr inbounds nuw i32, ptr %21, i64 %12
  %23 = load i32, ptr %22, align 4, !tbaa !4
  %24 = and i32 %7, 3
  %25 = zext nneg i32 %24 to i64
  %26 = getelementptr inbounds nuw i32, ptr %20, i64 %25
  %27 = load i32, ptr %26, align 4, !tbaa !4
  %28 = mul nsw i32 %27, 100
  %29 = getelementptr inbounds nuw i8, ptr %3, i64 12
  %30 = load i32, ptr %29, align 4, !tbaa !4
  %31 = mul nsw i32 %30, 10000
  %32 = zext i1 %4 to i32
  %33 = ashr i128 %5, 100
  %34 = trunc nsw i128 %33 to i32
  %35 = add nsw i32 %34, %32
  %36 = add i32 %35, %23
  %37 = add i32 %36, %28
  %38 = add i32 %37, %31
  %39 = zext nneg i32 %7 to i64
  %40 = getelementptr inbounds nuw i32, ptr %0, i64 %39
  store i32 %38, ptr %40, align 4, !tbaa !4
  ret void
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: write)
define dso_local ptx_kernel void @small_floats(ptr noundef writeonly captures(none) %0, half noundef %1, bfloat noundef %2, double noundef %3) local_unnamed_addr #7 {
  %5 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %6 = uitofp nneg i32 %5 to half
  %7 = fdiv contract half %6, %1
  %8 = fpext contract half %7 to float
  %9 = mul nuw nsw i32 %5, 3
  %10 = zext nneg i32 %9 to i64
  %11 = getelementptr inbounds nuw float, ptr %0, i64 %10
  store float %8, ptr %11, align 4, !tbaa !18
  %12 = uitofp nneg i32 %5 to float
  %13 = fpext contract bfloat %2 to float
  %14 = fmul contract float %12, %13
  %15 = fptrunc contract float %14 to bfloat
  %16 = fpext contract bfloat %15 to float
  %17 = zext nneg i32 %9 to i64
  %18 = getelementptr inbounds nuw float, ptr %0, i64 %17
  %19 = getelementptr inbounds nuw i8, ptr %18, i64 4
  store float %16, ptr %19, align 4, !tbaa !18
  %20 = uitofp nneg i32 %5 to double
  %21 = fadd contract double %3, %20
  %22 = tail call contract double @llvm.sqrt.f64(double %21)
  %23 = fptrunc contract double %22 to float
  %24 = zext nneg i32 %9 to i64
  %25 = getelementptr inbounds nuw float, ptr %0, i64 %24
  %26 = getelementptr inbounds nuw i8, ptr %25, i64 8
  store float %23, ptr %26, align 4, !tbaa !18
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.sqrt.f64(double) #8

; Function Attrs: mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @atomics(ptr noundef captures(none) %0) local_unnamed_addr #9 {
  br label %2

2:                                                ; preds = %2, %1
  %3 = atomicrmw xchg ptr %0, i32 1 acquire, align 4
  %4 = icmp eq i32 %3, 0
  br i1 %4, label %5, label %2, !llvm.loop !20

5:                                                ; preds = %2
  %6 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 4
  %8 = load i32, ptr %7, align 4, !tbaa !4
  %9 = add i32 %8, %6
  store i32 %9, ptr %7, align 4, !tbaa !4
  store atomic i32 0, ptr %0 release, align 4
  %10 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %11 = tail call contract float @llvm.nvvm.atomic.add.gen.f.cta.f32.p0(ptr nonnull %10, float 5.000000e-01)
  %12 = getelementptr inbounds nuw i8, ptr %0, i64 12
  %13 = atomicrmw uinc_wrap ptr %12, i32 9 seq_cst, align 4
  tail call void @llvm.nvvm.membar.gl()
  %14 = getelementptr inbounds nuw i8, ptr %0, i64 17
  %15 = atomicrmw sub ptr %14, i8 3 seq_cst, align 1
  %16 = getelementptr inbounds nuw i8, ptr %0, i64 20
  %17 = sub nsw i32 20, %6
  %18 = atomicrmw max ptr %16, i32 %17 monotonic, align 4
  ret void
}

; Function Attrs: nocallback nounwind memory(argmem: readwrite)
declare float @llvm.nvvm.atomic.add.gen.f.cta.f32.p0(ptr captures(none), float) #10

; Function Attrs: nocallback nounwind
declare void @llvm.nvvm.membar.gl() #11

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #4

attributes #0 = { convergent mustprogress noinline norecurse nounwind memory(argmem: write, inaccessiblemem: readwrite) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
attributes #3 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" "uniform-work-group-size"="true" }
attributes #4 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { convergent nocallback nounwind }
attributes #6 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" "uniform-work-group-size"="true" }
attributes #7 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: write) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" "uniform-work-group-size"="true" }
attributes #8 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #9 = { mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_80" "target-features"="+ptx78,+sm_80" "uniform-work-group-size"="true" }
attributes #10 = { nocallback nounwind memory(argmem: readwrite) }
attributes #11 = { nocallback nounwind }
attributes #12 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}
!llvm.ident = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C++ TBAA"}
!8 = !{!9, !9, i64 0}
!9 = !{!"p1 int", !10, i64 0}
!10 = !{!"any pointer", !6, i64 0}
!11 = !{!12, !12, i64 0}
!12 = !{!"short", !6, i64 0}
!13 = !{!14, !6, i64 0}
!14 = !{!"_ZTS4Link", !6, i64 0, !9, i64 1}
!15 = !{!14, !9, i64 1}
!16 = !{!17, !6, i64 0}
!17 = !{!"_ZTS5Table", !6, i64 0, !6, i64 4}
!18 = !{!19, !19, i64 0}
!19 = !{!"float", !6, i64 0}
!20 = distinct !{!20, !21, !22}
!21 = !{!"llvm.loop.mustprogress"}
!22 = !{!"llvm.loop.unroll.disable"}
