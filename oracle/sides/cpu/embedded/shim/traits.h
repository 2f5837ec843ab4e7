/* Questions about types, for the shim and for the checks that run in device code. */
#pragma once

namespace __cureduce {
template <bool Condition, class Ty> struct When {};
template <class Ty> struct When<true, Ty> {
  typedef Ty Type;
};

template <class Left, class Right> struct Same {
  static const bool value = false;
};
template <class Ty> struct Same<Ty, Ty> {
  static const bool value = true;
};
} // namespace __cureduce
