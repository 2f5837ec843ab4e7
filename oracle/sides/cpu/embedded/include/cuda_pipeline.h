/* A stand-in for the toolkit's header. A copy completes at once, so only the PTX emulator finds a
 * missing wait. */
#pragma once

__CUREDUCE_ACCESS void __pipeline_memcpy_async(void *to, const void *from, size_t size,
                                               size_t zeros = 0) {
  memcpy(to, from, size - zeros);
  memset((char *)to + size - zeros, 0, zeros);
}
__CUREDUCE_VALUE void __pipeline_commit() {}
__CUREDUCE_VALUE void __pipeline_wait_prior(size_t) {}
