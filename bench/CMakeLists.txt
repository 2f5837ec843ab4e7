# The programs that bench/run and the cases' scripts need. They are built into build/bench/.

foreach(name counted meter tokens nvrtc-cc)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE cureduce_library)
  target_link_options(${name} PRIVATE -Wl,--as-needed)
endforeach()

# The benchmarks of the emulator and of the cpu side. They are built into build/.
foreach(name emulator cpu_side)
  add_executable(${name}_bench ${name}.c)
  target_link_libraries(${name}_bench PRIVATE test_support)
  set_target_properties(${name}_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
endforeach()

add_executable(campaign campaign/main.c campaign/generator.c)
target_link_libraries(campaign PRIVATE test_support)
set_target_properties(campaign PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
