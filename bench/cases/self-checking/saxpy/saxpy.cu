/* y = a x + y, four elements to a thread. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 128
#define TOLERANCE 1e-5f

__global__ void saxpy4(int n, float a, const float *__restrict__ x, float *__restrict__ y)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	if (i < n / 4) {
		for (int k = 4 * i; k < 4 * i + 4 && k < n; k++)
			y[k] = a * x[k] + y[k];
	}
}

int main(int argc, char **argv)
{
	int n = argc > 1 ? atoi(argv[1]) : 2003;
	float a = 1.5f;
	size_t size = n * sizeof(float);
	float *x = (float *)malloc(size);
	float *y = (float *)malloc(size);
	float *result = (float *)malloc(size);
	for (int i = 0; i < n; i++) {
		x[i] = sinf(0.01f * i);
		y[i] = cosf(0.02f * i);
	}

	float *d_x, *d_y;
	cudaMalloc(&d_x, size);
	cudaMalloc(&d_y, size);
	cudaMemcpy(d_x, x, size, cudaMemcpyHostToDevice);
	cudaMemcpy(d_y, y, size, cudaMemcpyHostToDevice);

	cudaEvent_t start, stop;
	cudaEventCreate(&start);
	cudaEventCreate(&stop);
	cudaEventRecord(start);
	saxpy4<<<(n + 4 * THREADS - 1) / (4 * THREADS), THREADS>>>(n, a, d_x, d_y);
	cudaEventRecord(stop);
	cudaMemcpy(result, d_y, size, cudaMemcpyDeviceToHost);
	float ms = 0;
	cudaEventElapsedTime(&ms, start, stop);

	float max_error = 0.0f;
	for (int i = 0; i < n; i++)
		max_error = fmaxf(max_error, fabsf(result[i] - (a * x[i] + y[i])));
	printf("%d elements in %.3f ms, max error %g\n", n, ms, max_error);
	printf("Test %s\n", max_error < TOLERANCE ? "PASSED" : "FAILED");

	cudaFree(d_x);
	cudaFree(d_y);
	free(x);
	free(y);
	free(result);
	return 0;
}
