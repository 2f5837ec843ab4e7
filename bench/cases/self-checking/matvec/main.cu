#include <math.h>
#include <stdio.h>
#include <vector>

#include "matvec.h"

static void matvec_reference(Matrix a, const float* x, float* y)
{
    for (int r = 0; r < a.rows; r++) {
        y[r] = 0.0f;
        for (int c = 0; c < a.cols; c++)
            y[r] += a.data[r * a.pitch + c] * x[c];
    }
}

static float* to_device(const std::vector<float>& v)
{
    float* p;
    cudaMalloc(&p, v.size() * sizeof(float));
    cudaMemcpy(p, v.data(), v.size() * sizeof(float), cudaMemcpyHostToDevice);
    return p;
}

int main()
{
    const int rows = 100, cols = 30, pitch = 32;
    std::vector<float> a(rows * pitch), x(cols), y(rows), reference(rows);
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++)
            a[r * pitch + c] = (r * 7 + c * 13) % 19 * 0.125f;
    for (int c = 0; c < cols; c++)
        x[c] = 1.0f + c % 5;

    float* d_y = to_device(y);
    matvec_gpu(Matrix{to_device(a), rows, cols, pitch}, to_device(x), d_y);
    cudaMemcpy(y.data(), d_y, rows * sizeof(float), cudaMemcpyDeviceToHost);
    matvec_reference(Matrix{a.data(), rows, cols, pitch}, x.data(), reference.data());

    int errors = 0;
    for (int r = 0; r < rows; r++)
        if (fabsf(y[r] - reference[r]) > 1e-3f)
            errors++;
    if (errors)
        printf("FAILED: %d errors\n", errors);
    else
        printf("OK\n");
    return errors != 0;
}
