; ModuleID = 'histogram.cl'
source_filename = "histogram.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

%struct.Settings = type { i32, i16, [8 x i8] }

@upper_bounds = hidden local_unnamed_addr addrspace(4) constant [7 x i32] [i32 -300, i32 -100, i32 -10, i32 0, i32 10, i32 100, i32 300], align 4
@histogram.counts = internal addrspace(3) global [8 x i32] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @histogram(ptr addrspace(1) noundef align 4 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, ptr addrspace(4) noundef readonly byref(%struct.Settings) align 4 captures(none) %2) local_unnamed_addr #0 !kernel_arg_addr_space !9 !kernel_arg_access_qual !10 !kernel_arg_type !11 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %4 = alloca %struct.Settings, align 4, addrspace(5)
  %5 = load i32, ptr addrspace(4) %2, align 4, !amdgpu.noclobber !13
  %6 = getelementptr inbounds nuw i8, ptr addrspace(4) %2, i64 4
  %7 = load i16, ptr addrspace(4) %6, align 4, !amdgpu.noclobber !13
  %8 = getelementptr inbounds nuw i8, ptr addrspace(4) %2, i64 6
  %9 = getelementptr inbounds nuw i8, ptr addrspace(4) %2, i64 10
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %4)
  store i32 %5, ptr addrspace(5) %4, align 4
  %10 = getelementptr inbounds nuw i8, ptr addrspace(5) %4, i32 4
  store i16 %7, ptr addrspace(5) %10, align 4
  %11 = getelementptr inbounds nuw i8, ptr addrspace(5) %4, i32 6
  %12 = load <4 x i8>, ptr addrspace(4) %8, align 2
  store <4 x i8> %12, ptr addrspace(5) %11, align 2
  %13 = getelementptr inbounds nuw i8, ptr addrspace(5) %4, i32 10
  %14 = load <4 x i8>, ptr addrspace(4) %9, align 2
  store <4 x i8> %14, ptr addrspace(5) %13, align 2
  %15 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %16 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %17 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %18 = getelementptr inbounds nuw i8, ptr addrspace(4) %17, i64 12
  %19 = load i16, ptr addrspace(4) %18, align 4, !range !14, !invariant.load !13, !noundef !13
  %20 = zext nneg i16 %19 to i32
  %21 = mul i32 %16, %20
  %22 = add i32 %21, %15
  %23 = icmp samesign ult i32 %15, 8
  br i1 %23, label %24, label %26

24:                                               ; preds = %3
  %25 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %15
  store i32 0, ptr addrspace(3) %25, align 4, !tbaa !5
  br label %26

26:                                               ; preds = %24, %3
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %27 = icmp ult i32 %22, %5
  br i1 %27, label %28, label %33

28:                                               ; preds = %26
  %29 = sext i16 %7 to i32
  %30 = tail call align 4 dereferenceable(64) ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %31 = getelementptr inbounds nuw i8, ptr addrspace(4) %30, i64 12
  %32 = load i32, ptr addrspace(4) %31, align 4, !range !15, !invariant.load !13
  br label %34

33:                                               ; preds = %54, %26
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %23, label %63, label %69

34:                                               ; preds = %28, %54
  %35 = phi i32 [ %22, %28 ], [ %61, %54 ]
  %36 = zext i32 %35 to i64
  %37 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %36
  %38 = load i32, ptr addrspace(1) %37, align 4, !tbaa !5, !amdgpu.noclobber !13
  %39 = add nsw i32 %38, %29
  %40 = icmp slt i32 %39, -300
  br i1 %40, label %54, label %41

41:                                               ; preds = %34
  %42 = icmp slt i32 %39, -100
  br i1 %42, label %54, label %43

43:                                               ; preds = %41
  %44 = icmp slt i32 %39, -10
  br i1 %44, label %54, label %45

45:                                               ; preds = %43
  %46 = icmp slt i32 %39, 0
  br i1 %46, label %54, label %47

47:                                               ; preds = %45
  %48 = icmp samesign ult i32 %39, 10
  br i1 %48, label %54, label %49

