#include "matvec.h"

__global__ void matvec_kernel(Matrix a, const float* x, float* y)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < a.rows) {
        float dot = 0.0f;
        for (int col = 0; col < a.cols; col++)
            dot += a.data[row * a.cols + col] * x[col];
        y[row] = dot;
    }
}

void matvec_gpu(Matrix a, const float* x, float* y)
{
    const int threads = 64;
    matvec_kernel<<<(a.rows + threads - 1) / threads, threads>>>(a, x, y);
}
