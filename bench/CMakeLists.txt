# The programs that bench/run and the cases' scripts need. They land in build/bench/.

foreach(name counted meter tokens nvrtc-cc)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE cureduce_library)
  target_link_options(${name} PRIVATE -Wl,--as-needed)
endforeach()
