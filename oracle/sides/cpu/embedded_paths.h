/* The paths of the cpu side's embedded files, for scratch_path(). */
#pragma once

#define CPU_FILES "oracle/sides/cpu/embedded"

/* libclang reads these too: the shim as the prelude of every CUDA unit, and the stand-in headers in
 * preference to the toolkit's. */
#define CPU_SHIM CPU_FILES "/shim.h"
#define CPU_STAND_INS CPU_FILES "/include"
