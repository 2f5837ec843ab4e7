/* The child process that holds a CUDA context and runs cubins in it. A fault on the device poisons
 * the whole process, so the parent replaces it after one. oracle/gpu/device.c is its only caller.
 */
#pragma once

#include <glib.h>

/* Data: (bytes; pointers, as struct Pointer) */
#define DEVICE_DATA "(aya(ttx))"

/* (cubin; the kernel's symbol; grid, block and shared bytes; arguments; allocations, each with its
 * symbol if it is a variable that the cubin has). */
#define DEVICE_REQUEST "(aysaua" DEVICE_DATA "a(s" DEVICE_DATA "))"

/* The lengths of two other messages. Both ask what the device is; the second also waits until the
 * context is there, which takes far longer. */
enum { DEVICE_IDENTIFY, DEVICE_PREPARE };

/* (DeviceStatus; its cause, or the device's name; compute capability, as 90; memory afterwards) */
#define DEVICE_ANSWER "(usuaay)"

typedef enum {
  DEVICE_RAN,
  DEVICE_REFUSED, /* this cubin or launch does not suit the device */
  DEVICE_FAULTED,
  DEVICE_ABSENT,
  DEVICE_BROKEN, /* it is busy, or has no memory left, or is gone */
} DeviceStatus;

G_NORETURN void device_worker_main(void);
