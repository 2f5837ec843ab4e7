# What `cmake --install` and CPack deliver. The program carries all its own files and names no path
# in the tree, so the tree can be moved.

set(CUREDUCE_BUNDLE "" CACHE PATH "A conda environment whose libraries are installed with the program")

include(GNUInstallDirs)
install(TARGETS cureduce)
install(FILES cmake/cureduce.bash RENAME cureduce
  DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN "*.reduced" EXCLUDE)

# tree-sitter and its grammars are linked in statically, so their licenses are installed too.
file(GLOB_RECURSE licenses RELATIVE "${CMAKE_BINARY_DIR}" "${CMAKE_BINARY_DIR}/tree-sitter-*/LICENSE")
foreach(license IN LISTS licenses)
  string(REGEX REPLACE "/package(.*)/LICENSE$" "\\1" folder "${license}")
  install(FILES "${CMAKE_BINARY_DIR}/${license}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licenses/${folder}")
endforeach()

find_program(HELP2MAN help2man)
if(HELP2MAN)
  add_custom_command(OUTPUT cureduce.1 DEPENDS cureduce cmake/cureduce.h2m cmake/help.sed VERBATIM
    COMMAND "${HELP2MAN}" --no-info --output=cureduce.1
      "--help-option=--help | sed -f '${PROJECT_SOURCE_DIR}/cmake/help.sed'"
      "--include=${PROJECT_SOURCE_DIR}/cmake/cureduce.h2m" $<TARGET_FILE:cureduce>)
  add_custom_target(man ALL DEPENDS cureduce.1)
  install(FILES "${CMAKE_BINARY_DIR}/cureduce.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
else()
  install(CODE [[message(WARNING "No man page: install help2man, and run CMake again")]])
endif()

if(CUREDUCE_BUNDLE)
  # libclang looks for its headers in ../lib/clang from its own folder, so that folder must be named lib.
  set(private lib/cureduce/lib)
  # RPATH, unlike RUNPATH, wins over the old libraries that a cluster's modules put on
  # LD_LIBRARY_PATH. Neither is inherited by the programs that cureduce starts.
  set_target_properties(cureduce PROPERTIES INSTALL_RPATH "$ORIGIN/../${private}"
    BUILD_RPATH "${CUREDUCE_BUNDLE}/lib")
  target_link_options(cureduce PRIVATE LINKER:--disable-new-dtags)
  install(CODE "
    set(program [[$<TARGET_FILE:cureduce>]])
    set(environment [[${CUREDUCE_BUNDLE}]])
    set(libraries \"\${CMAKE_INSTALL_PREFIX}/${private}\")
    set(licenses \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DOCDIR}/licenses\")")
  install(SCRIPT cmake/Bundle.cmake)
  set(CPACK_GENERATOR TXZ)
else()
  # If the build's RPATH differed from the installed one, CMake would pad it with colons, and an empty
  # entry means the current folder.
  set_target_properties(cureduce PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  set(CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_FILE_NAME "cureduce-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The cureduce authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "test-case reducer for CUDA")
set(CPACK_PACKAGE_DESCRIPTION "Shrinks GPU code that gives wrong results to a few lines, and writes the
bug report.")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang")
# Debian ships libclang's own headers apart from the library.
if(CLANG_INCLUDE_DIR MATCHES "/llvm-([0-9]+)/")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libclang-common-${CMAKE_MATCH_1}-dev")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cuda-toolkit | nvidia-cuda-toolkit, slurm-client")
include(CPack)
