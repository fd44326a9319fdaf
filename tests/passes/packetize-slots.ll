; after packetize on cypress cayman
; On cypress, five operations share one bundle, and the product is in t. On cayman the product has its own.
target triple = "r600--"

define amdgpu_kernel void @slots(ptr addrspace(1) %out, i32 %n) {
  %x = call i32 @llvm.r600.read.tidig.x()
  %product = mul i32 %x, %n
  %sum = add i32 %x, %n
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  %flipped = xor i32 %x, 85
  %left = sub i32 %product, %sum
  %right = or i32 %count, %flipped
  %result = and i32 %left, %right
  store i32 %result, ptr addrspace(1) %out
  ret void
}
