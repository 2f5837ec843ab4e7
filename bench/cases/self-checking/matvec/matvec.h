#ifndef MATVEC_H
#define MATVEC_H

// Row-major. Rows are padded, so that each begins `pitch` elements after the one before.
struct Matrix {
    float* data;
    int rows;
    int cols;
    int pitch;
};

// y = A x. All pointers are device pointers.
void matvec_gpu(Matrix a, const float* x, float* y);

#endif
