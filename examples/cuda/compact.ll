; ModuleID = 'compact.cu'
source_filename = "compact.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%struct.Range = type { i16, i32 }

@weights = dso_local addrspace(4) externally_initialized constant [4 x i32] [i32 1, i32 10, i32 100, i32 1000], align 4
@_ZZ7compactE12kept_by_warp = internal unnamed_addr addrspace(3) global [8 x i32] undef, align 4
@llvm.compiler.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(4) @weights to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress noinline norecurse nounwind
define dso_local ptx_kernel void @compact(ptr noundef captures(none) %0, ptr noalias noundef readonly captures(none) %1, ptr noundef readonly byval(%struct.Range) align 4 captures(none) %2) local_unnamed_addr #0 {
  %4 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %5 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %6 = mul i32 %4, %5
  %7 = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %8 = add i32 %6, %7
  %9 = zext i32 %8 to i64
  %10 = getelementptr inbounds nuw i32, ptr %1, i64 %9
  %11 = load i32, ptr %10, align 4, !tbaa !4
  %12 = lshr i32 %7, 5
  %13 = load i16, ptr %2, align 4, !tbaa !8
  %14 = sext i16 %13 to i32
  %15 = icmp sge i32 %11, %14
  %16 = getelementptr inbounds nuw i8, ptr %2, i64 4
  %17 = load i32, ptr %16, align 4
  %18 = icmp sle i32 %11, %17
  %19 = select i1 %15, i1 %18, i1 false
  %20 = tail call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %19)
  %21 = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %20)
  %22 = zext nneg i32 %12 to i64
  %23 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZZ7compactE12kept_by_warp to ptr), i64 %22
  store i32 %21, ptr %23, align 4, !tbaa !4
  %24 = tail call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %19)
  %25 = tail call i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt()
  %26 = and i32 %20, %25
  %27 = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %26)
  %28 = icmp eq i32 %12, 0
  br i1 %28, label %29, label %31

29:                                               ; preds = %31, %3
  %30 = phi i32 [ %27, %3 ], [ %37, %31 ]
  br i1 %19, label %40, label %50

31:                                               ; preds = %3, %31
  %32 = phi i32 [ %37, %31 ], [ %27, %3 ]
  %33 = phi i32 [ %38, %31 ], [ 0, %3 ]
  %34 = zext nneg i32 %33 to i64
  %35 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(3) @_ZZ7compactE12kept_by_warp to ptr), i64 %34
  %36 = load i32, ptr %35, align 4, !tbaa !4
  %37 = add nsw i32 %36, %32
  %38 = add nuw nsw i32 %33, 1
  %39 = icmp eq i32 %38, %12
  br i1 %39, label %29, label %31, !llvm.loop !11

40:                                               ; preds = %29
  %41 = and i32 %11, 3
  %42 = zext nneg i32 %41 to i64
  %43 = getelementptr inbounds nuw i32, ptr addrspacecast (ptr addrspace(4) @weights to ptr), i64 %42
  %44 = add i32 %6, 2
  %45 = add i32 %44, %30
  %46 = zext i32 %45 to i64
  %47 = getelementptr inbounds nuw i32, ptr %0, i64 %46
  store i32 %11, ptr %47, align 4, !tbaa !4
  %48 = load i32, ptr %43, align 4, !tbaa !4
  %49 = mul nsw i32 %48, %11
  br label %50

50:                                               ; preds = %29, %40
  %51 = phi i32 [ %49, %40 ], [ 0, %29 ]
  %52 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %51, i32 16, i32 31)
  %53 = add nsw i32 %52, %51
  %54 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %53, i32 8, i32 31)
  %55 = add nsw i32 %54, %53
  %56 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %55, i32 4, i32 31)
  %57 = add nsw i32 %56, %55
  %58 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %57, i32 2, i32 31)
  %59 = add nsw i32 %58, %57
  %60 = tail call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %59, i32 1, i32 31)
  %61 = and i32 %7, 31
  %62 = icmp eq i32 %61, 0
  br i1 %62, label %63, label %67

63:                                               ; preds = %50
  %64 = getelementptr inbounds nuw i8, ptr %0, i64 4
  %65 = add nsw i32 %60, %59
  %66 = atomicrmw add ptr %64, i32 %65 monotonic, align 4
  br label %67

67:                                               ; preds = %63, %50
  %68 = icmp eq i32 %7, 0
  br i1 %68, label %69, label %71

69:                                               ; preds = %67
  %70 = atomicrmw add ptr %0, i32 %24 monotonic, align 4
  br label %71

71:                                               ; preds = %69, %67
  ret void
}

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32) #2

; Function Attrs: convergent nocallback nounwind
declare i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32, i1) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.lanemask.lt() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 2147483647) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #4

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) #1

attributes #0 = { convergent mustprogress noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "nvvm.maxntid"="256" "nvvm.minctasm"="2" "stack-protector-buffer-size"="8" "target-cpu"="sm_70" "target-features"="+ptx78,+sm_70" "uniform-work-group-size"="true" }
attributes #1 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent nocallback nounwind }
attributes #4 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!8 = !{!9, !10, i64 0}
!9 = !{!"_ZTS5Range", !10, i64 0, !5, i64 4}
!10 = !{!"short", !6, i64 0}
!11 = distinct !{!11, !12, !13}
!12 = !{!"llvm.loop.mustprogress"}
!13 = !{!"llvm.loop.unroll.disable"}
