/* Loads and stores with cache hints, and questions about addresses. */
#pragma once

#include "base.h"

namespace __cureduce {
template <class Ty> __CUREDUCE_ACCESS Ty *global(Ty *address) {
  int space = __cureduce_space(address);
  if (space == 's' || space == 'l')
    __cureduce_undefined("gives a cache hint for memory that is not global");
  return address;
}
} // namespace __cureduce

#define __CUREDUCE_LOAD(name)                                                                      \
  template <class Ty> __CUREDUCE_ACCESS Ty name(const Ty *address) {                               \
    return *__cureduce::global(address);                                                           \
  }
__CUREDUCE_LOAD(__ldg)
__CUREDUCE_LOAD(__ldca)
__CUREDUCE_LOAD(__ldcg)
__CUREDUCE_LOAD(__ldcs)
__CUREDUCE_LOAD(__ldcv)
__CUREDUCE_LOAD(__ldlu)

#define __CUREDUCE_STORE(name)                                                                     \
  template <class Ty>                                                                              \
  __CUREDUCE_ACCESS void name(Ty *address, typename __cureduce::When<true, Ty>::Type value) {      \
    *__cureduce::global(address) = value;                                                          \
  }
__CUREDUCE_STORE(__stcg)
__CUREDUCE_STORE(__stcs)
__CUREDUCE_STORE(__stwb)
__CUREDUCE_STORE(__stwt)

#define __CUREDUCE_SPACE(name, letter)                                                             \
  __CUREDUCE_VALUE unsigned name(const void *address) {                                            \
    return __cureduce_space(address) == letter;                                                    \
  }
__CUREDUCE_SPACE(__isGlobal, 'g')
__CUREDUCE_SPACE(__isShared, 's')
__CUREDUCE_SPACE(__isConstant, 'c')
__CUREDUCE_SPACE(__isLocal, 'l')
