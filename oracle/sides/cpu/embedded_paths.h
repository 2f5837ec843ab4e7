/* The files of the cpu side in the scratch folder, for scratch_path(). */
#pragma once

#define CPU_FILES "oracle/sides/cpu/embedded"

/* libclang reads these too: the shim as the prelude of every unit of CUDA, and the stand-ins before
 * the toolkit's headers. */
#define CPU_SHIM CPU_FILES "/shim.h"
#define CPU_STAND_INS CPU_FILES "/include"
