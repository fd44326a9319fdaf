// Prints a polynomial's values at the square roots of 0 to 63.

#include <hip/hip_runtime.h>

#include <cstdio>

extern "C" __global__ void horner(float *points, int count);

extern "C" __global__ void roots(float *points) {
    points[threadIdx.x] = sqrtf(threadIdx.x);
}

int main() {
    constexpr int count = 64;
    float values[count];
    float *points;
    hipError_t status = hipMalloc(&points, sizeof values);
    if (status == hipSuccess) {
        roots<<<1, count>>>(points);
        horner<<<1, count>>>(points, count);
        status = hipMemcpy(values, points, sizeof values, hipMemcpyDeviceToHost);
    }
    if (status != hipSuccess) {
        std::fprintf(stderr, "%s\n", hipGetErrorString(status));
        return 1;
    }
    for (float value : values) {
        std::printf("%g\n", value);
    }
}
