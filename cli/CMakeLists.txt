# What needs neither a compiler nor a device, so that its tests link at once.
toofast_library(planner
  SOURCES child.cpp claim.cpp memory.cpp planner.cpp range.cpp terminal.cpp values.cpp
  USES toofast_model)

# CLI11 is slow to compile, and slower to optimize, for a parse that takes no time.
find_package(CLI11 REQUIRED)
toofast_library(request SOURCES request.cpp USES toofast_model CLI11::CLI11)
target_compile_options(toofast_request PRIVATE -O0)
target_compile_definitions(toofast_request PRIVATE TOOFAST_VERSION="${PROJECT_VERSION}"
                           TOOFAST_DESCRIPTION="${PROJECT_DESCRIPTION}")
