/* Includes the toolkit's own header, on top of our 16-bit types, and selects its branches that have
 * no inline PTX. */
#pragma once

#include "cuda_bf16.h"

#pragma push_macro("__CUDA_ARCH__")
#undef __CUDA_ARCH__
#include_next <cuda_fp8.h>
#pragma pop_macro("__CUDA_ARCH__")
