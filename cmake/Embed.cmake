# embed_files(OUTPUT_C FILE...) compiles files of the source tree into a GResource, each under its
# path from the project's root. One given by an absolute path goes under its name alone.
# base/scratch.c unpacks them.

function(embed_files output)
  find_program(GLIB_COMPILE_RESOURCES glib-compile-resources REQUIRED)
  list(TRANSFORM ARGN REPLACE "(.+)" "<file>\\1</file>" OUTPUT_VARIABLE entries)
  list(TRANSFORM entries REPLACE "<file>(/.*/)([^/]+)</file>" "<file alias=\"\\2\">\\1\\2</file>")
  list(JOIN entries "\n" entries)
  file(CONFIGURE OUTPUT "${output}.xml"
    CONTENT "<gresources><gresource prefix=\"/\">\n${entries}\n</gresource></gresources>\n")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${GLIB_COMPILE_RESOURCES}" --generate-source --c-name embedded
      --target "${output}" "${output}.xml"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DEPENDS "${output}.xml" ${ARGN})
  set_source_files_properties("${output}" PROPERTIES COMPILE_OPTIONS -w)
endfunction()
