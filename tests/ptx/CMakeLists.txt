# ptx_record runs each PTX instruction on a real GPU, and prints the answers that ptx_instruction_test
# holds the emulator to. Both use probe.c, which wraps one instruction in a kernel.

add_library(ptx_probes STATIC probe.c)
target_link_libraries(ptx_probes PUBLIC test_support)
target_link_libraries(ptx_instruction_test PRIVATE ptx_probes)

add_executable(ptx_record record.c)
target_link_libraries(ptx_record PRIVATE ptx_probes)
set_target_properties(ptx_record PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
