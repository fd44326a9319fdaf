; Most of what bitcode can hold. `llvm-as-22` wrote constructs.bc from it.
target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

%entry = type <{ i8, double, [2 x i16] }>

@table = addrspace(4) constant [2 x %entry] [%entry <{ i8 -2, double 1.5, [2 x i16] [i16 7, i16 -1] }>, %entry zeroinitializer], align 16
@0 = private addrspace(4) constant [3 x i8] c"hi\00"
@links = addrspace(1) externally_initialized global { ptr addrspace(4), ptr, i256, <2 x half> } { ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @table, i64 13), ptr addrspacecast (ptr addrspace(4) @0 to ptr), i256 -36893488147419103232, <2 x half> <half 1.0, half poison> }
@shared = internal addrspace(3) global [64 x float] poison, align 4
@placed = internal addrspace(3) global i32 poison, !absolute_symbol !20
@llvm.used = appending global [1 x ptr] [ptr @everything], section "llvm.metadata"
@second_name = alias [2 x %entry], ptr addrspace(4) @table
@middle = internal alias float, ptr addrspace(3) getelementptr (float, ptr addrspace(3) @shared, i32 32)

define internal i32 @first_extra(i32 %count, ...) noinline {
  %list = alloca ptr, align 8, addrspace(5)
  call void @llvm.va_start.p5(ptr addrspace(5) %list)
  %extra = va_arg ptr addrspace(5) %list, i32
  ret i32 %extra
}

define internal i32 @negated(i32 range(i32 0, 9) %x, ptr addrspace(5) byval({ i32, i64 }) align 8 initializes((0, 4)) %copy) {
  %result = sub nsw i32 0, %x
  ret i32 %result
}

define void @never_reached(fp128 %x) {
  %sum = fadd fp128 %x, %x
  ret void
}

define amdgpu_kernel void @everything(ptr addrspace(1) noalias align 16 %out, i32 inreg %n, float %x, ptr addrspace(4) byref(i64) %0) #0 !dbg !5 !reqd_work_group_size !21 {
start:
  %slot = alloca { i32, i64 }, align 8, addrspace(5)
  %many = alloca i16, i32 %n, align 2, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !8
    #dbg_value(i32 %id, !10, !DIExpression(), !8)
  %wide = zext nneg i32 %id to i64, !dbg !8
  %place = getelementptr inbounds nuw %entry, ptr addrspace(4) @table, i64 %wide, i32 2, i32 1, !dbg !9
  %short = load i16, ptr addrspace(4) %place, align 1, !invariant.load !22
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(1) %out, i64 16) ]
  br label %head

later:
  %use = or disjoint i32 %next, 256
  switch i32 %use, label %head [
    i32 -1, label %end
    i32 300, label %end
  ]

head:
  %count = phi i32 [ 0, %start ], [ %use, %later ]
  %sum = phi nnan float [ 0.0, %start ], [ %quotient, %later ]
  %from = phi ptr addrspace(3) [ @middle, %start ], [ @placed, %later ]
  %next = add nuw i32 %count, 1
  %loaded = load volatile float, ptr addrspace(3) %from, align 4
  %minus = fneg nsz float %loaded
  %quotient = fdiv arcp contract float %sum, %minus, !fpmath !23, !dbg !13
  %is_less = fcmp fast ult float %quotient, %x
  br i1 %is_less, label %later, label %end

end:
  %halved = ashr exact i32 %next, 1
  %is_small = icmp sle i32 %halved, 5
  %chosen = select ninf i1 %is_small, float 2.5, float %x
  %vector = insertelement <4 x float> splat (float 3.0), float %chosen, i32 1
  %mixed = shufflevector <4 x float> %vector, <4 x float> <float 1.0, float undef, float 0.0, float 4.0>, <2 x i32> <i32 1, i32 7>
  %narrow = fptrunc afn <2 x float> %mixed to <2 x half>
  %element = extractelement <2 x half> %narrow, i16 %short
  %frozen = freeze half %element
  store half %frozen, ptr addrspace(1) %out, align 2, !nontemporal !24
  %nested = insertvalue { i8, [2 x i32] } { i8 1, [2 x i32] [i32 2, i32 3] }, i32 %n, 1, 0
  %member = extractvalue { i8, [2 x i32] } %nested, 1, 1
  %huge = sext i32 %member to i200
  %masked = xor i200 %huge, 1267650600228229401496703205376
  %long = trunc nuw i200 %masked to i128
  %product = mul i128 %long, -18446744073709551617
  store i128 %product, ptr addrspace(1) %out, align 16
  %old = atomicrmw volatile fadd ptr addrspace(1) %out, float %x syncscope("agent") acq_rel, align 4, !amdgpu.no.fine.grained.memory !22, !noalias.addrspace !25
  %pair = cmpxchg weak ptr addrspace(1) %out, i32 %n, i32 9 syncscope("workgroup") release acquire, align 4
  %seen = load atomic i32, ptr addrspace(1) %out syncscope("singlethread") unordered, align 4
  store atomic i32 %seen, ptr addrspace(1) %out seq_cst, align 4
  fence syncscope("wavefront") release
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 8 %slot, ptr addrspace(1) align 4 %out, i32 16, i1 false)
  %root = tail call afn float @llvm.sqrt.f32(float %old)
  %moved = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(float %root)
  %lanes = call i64 @llvm.read_register.i64(metadata !26)
  %extra = call i32 (i32, ...) @first_extra(i32 2, i32 %moved, i64 %lanes)
  %callee = select i1 %is_small, ptr @negated, ptr null
  %last = call i32 %callee(i32 %extra, ptr addrspace(5) byval({ i32, i64 }) align 8 %slot)
  store i32 %last, ptr addrspace(5) %many, align 2
  br i1 %is_less, label %never, label %done

never:
  unreachable

done:
  ret void, !dbg !9
}

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="1,64" "denormal-fp-math-f32"="preserve-sign" "amdgpu-no-heap-ptr" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!llvm.printf.fmts = !{!27}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "kernel.cl", directory: "work")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIFile(filename: "/include/header.h", directory: "work")
!4 = !DISubroutineType(types: !22)
!5 = distinct !DISubprogram(name: "everything", file: !1, line: 10, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DILexicalBlock(scope: !5, file: !1, line: 12)
!7 = !DILexicalBlockFile(scope: !6, file: !3, discriminator: 0)
!8 = !DILocation(line: 11, column: 5, scope: !5)
!9 = !DILocation(line: 13, column: 9, scope: !6)
!10 = !DILocalVariable(name: "id", scope: !5, file: !1, line: 11, type: !11)
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!13 = !DILocation(line: 70, column: 2, scope: !7)
!20 = !{i32 16, i32 17}
!21 = !{i32 64, i32 1, i32 1}
!22 = !{}
!23 = !{float 2.5}
!24 = !{i32 1}
!25 = !{i32 5, i32 6}
!26 = !{!"exec"}
!27 = !{!"1:1:4:%d\0A"}
