// Sums the lower triangle of each matrix in a batch: one block per matrix, one thread per row.
#include <cstdio>
#include <cstdlib>

const int DIM = 128;
const int BATCH = 4;

__global__ void triangleSum(const int *matrices, int *sums) {
    __shared__ int partial[DIM];
    const unsigned tid = threadIdx.x;
    const int *row = matrices + (blockIdx.x * DIM + tid) * DIM;

    partial[tid] = 0;
    for (unsigned col = 0; col <= tid; ++col)
        partial[tid] += row[col];

    for (unsigned stride = DIM / 2; stride > 0; stride >>= 1) {
        if (tid < stride)
            partial[tid] += partial[tid + stride];
        __syncthreads();
    }
    if (tid == 0)
        sums[blockIdx.x] = partial[0];
}

int triangleSumCPU(const int *matrix) {
    int sum = 0;
    for (int row = 0; row < DIM; ++row)
        for (int col = 0; col <= row; ++col)
            sum += matrix[row * DIM + col];
    return sum;
}

int main() {
    const size_t count = BATCH * DIM * DIM;
    int *h_matrices = new int[count];
    for (size_t i = 0; i < count; ++i)
        h_matrices[i] = 1 + rand() % 9;

    int *d_matrices, *d_sums;
    cudaMalloc(&d_matrices, count * sizeof(int));
    cudaMalloc(&d_sums, BATCH * sizeof(int));
    cudaMemcpy(d_matrices, h_matrices, count * sizeof(int), cudaMemcpyHostToDevice);

    triangleSum<<<BATCH, DIM>>>(d_matrices, d_sums);
    cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaSuccess) {
        printf("CUDA error: %s\n", cudaGetErrorString(status));
        return EXIT_FAILURE;
    }

    int h_sums[BATCH];
    cudaMemcpy(h_sums, d_sums, sizeof(h_sums), cudaMemcpyDeviceToHost);
    for (int m = 0; m < BATCH; ++m) {
        int expected = triangleSumCPU(h_matrices + m * DIM * DIM);
        printf("matrix %d: GPU %d, CPU %d, %s\n", m, h_sums[m], expected,
               h_sums[m] == expected ? "ok" : "wrong sum");
    }

    cudaFree(d_matrices);
    cudaFree(d_sums);
    delete[] h_matrices;
    return EXIT_SUCCESS;
}
