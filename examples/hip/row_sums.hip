// Sums each row of a matrix with one workgroup. The buffer's range check pads the row with zeros.
//
// clang -x hip --cuda-device-only --offload-arch=gfx900 -nogpulib -nogpuinc -O2 -S -emit-llvm row_sums.hip

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))

struct Shape {
    int columns;
    int scale;
};

// Gives each group of 16 lanes its sum, by rotating the group.
template <int Distance> __device__ int sum_of_16(int value) {
    value += __builtin_amdgcn_update_dpp(0, value, 0x120 + Distance, 0xf, 0xf, false);
    if constexpr (Distance > 1)
        return sum_of_16<Distance / 2>(value);
    return value;
}

extern "C" __global__ void row_sums(int *sums, int *matrix, Shape shape) {
    // The launch gives four bytes for every 16 work-items.
    extern __shared__ int partial[];
    int item = __builtin_amdgcn_workitem_id_x(), items = __builtin_amdgcn_workgroup_size_x();
    int row = __builtin_amdgcn_workgroup_id_x();

    // The last word is gfx9's format for a plain buffer. RDNA hardware needs 0x31004000.
    auto buffer = __builtin_amdgcn_make_buffer_rsrc(matrix + row * shape.columns, 0, 4 * shape.columns, 0x00020000);
    int sum = 0;
    for (int column = 0; column < shape.columns; column += items)
        sum += __builtin_amdgcn_raw_buffer_load_b32(buffer, 4 * (column + item), 0, 0);

    sum = sum_of_16<8>(sum);
    if (item % 16 == 0)
        partial[item / 16] = sum;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");

    if (item == 0) {
        for (int group = 1; group < items / 16; group++)
            sum += partial[group];
        sums[row] = sum * shape.scale;
    }
}
