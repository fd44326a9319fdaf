; ModuleID = 'row_sums.hip'
source_filename = "row_sums.hip"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

%struct.Shape = type { i32, i32 }

@partial = external hidden local_unnamed_addr addrspace(3) global [0 x i32], align 4
@__hip_cuid_d8e1f3359ac96670 = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_d8e1f3359ac96670 to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress nofree norecurse nounwind
define protected amdgpu_kernel void @row_sums(ptr addrspace(1) noundef writeonly captures(none) %0, ptr addrspace(1) noundef readonly captures(none) %1, ptr addrspace(4) noundef readonly byref(%struct.Shape) align 4 captures(none) %2) local_unnamed_addr #0 {
  %4 = load i32, ptr addrspace(4) %2, align 4, !amdgpu.noclobber !9
  %5 = getelementptr inbounds nuw i8, ptr addrspace(4) %2, i64 4
  %6 = load i32, ptr addrspace(4) %5, align 4, !amdgpu.noclobber !9
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %8 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %9 = getelementptr inbounds nuw i8, ptr addrspace(4) %8, i64 12
  %10 = load i16, ptr addrspace(4) %9, align 4, !range !10, !invariant.load !9, !noundef !9
  %11 = zext nneg i16 %10 to i32
  %12 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %13 = mul nsw i32 %4, %12
  %14 = sext i32 %13 to i64
  %15 = getelementptr inbounds i32, ptr addrspace(1) %1, i64 %14
  %16 = shl nsw i32 %4, 2
  %17 = sext i32 %16 to i64
  %18 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %15, i16 0, i64 %17, i32 131072)
  %19 = icmp sgt i32 %4, 0
  br i1 %19, label %32, label %20

20:                                               ; preds = %32, %3
  %21 = phi i32 [ 0, %3 ], [ %38, %32 ]
  %22 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %21, i32 296, i32 15, i32 15, i1 false)
  %23 = add nsw i32 %22, %21
  %24 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %23, i32 292, i32 15, i32 15, i1 false)
  %25 = add nsw i32 %24, %23
  %26 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %25, i32 290, i32 15, i32 15, i1 false)
  %27 = add nsw i32 %26, %25
  %28 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %27, i32 289, i32 15, i32 15, i1 false)
  %29 = add nsw i32 %28, %27
  %30 = and i32 %7, 15
  %31 = icmp eq i32 %30, 0
  br i1 %31, label %41, label %44

32:                                               ; preds = %3, %32
  %33 = phi i32 [ %39, %32 ], [ 0, %3 ]
  %34 = phi i32 [ %38, %32 ], [ 0, %3 ]
  %35 = add nuw nsw i32 %33, %7
  %36 = shl nsw i32 %35, 2
  %37 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %18, i32 %36, i32 0, i32 0)
  %38 = add i32 %37, %34
  %39 = add nuw nsw i32 %33, %11
  %40 = icmp slt i32 %39, %4
  br i1 %40, label %32, label %20, !llvm.loop !11

41:                                               ; preds = %20
  %42 = lshr exact i32 %7, 2
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) @partial, i32 %42
  store i32 %29, ptr addrspace(3) %43, align 4, !tbaa !5
  br label %44

44:                                               ; preds = %41, %20
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %45 = icmp eq i32 %7, 0
  br i1 %45, label %46, label %115

46:                                               ; preds = %44
  %47 = icmp samesign ugt i16 %10, 31
  br i1 %47, label %48, label %72

48:                                               ; preds = %46
  %49 = lshr i32 %11, 4
  %50 = add nsw i32 %49, -1
  %51 = add nsw i32 %49, -2
  %52 = and i32 %50, 7
  %53 = icmp ult i32 %51, 7
  br i1 %53, label %58, label %54

54:                                               ; preds = %48
  %55 = and i32 %50, -8
  br label %77

56:                                               ; preds = %77
  %57 = icmp eq i32 %52, 0
  br i1 %57, label %72, label %58

58:                                               ; preds = %56, %48
  %59 = phi i32 [ 1, %48 ], [ %112, %56 ]
  %60 = phi i32 [ %29, %48 ], [ %111, %56 ]
  %61 = icmp ne i32 %52, 0
  tail call void @llvm.assume(i1 %61)
  br label %62

