# Each tests/NAME_test.c is one GLib test program, linked with the helpers in tests/support/.

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC cureduce_library)
target_compile_definitions(test_support PUBLIC
  CUREDUCE_PROGRAM="$<TARGET_FILE:cureduce>" CUREDUCE_ROOT="${PROJECT_SOURCE_DIR}"
  MOCK_DRIVER="${CMAKE_BINARY_DIR}/mock/driver")
add_dependencies(test_support cureduce nvrtc-cc mock_nvrtc mock_cuda)

add_library(mock_nvrtc MODULE mock/nvrtc.c)
set_target_properties(mock_nvrtc PROPERTIES OUTPUT_NAME nvrtc LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/mock/lib")
add_library(mock_cuda MODULE mock/cuda.c)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/mock/driver")

file(GLOB programs CONFIGURE_DEPENDS *_test.c)
foreach(program IN LISTS programs)
  get_filename_component(name "${program}" NAME_WE)
  add_executable(${name} "${program}")
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1500)
endforeach()

# A grammar for --grammar to load.
add_library(test_grammar MODULE "${tree-sitter-python_DIR}/src/parser.c" "${tree-sitter-python_DIR}/src/scanner.c")
target_compile_options(test_grammar PRIVATE -w)
target_compile_definitions(language_test PRIVATE TEST_GRAMMAR="$<TARGET_FILE:test_grammar>")
add_dependencies(language_test test_grammar)