49:                                               ; preds = %47
  %50 = icmp samesign ult i32 %39, 100
  %51 = icmp samesign ult i32 %39, 300
  %52 = select i1 %51, i32 6, i32 7
  %53 = select i1 %50, i32 5, i32 %52
  br label %54

54:                                               ; preds = %49, %34, %41, %43, %45, %47
  %55 = phi i32 [ %53, %49 ], [ 0, %34 ], [ 1, %41 ], [ 3, %45 ], [ 2, %43 ], [ 4, %47 ]
  %56 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %55
  %57 = addrspacecast ptr addrspace(3) %56 to ptr
  %58 = getelementptr inbounds nuw i8, ptr addrspace(5) %11, i32 %55
  %59 = load i8, ptr addrspace(5) %58, align 1, !tbaa !16
  %60 = zext i8 %59 to i32
  tail call fastcc void @add(ptr noundef %57, i32 noundef %60) #6
  %61 = add i32 %32, %35
  %62 = icmp ult i32 %61, %5
  br i1 %62, label %34, label %33

63:                                               ; preds = %33
  %64 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %15
  %65 = zext nneg i32 %15 to i64
  %66 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %65
  %67 = addrspacecast ptr addrspace(1) %66 to ptr
  %68 = load i32, ptr addrspace(3) %64, align 4, !tbaa !5
  tail call fastcc void @add(ptr noundef %67, i32 noundef %68) #6
  br label %69

69:                                               ; preds = %33, %63
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %4)
  ret void
}

; Function Attrs: alwaysinline convergent nofree norecurse nounwind
define protected void @__clang_ocl_kern_imp_histogram(ptr addrspace(1) noundef align 4 captures(none) %0, ptr addrspace(1) noundef readonly align 4 captures(none) %1, i32 %2, i16 %3, [8 x i8] %4) local_unnamed_addr #1 !kernel_arg_addr_space !9 !kernel_arg_access_qual !10 !kernel_arg_type !11 !kernel_arg_base_type !11 !kernel_arg_type_qual !12 {
  %6 = alloca %struct.Settings, align 4, addrspace(5)
  store i32 %2, ptr addrspace(5) %6, align 4
  %7 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 4
  store i16 %3, ptr addrspace(5) %7, align 4
  %8 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 6
  %9 = extractvalue [8 x i8] %4, 0
  store i8 %9, ptr addrspace(5) %8, align 2
  %10 = extractvalue [8 x i8] %4, 1
  %11 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 7
  store i8 %10, ptr addrspace(5) %11, align 1
  %12 = extractvalue [8 x i8] %4, 2
  %13 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 8
  store i8 %12, ptr addrspace(5) %13, align 4
  %14 = extractvalue [8 x i8] %4, 3
  %15 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 9
  store i8 %14, ptr addrspace(5) %15, align 1
  %16 = extractvalue [8 x i8] %4, 4
  %17 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 10
  store i8 %16, ptr addrspace(5) %17, align 2
  %18 = extractvalue [8 x i8] %4, 5
  %19 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 11
  store i8 %18, ptr addrspace(5) %19, align 1
  %20 = extractvalue [8 x i8] %4, 6
  %21 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 12
  store i8 %20, ptr addrspace(5) %21, align 4
  %22 = extractvalue [8 x i8] %4, 7
  %23 = getelementptr inbounds nuw i8, ptr addrspace(5) %6, i32 13
  store i8 %22, ptr addrspace(5) %23, align 1
  %24 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %25 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %26 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %27 = getelementptr inbounds nuw i8, ptr addrspace(4) %26, i64 12
  %28 = load i16, ptr addrspace(4) %27, align 4, !range !14, !invariant.load !13, !noundef !13
  %29 = zext nneg i16 %28 to i32
  %30 = mul i32 %25, %29
  %31 = add i32 %30, %24
  %32 = icmp samesign ult i32 %24, 8
  br i1 %32, label %33, label %35

33:                                               ; preds = %5
  %34 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %24
  store i32 0, ptr addrspace(3) %34, align 4, !tbaa !5
  br label %35

