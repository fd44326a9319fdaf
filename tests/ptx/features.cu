// One kernel for each group of CUDA's features. Each leaves 32-bit words in its first argument.
//
// clang -x cuda --cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx78 -nocudainc -nocudalib \
//       -O1 -S -emit-llvm features.cu

#include <__clang_cuda_builtin_vars.h>

#define KERNEL extern "C" __attribute__((global)) void
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))

constexpr unsigned ALL = 0xffffffff;
// The last operand of a shuffle within groups of 8 lanes.
constexpr int EIGHT = 24 << 8;

KERNEL shuffles(int *out) {
    int t = threadIdx.x, value = 100 + t;
    out += 5 * t;
    out[0] = __nvvm_shfl_sync_idx_i32(ALL, value, 3 * t, 31);
    out[1] = __nvvm_shfl_sync_up_i32(ALL, value, 3, EIGHT);
    out[2] = __nvvm_shfl_sync_down_i32(ALL, value, 3, EIGHT | 31);
    out[3] = __nvvm_shfl_sync_bfly_f32(ALL, value + 0.5f, 5, 31) * 2;
    // Odd and even lanes exchange apart, in two branches.
    if (t % 2)
        out[4] = __nvvm_shfl_sync_idx_i32(0xaaaaaaaa, value, 7, 31);
    else
        out[4] = __nvvm_shfl_sync_bfly_i32(0x55555555, -value, 2, 31);
}

KERNEL votes(unsigned *out) {
    int t = threadIdx.x;
    out += 8 * t;
    out[0] = __nvvm_vote_ballot_sync(ALL, t % 3 == 0);
    out[1] = __nvvm_vote_all_sync(ALL, t < 40) + 2 * __nvvm_vote_any_sync(ALL, t == 40) + 4 * __nvvm_vote_uni_sync(ALL, t > 40);
    out[2] = __nvvm_match_any_sync_i32(ALL, t / 12);
    out[3] = __nvvm_redux_sync_add(t, ALL);
    out[4] = __nvvm_redux_sync_min(20 - t, ALL);
    out[5] = __nvvm_redux_sync_umin(20 - t, ALL);
    out[6] = __nvvm_read_ptx_sreg_lanemask_ge();
    out[7] = __nvvm_bar0_popc(t % 5 == 0) + 100 * __nvvm_bar0_and(t < 63) + 1000 * __nvvm_bar0_or(t == 63);
}

// The second warp hands values to the first, and the third takes no part.
KERNEL hand_over(int *out) {
    __shared__ int box[32];
    int t = threadIdx.x;
    if (t >= 64)
        return;
    if (t >= 32)
        box[63 - t] = t * t;
    __nvvm_barrier_sync_cnt(1, 64);
    if (t < 32)
        out[t] = box[t];
}

// A pointer that may lead to shared, local or global memory.
KERNEL spaces(int *out) {
    __shared__ int tile[32];
    int own[4], t = threadIdx.x;
    int *place = t % 3 == 0 ? tile + t : t % 3 == 1 ? own + t % 4 : out + t;
    *place = 7 * t;
    __nvvm_bar_warp_sync(ALL);
    out[32 + t] = *(volatile int *)place + 1000 * __nvvm_isspacep_shared(place) + 2000 * __nvvm_isspacep_local(place);
}

KERNEL reverse(int *out) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

struct __attribute__((packed)) Link {
    char tag;
    const int *target;
};

extern __device__ int later[2];
__constant__ int primes[4] = {2, 3, 5, 7};
__constant__ short squares[3] = {1, -4, 9};
__device__ const int *targets[2] = {primes + 2, later + 1};
__device__ Link link = {11, primes + 3};
__device__ int later[2] = {40, 41};

KERNEL variables(int *out) {
    int t = threadIdx.x;
    out[t] = *targets[t % 2] + 100 * squares[t % 3] + 10000 * (link.tag + *link.target);
}

struct Table {
    char tag;
    int entries[5];
};

// One struct is only read, one is read through a pointer that may lead elsewhere, and one is changed.
KERNEL by_value(int *out, Table read, Table either, Table changed, bool flag, __int128 wide) {
    int t = threadIdx.x;
    changed.entries[t % 5] += read.tag;
    const int *chosen = t % 2 ? either.entries : out + 32;
    out[t] = read.entries[t % 5] + 100 * chosen[t % 4] + 10000 * changed.entries[2] + flag + (int)(wide >> 100);
}

KERNEL small_floats(float *out, _Float16 half, __bf16 brain, double wide) {
    _Float16 own = threadIdx.x;
    out[3 * threadIdx.x] = (_Float16)(own / half);
    out[3 * threadIdx.x + 1] = (__bf16)((float)own * brain);
    out[3 * threadIdx.x + 2] = __builtin_sqrt(wide + own);
}

// Each thread takes a lock, which only independent scheduling lets a warp survive.
KERNEL atomics(unsigned *out) {
    while (__atomic_exchange_n(&out[0], 1, __ATOMIC_ACQUIRE)) {}
    out[1] += threadIdx.x;
    __atomic_store_n(&out[0], 0, __ATOMIC_RELEASE);

    __nvvm_atom_cta_add_gen_f((float *)&out[2], 0.5f);
    __nvvm_atom_inc_gen_ui(&out[3], 9);
    __nvvm_membar_gl();
    __atomic_fetch_sub((unsigned char *)&out[4] + 1, 3, __ATOMIC_SEQ_CST);
    __atomic_fetch_max((int *)&out[5], 20 - (int)threadIdx.x, __ATOMIC_RELAXED);
}
