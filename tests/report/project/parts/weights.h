#pragma once
// CONFIDENTIAL as well
__device__ unsigned char secret_weight[16] = {8, 3, 1};
