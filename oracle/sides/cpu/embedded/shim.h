/* The shim: all that NVRTC has built in. It has two readers: the host's C++ compiler, which builds
 * a kernel for the server in server/, and libclang in CUDA mode (__CUDA__), which only parses it.
 * It is C++11 and includes no system header, but its declarations agree with those of the C
 * library, so that the user may include any. The toolkit's headers have stand-ins in include/.
 *
 * The user's -D options come before it, so it avoids names that they may well define, such as T. */
#ifndef CUREDUCE_SHIM_H
#define CUREDUCE_SHIM_H

#include "shim/base.h"

#include "shim/atomic.h"
#include "shim/entry.h"
#include "shim/float.h"
#include "shim/integer.h"
#include "shim/library.h"
#include "shim/math.h"
#include "shim/memory.h"
#include "shim/simd.h"
#include "shim/thread.h"
#include "shim/unsupported.h"
#include "shim/vector.h"

#ifndef __CUDA__
#include "shim/signed.h"
#endif

#endif
