# Builds tree-sitter's runtime and grammars from their makers' npm packages.
# To build offline, put the .tgz files into the folder that CUREDUCE_DOWNLOADS names.

set(CUREDUCE_DOWNLOADS "${CMAKE_BINARY_DIR}/downloads" CACHE PATH "Where npm packages are kept")

function(unpack_npm_package name version sha256)
  set(archive "${CUREDUCE_DOWNLOADS}/${name}-${version}.tgz")
  set(folder "${CMAKE_BINARY_DIR}/${name}-${version}")
  if(NOT EXISTS "${archive}")
    find_program(NPM npm REQUIRED)
    file(MAKE_DIRECTORY "${CUREDUCE_DOWNLOADS}")
    execute_process(COMMAND "${NPM}" pack --loglevel=error "${name}@${version}"
      WORKING_DIRECTORY "${CUREDUCE_DOWNLOADS}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  endif()
  file(SHA256 "${archive}" actual)
  if(NOT actual STREQUAL sha256)
    message(FATAL_ERROR "${archive} has the wrong checksum; delete it and run CMake again")
  endif()
  if(NOT EXISTS "${folder}/package")
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${folder}")
  endif()
  set(${name}_DIR "${folder}/package" PARENT_SCOPE)
endfunction()

unpack_npm_package(tree-sitter 0.25.1
  07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
unpack_npm_package(tree-sitter-cuda 0.21.1
  53b5c000d5a61618a2ec614adcd94cfd9d5a2e8f6cf61258b623a130507542a4)
unpack_npm_package(tree-sitter-julia 0.23.1
  b0d621076a49afceef10465c1a4acffd775cfc4668e2718ab1ed73532e287f10)
unpack_npm_package(tree-sitter-python 0.25.0
  63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096)

set(runtime "${tree-sitter_DIR}/vendor/tree-sitter/lib")
add_library(tree_sitter STATIC "${runtime}/src/lib.c")
foreach(grammar IN ITEMS cuda julia python)
  set(folder "${tree-sitter-${grammar}_DIR}/src")
  target_sources(tree_sitter PRIVATE "${folder}/parser.c" "${folder}/scanner.c")
endforeach()
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include")
set_source_files_properties("${runtime}/src/lib.c" PROPERTIES INCLUDE_DIRECTORIES "${runtime}/src")
target_compile_definitions(tree_sitter PRIVATE _DEFAULT_SOURCE)
target_compile_options(tree_sitter PRIVATE -w)
