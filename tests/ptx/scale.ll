; ModuleID = 'scale.3fb74cfc5629368c-cgu.0'
source_filename = "scale.3fb74cfc5629368c-cgu.0"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define ptx_kernel void @scale(ptr noundef captures(none) %values, [2 x i32] %0) unnamed_addr #0 {
start:
  %.fca.0.extract = extractvalue [2 x i32] %0, 0
  %.fca.1.extract = extractvalue [2 x i32] %0, 1
  %_5 = tail call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %_4 = zext nneg i32 %_5 to i64
  %place = getelementptr inbounds nuw i32, ptr %values, i64 %_4
  %_7 = load i32, ptr %place, align 4, !noundef !2
  %_9 = and i32 %.fca.0.extract, 255
  %_8 = mul i32 %_9, %.fca.1.extract
  %_6 = mul i32 %_8, %_7
  store i32 %_6, ptr %place, align 4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() unnamed_addr #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "target-cpu"="sm_30" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0}
!llvm.ident = !{!1}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
!2 = !{}
