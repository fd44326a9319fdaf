// Keeps the values that lie in a range. Each block packs its own, in order, and adds to the totals.
//
// clang -x cuda --cuda-device-only --cuda-gpu-arch=sm_70 --cuda-feature=+ptx78 -nocudainc -nocudalib \
//       -O2 -S -emit-llvm compact.cu

#include <__clang_cuda_builtin_vars.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

constexpr unsigned WARP = 0xffffffff;

struct Range {
    short least;
    int most;
};

__constant__ int weights[4] = {1, 10, 100, 1000};

__device__ static int warp_sum(int value) {
    for (int distance = 16; distance > 0; distance /= 2)
        value += __nvvm_shfl_sync_bfly_i32(WARP, value, distance, 31);
    return value;
}

// `out` starts with the count and the weighted sum. Each block then has as many places as threads.
extern "C" __global__ __launch_bounds__(256, 2) void compact(int *out, const int *__restrict__ in, Range range) {
    __shared__ int kept_by_warp[8];

    int value = in[blockIdx.x * blockDim.x + threadIdx.x], warp = threadIdx.x / 32;
    bool keeps = range.least <= value && value <= range.most;
    unsigned keepers = __nvvm_vote_ballot_sync(WARP, keeps);
    kept_by_warp[warp] = __builtin_popcount(keepers);
    int kept = __nvvm_bar0_popc(keeps);

    int place = __builtin_popcount(keepers & __nvvm_read_ptx_sreg_lanemask_lt());
#pragma nounroll
    for (int earlier = 0; earlier < warp; earlier++)
        place += kept_by_warp[earlier];
    if (keeps)
        out[2 + blockIdx.x * blockDim.x + place] = value;

    int sum = warp_sum(keeps ? value * weights[value & 3] : 0);
    if (threadIdx.x % 32 == 0)
        __atomic_fetch_add(&out[1], sum, __ATOMIC_RELAXED);
    if (threadIdx.x == 0)
        __atomic_fetch_add(&out[0], kept, __ATOMIC_RELAXED);
}
