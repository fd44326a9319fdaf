// Evaluates a polynomial at each of `count` points, in place, by Horner's rule.

#include <hip/hip_runtime.h>

// Those of x^2 + 2x + 3. The host may replace them with `hipMemcpyToSymbol`.
__constant__ float coefficients[3] = {1, 2, 3};

extern "C" __global__ void horner(float *points, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        float value = 0;
        for (float coefficient : coefficients) {
            value = value * points[index] + coefficient;
        }
        points[index] = value;
    }
}
