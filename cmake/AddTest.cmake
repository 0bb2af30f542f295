# toofast_add_test(NAME name FILE path [RUN] [SKIP_UNKNOWN] [ARGS flag...])
#
# Adds a test, labelled "toofast", that checks a kernel, a manifest or a folder of manifests.
# Paths are relative to the current source directory.
#
#   RUN           also executes and times on a local device, with no other test running
#   SKIP_UNKNOWN  reports the verdict `unknown` as a skip, not as a failure
function(toofast_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "RUN;SKIP_UNKNOWN" "NAME;FILE" "ARGS")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_FILE OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
            "Usage: toofast_add_test(NAME name FILE path [RUN] [SKIP_UNKNOWN] [ARGS flag...])")
  endif()

  set(command check)
  if(arg_RUN)
    set(command run)
  endif()
  add_test(NAME "${arg_NAME}" COMMAND toofast::toofast ${command} "${arg_FILE}" ${arg_ARGS}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties("${arg_NAME}" PROPERTIES LABELS toofast RUN_SERIAL ${arg_RUN})
  if(arg_SKIP_UNKNOWN)
    set_tests_properties("${arg_NAME}" PROPERTIES SKIP_RETURN_CODE 3)
  endif()
endfunction()