62:                                               ; preds = %62, %58
  %63 = phi i32 [ %69, %62 ], [ %59, %58 ]
  %64 = phi i32 [ %68, %62 ], [ %60, %58 ]
  %65 = phi i32 [ %70, %62 ], [ 0, %58 ]
  %66 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %63
  %67 = load i32, ptr addrspace(3) %66, align 4, !tbaa !5
  %68 = add nsw i32 %67, %64
  %69 = add nuw nsw i32 %63, 1
  %70 = add i32 %65, 1
  %71 = icmp eq i32 %70, %52
  br i1 %71, label %72, label %62, !llvm.loop !13

72:                                               ; preds = %56, %62, %46
  %73 = phi i32 [ %29, %46 ], [ %111, %56 ], [ %68, %62 ]
  %74 = mul nsw i32 %73, %6
  %75 = sext i32 %12 to i64
  %76 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %75
  store i32 %74, ptr addrspace(1) %76, align 4, !tbaa !5
  br label %115

77:                                               ; preds = %77, %54
  %78 = phi i32 [ 1, %54 ], [ %112, %77 ]
  %79 = phi i32 [ %29, %54 ], [ %111, %77 ]
  %80 = phi i32 [ 0, %54 ], [ %113, %77 ]
  %81 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %82 = load i32, ptr addrspace(3) %81, align 4, !tbaa !5
  %83 = add nsw i32 %82, %79
  %84 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %85 = getelementptr inbounds nuw i8, ptr addrspace(3) %84, i32 4
  %86 = load i32, ptr addrspace(3) %85, align 4, !tbaa !5
  %87 = add nsw i32 %86, %83
  %88 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %89 = getelementptr inbounds nuw i8, ptr addrspace(3) %88, i32 8
  %90 = load i32, ptr addrspace(3) %89, align 4, !tbaa !5
  %91 = add nsw i32 %90, %87
  %92 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %93 = getelementptr inbounds nuw i8, ptr addrspace(3) %92, i32 12
  %94 = load i32, ptr addrspace(3) %93, align 4, !tbaa !5
  %95 = add nsw i32 %94, %91
  %96 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %97 = getelementptr inbounds nuw i8, ptr addrspace(3) %96, i32 16
  %98 = load i32, ptr addrspace(3) %97, align 4, !tbaa !5
  %99 = add nsw i32 %98, %95
  %100 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %101 = getelementptr inbounds nuw i8, ptr addrspace(3) %100, i32 20
  %102 = load i32, ptr addrspace(3) %101, align 4, !tbaa !5
  %103 = add nsw i32 %102, %99
  %104 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %105 = getelementptr inbounds nuw i8, ptr addrspace(3) %104, i32 24
  %106 = load i32, ptr addrspace(3) %105, align 4, !tbaa !5
  %107 = add nsw i32 %106, %103
  %108 = getelementptr inbounds nuw i32, ptr addrspace(3) @partial, i32 %78
  %109 = getelementptr inbounds nuw i8, ptr addrspace(3) %108, i32 28
  %110 = load i32, ptr addrspace(3) %109, align 4, !tbaa !5
  %111 = add nsw i32 %110, %107
  %112 = add nuw nsw i32 %78, 8
  %113 = add i32 %80, 8
  %114 = icmp eq i32 %113, %55
  br i1 %114, label %56, label %77, !llvm.loop !15

115:                                              ; preds = %72, %44
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #5

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #6

attributes #0 = { convergent mustprogress nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx900" "target-features"="+16-bit-insts,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dpp,+gfx8-insts,+gfx9-insts,+lerp-inst,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #5 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}
!2 = !{i32 1, !"wchar_size", i32 4}
!3 = !{i32 8, !"PIC Level", i32 2}
!4 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C++ TBAA"}
!9 = !{}
!10 = !{i16 1, i16 1025}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
!13 = distinct !{!13, !14}
!14 = !{!"llvm.loop.unroll.disable"}
!15 = distinct !{!15, !12}
