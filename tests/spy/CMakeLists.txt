find_package(OpenCL REQUIRED)

add_executable(watched-host host.c)
target_link_libraries(watched-host PRIVATE OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})

toofast_test(spy SOURCES printed_spans_test.cpp recording_test.cpp stopwatch_test.cpp
  USES toofast_recording)
target_compile_definitions(spy_tests PRIVATE TOOFAST_WATCHED_HOST="$<TARGET_FILE:watched-host>")
add_dependencies(spy_tests watched-host)
