; A library with one function that can be compiled, and one that cannot. `llvm-as-22` wrote library.bc from it.
@offset = external addrspace(4) constant i32
@squares = internal addrspace(4) constant [4 x i32] [i32 0, i32 1, i32 4, i32 9]

declare i32 @doubled(i32)

define weak i32 @factor() {
  ret i32 1
}

define i32 @look_up(i32 %index) {
  %place = getelementptr i32, ptr addrspace(4) @squares, i32 %index
  %square = load i32, ptr addrspace(4) %place
  %twice = call i32 @doubled(i32 %square)
  %factor = call i32 @factor()
  %scaled = mul i32 %twice, %factor
  %offset = load i32, ptr addrspace(4) @offset
  %result = add i32 %scaled, %offset
  ret i32 %result
}

define void @quadruple(ptr %p) !dbg !3 {
  store i8 0, ptr %p
  %x = load fp128, ptr %p, !dbg !5
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "library.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "quadruple", file: !1, line: 20, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 22, column: 7, scope: !3)