35:                                               ; preds = %33, %5
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %36 = icmp ult i32 %31, %2
  br i1 %36, label %37, label %42

37:                                               ; preds = %35
  %38 = sext i16 %3 to i32
  %39 = tail call align 4 dereferenceable(64) ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %40 = getelementptr inbounds nuw i8, ptr addrspace(4) %39, i64 12
  %41 = load i32, ptr addrspace(4) %40, align 4, !range !15, !invariant.load !13
  br label %43

42:                                               ; preds = %63, %35
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %32, label %72, label %78

43:                                               ; preds = %37, %63
  %44 = phi i32 [ %31, %37 ], [ %70, %63 ]
  %45 = zext i32 %44 to i64
  %46 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %45
  %47 = load i32, ptr addrspace(1) %46, align 4, !tbaa !5
  %48 = add nsw i32 %47, %38
  %49 = icmp slt i32 %48, -300
  br i1 %49, label %63, label %50

50:                                               ; preds = %43
  %51 = icmp slt i32 %48, -100
  br i1 %51, label %63, label %52

52:                                               ; preds = %50
  %53 = icmp slt i32 %48, -10
  br i1 %53, label %63, label %54

54:                                               ; preds = %52
  %55 = icmp slt i32 %48, 0
  br i1 %55, label %63, label %56

56:                                               ; preds = %54
  %57 = icmp samesign ult i32 %48, 10
  br i1 %57, label %63, label %58

58:                                               ; preds = %56
  %59 = icmp samesign ult i32 %48, 100
  %60 = icmp samesign ult i32 %48, 300
  %61 = select i1 %60, i32 6, i32 7
  %62 = select i1 %59, i32 5, i32 %61
  br label %63

63:                                               ; preds = %58, %43, %50, %52, %54, %56
  %64 = phi i32 [ %62, %58 ], [ 0, %43 ], [ 1, %50 ], [ 3, %54 ], [ 2, %52 ], [ 4, %56 ]
  %65 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %64
  %66 = addrspacecast ptr addrspace(3) %65 to ptr
  %67 = getelementptr inbounds nuw i8, ptr addrspace(5) %8, i32 %64
  %68 = load i8, ptr addrspace(5) %67, align 1, !tbaa !16
  %69 = zext i8 %68 to i32
  tail call fastcc void @add(ptr noundef %66, i32 noundef %69) #6
  %70 = add i32 %41, %44
  %71 = icmp ult i32 %70, %2
  br i1 %71, label %43, label %42

72:                                               ; preds = %42
  %73 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.counts, i32 %24
  %74 = zext nneg i32 %24 to i64
  %75 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %74
  %76 = addrspacecast ptr addrspace(1) %75 to ptr
  %77 = load i32, ptr addrspace(3) %73, align 4, !tbaa !5
  tail call fastcc void @add(ptr noundef %76, i32 noundef %77) #6
  br label %78

78:                                               ; preds = %72, %42
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nofree noinline norecurse nounwind willreturn memory(argmem: readwrite)
define internal fastcc void @add(ptr noundef captures(none) %0, i32 noundef %1) unnamed_addr #3 {
  %3 = atomicrmw add ptr %0, i32 %1 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !13, !amdgpu.no.remote.memory !13
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef nonnull align 4 ptr addrspace(4) @llvm.amdgcn.dispatch.ptr() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p5(ptr addrspace(5) captures(none)) #5

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p5(ptr addrspace(5) captures(none)) #5

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nofree noinline norecurse nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #5 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #6 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.ident = !{!4}
!llvm.errno.tbaa = !{!5}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 2, i32 0}
!4 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = !{i32 1, i32 1, i32 0}
!10 = !{!"none", !"none", !"none"}
!11 = !{!"uint*", !"int*", !"Settings"}
!12 = !{!"", !"const", !""}
!13 = !{}
!14 = !{i16 1, i16 1025}
!15 = !{i32 1, i32 0}
!16 = !{!7, !7, i64 0}
