// Counts values by bin, first in each workgroup's local memory and then in the result.
//
// clang -x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib -O2 -S -emit-llvm histogram.cl

#define BINS 8

typedef struct {
    uint count;
    short bias;
    uchar weights[BINS];
} Settings;

constant int upper_bounds[BINS - 1] = {-300, -100, -10, 0, 10, 100, 300};

// Without the device libraries, clang's builtins stand in for get_local_id, barrier and atomic_add.
static void synchronise(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__attribute__((noinline)) static void add(uint *counter, uint amount) {
    __scoped_atomic_fetch_add(counter, amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

static int bin_of(int value) {
    int bin = 0;
    while (bin < BINS - 1 && value >= upper_bounds[bin])
        bin++;
    return bin;
}

kernel void histogram(global uint *totals, global const int *values, Settings settings) {
    local uint counts[BINS];
    uint item = __builtin_amdgcn_workitem_id_x();
    uint first = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + item;

    if (item < BINS)
        counts[item] = 0;
    synchronise();
    for (uint i = first; i < settings.count; i += __builtin_amdgcn_grid_size_x()) {
        int bin = bin_of(values[i] + settings.bias);
        add(&counts[bin], settings.weights[bin]);
    }
    synchronise();
    if (item < BINS)
        add(&totals[item], counts[item]);
}
