; Typed pointers, and the constant expressions that LLVM has since dropped. `llvm-as-14` wrote typed.bc from it.
target triple = "nvptx64-nvidia-cuda"

%node = type { i32, %node* }

@head = addrspace(1) global %node { i32 1, %node* addrspacecast (%node addrspace(1)* @head to %node*) }
@words = addrspace(1) global [4 x i32] zeroinitializer

define internal i32 @first(i8* %bytes) {
  %node = bitcast i8* %bytes to %node*
  %place = getelementptr inbounds %node, %node* %node, i64 0, i32 0
  %word = load i32, i32* %place, align 4
  ret i32 %word
}

define void @walk(%node* %list, i64* %out) {
  %slot = alloca i32, align 4
  %word = call i32 bitcast (i32 (i8*)* @first to i32 (%node*)*)(%node* %list)
  store i32 %word, i32* %slot, align 4
  store i32 %word, i32 addrspace(1)* getelementptr inbounds ([4 x i32], [4 x i32] addrspace(1)* @words, i64 0, i64 2), align 4
  store i64 select (i1 icmp ult (i64 ptrtoint (%node addrspace(1)* @head to i64), i64 4096), i64 1, i64 lshr (i64 ptrtoint ([4 x i32] addrspace(1)* @words to i64), i64 3)), i64* %out, align 8
  %lane = call i32 asm "mov.u32 $0, %laneid;", "=r"()
  %old = atomicrmw umax i32* %slot, i32 %lane monotonic, align 4
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (%node*, i64*)* @walk, !"kernel", i32 1, !"maxntidx", i32 128}
!llvm.module.flags = !{!1}
!1 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
