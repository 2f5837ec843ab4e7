// Compiles only if the recorder's declarations agree with NVIDIA's headers.
#include "capture/recorder/nvidia.h"

#include <cupti.h>

#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), #ours)
#define PLACED(Ours, ours, Theirs, theirs) SAME(offsetof(Ours, ours), offsetof(Theirs, theirs))

SAME(DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_DRIVER_API);
SAME(SITE_ENTER, CUPTI_API_ENTER);
SAME(DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(POINTER_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME(POINTER_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME(POINTER_RANGE_SIZE, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
SAME(MEMORY_TYPE_DEVICE, CU_MEMORYTYPE_DEVICE);
SAME(MEMORY_TYPE_HOST, CU_MEMORYTYPE_HOST);
SAME(MEMORY_TYPE_ARRAY, CU_MEMORYTYPE_ARRAY);
SAME(POINTER_IS_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME(FUNCTION_MOST_THREADS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(FUNCTION_MOST_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
SAME(EVENT_INTERPROCESS, CU_EVENT_INTERPROCESS);
SAME(LAUNCH_PROGRAMMATIC_EVENT, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT);
SAME(LAUNCH_COMPLETION_EVENT, CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT);
SAME(sizeof(Copy2D), sizeof(CUDA_MEMCPY2D));
SAME(LAUNCH_CLUSTER_DIMENSION, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
SAME(EXTRA_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
SAME(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));
SAME(sizeof(LaunchCall), sizeof(cuLaunchKernel_params));
SAME(offsetof(LaunchCall, extra), sizeof(cuLaunchCooperativeKernel_params));
PLACED(ApiCall, function, CUpti_CallbackData, functionName);
PLACED(ApiCall, parameters, CUpti_CallbackData, functionParams);
PLACED(ApiCall, result, CUpti_CallbackData, functionReturnValue);
PLACED(ApiCall, symbol, CUpti_CallbackData, symbolName);
PLACED(LaunchCall, stream, cuLaunchKernel_params, hStream);
PLACED(LaunchCall, arguments, cuLaunchKernel_params, kernelParams);
PLACED(LaunchAttribute, value, CUlaunchAttribute, value);
PLACED(LaunchConfig, stream, CUlaunchConfig, hStream);
PLACED(LaunchConfig, attribute_count, CUlaunchConfig, numAttrs);
PLACED(LaunchExCall, function, cuLaunchKernelEx_params, f);
PLACED(LaunchExCall, extra, cuLaunchKernelEx_params, extra);
PLACED(CopySide, device, CUDA_MEMCPY2D, srcDevice);
PLACED(Copy2D, to, CUDA_MEMCPY2D, dstXInBytes);
PLACED(Copy2D, width, CUDA_MEMCPY2D, WidthInBytes);
PLACED(LoadCall, image, cuLibraryLoadData_params, code);
PLACED(LoadCall, image, cuModuleLoadDataEx_params, image);
