cmake_minimum_required(VERSION 3.20)
project(neighbor CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Kokkos REQUIRED)
foreach(style functor lambda)
  add_executable(${style} ${style}.cpp)
  target_link_libraries(${style} Kokkos::kokkos)
endforeach()
