# The fuzz targets; see target.h. An ordinary build makes a test of each, and one with CUREDUCE_FUZZ
# a program for libFuzzer.

set(driver $<IF:$<BOOL:${CUREDUCE_FUZZ}>,libfuzzer.c,replay.c>)
add_custom_target(fuzz_targets)
foreach(name worker_setup child launch npy ptx record recording remote wire)
  add_executable(fuzz_${name} ${name}.c target.c ${driver})
  target_link_libraries(fuzz_${name} PRIVATE ptx_probes)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_NAME="${name}")
  target_link_options(fuzz_${name} PRIVATE $<$<BOOL:${CUREDUCE_FUZZ}>:-fsanitize=fuzzer>)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name})
  set_tests_properties(fuzz_${name} PROPERTIES LABELS plain)
  add_dependencies(fuzz_targets fuzz_${name})
endforeach()

# fuzz_child replaces the functions that start and call child processes, and gives their answers itself.
target_link_options(fuzz_child PRIVATE
  LINKER:--wrap=child_start,--wrap=child_free,--wrap=child_call,--wrap=child_pool_call,--wrap=process_run)

target_sources(fuzz_worker_setup PRIVATE ../../cli/command_line.c ../../cli/help.c)
target_link_options(fuzz_worker_setup PRIVATE LINKER:--wrap=g_chdir,--wrap=toolchain_new)
