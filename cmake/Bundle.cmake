# Runs at install time. Copies each library that `program` takes from the conda `environment` into
# `libraries`, and the license of its package into `licenses`. Only glibc is left to the system.
#
# Files come from the packages as they were downloaded: in the environment, conda has written its
# own path into some of them.

cmake_policy(VERSION 3.20)
file(GLOB records "${environment}/conda-meta/*.json")

# Copies the license texts of an unpacked conda package into `licenses`.
function(keep_license package license)
  get_filename_component(name "${package}" NAME)
  file(GLOB texts "${package}/info/licenses/*" "${package}/share/licenses/*/*")
  # GCC's library packages hold the runtime library exception but not the GPL itself, so take that from binutils.
  if(license MATCHES "^GPL-3")
    find_package_of(bin/x86_64-conda-linux-gnu-ar binutils ignored)
    list(APPEND texts "${binutils}/info/licenses/COPYING3")
  endif()
  # The GPL asks for the source. conda's recipe says where it is, and holds the patches to it.
  if(license MATCHES "GPL")
    list(APPEND texts "${package}/info/recipe")
  endif()
  # SQLite is in the public domain and has no license text. conda calls its license "blessing".
  if(NOT texts AND NOT license STREQUAL blessing)
    message(FATAL_ERROR "${package} has no license text; create ${environment} again")
  endif()
  file(INSTALL ${texts} "${package}/info/about.json" DESTINATION "${licenses}/${name}" MESSAGE_NEVER)
endfunction()

# Finds the conda package that installed `path`. Sets `package` to its unpacked folder, and `license` to
# the name of its license.
function(find_package_of path package license)
  foreach(record IN LISTS records)
    file(READ "${record}" json)
    string(FIND "${json}" "\"${path}\"" position)
    if(position GREATER -1)
      string(JSON folder GET "${json}" extracted_package_dir)
      string(JSON terms GET "${json}" license)
      set(${package} "${folder}" PARENT_SCOPE)
      set(${license} "${terms}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "${path} is from no package in ${environment}")
endfunction()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^(ld-linux-.*|lib(c|m|dl|rt|pthread|resolv|util))\\.so")
file(REAL_PATH "${environment}" environment)
foreach(library IN LISTS needed)
  get_filename_component(name "${library}" NAME)
  file(REAL_PATH "${library}" library)
  file(RELATIVE_PATH path "${environment}" "${library}")
  find_package_of("${path}" package license)
  file(INSTALL "${package}/${path}" TYPE FILE RENAME "${name}" DESTINATION "${libraries}")
  execute_process(COMMAND "${environment}/bin/x86_64-conda-linux-gnu-strip" "$ENV{DESTDIR}${libraries}/${name}"
    COMMAND_ERROR_IS_FATAL ANY)
  keep_license("${package}" "${license}")
endforeach()

file(GLOB stddef RELATIVE "${environment}" "${environment}/lib/clang/*/include/stddef.h")
string(REGEX MATCH "clang/[^/]+" resources "${stddef}")
find_package_of("${stddef}" package license)
file(INSTALL "${package}/lib/${resources}/include" DESTINATION "${libraries}/${resources}" MESSAGE_NEVER)
keep_license("${package}" "${license}")
