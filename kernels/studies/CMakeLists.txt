find_package(Boost REQUIRED)
find_package(OpenCL REQUIRED)

file(GLOB_RECURSE study_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     *.cl *.toml *.md)
foreach(file IN LISTS study_files)
  toofast_data(${file} AS studies/${file})
endforeach()

toofast_library(baseline SOURCES baseline.cpp)

# toofast_baseline(NAME SOURCE...) defines a program that a manifest can name as a baseline.
function(toofast_baseline name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE toofast_baseline)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TOOFAST_LIBEXEC_DIR}
    INSTALL_RPATH "$ORIGIN")
  install(TARGETS ${name} DESTINATION ${TOOFAST_LIBEXEC_DIR})
  add_dependencies(toofast ${name})
endfunction()

toofast_baseline(host-pi pi/host.cpp)
toofast_baseline(host-scan scan/host.cpp)
toofast_baseline(host-scan-boost scan/host_boost.cpp)
# Apart from Boost.Compute, which configures the OpenCL headers in its own way.
toofast_library(drivers SOURCES ${PROJECT_SOURCE_DIR}/runner/opencl/drivers.cpp
                USES OpenCL::OpenCL fmt::fmt-header-only)
target_link_libraries(host-scan-boost PRIVATE toofast_drivers Boost::headers)
target_compile_definitions(host-scan-boost PRIVATE CL_TARGET_OPENCL_VERSION=120)
# The device does its work; optimizing the templates only slows the build.
target_compile_options(host-scan-boost PRIVATE -O1)

if(NOT BUILD_TESTING)
  return()
endif()

# The full sizes take minutes, so only small points are checked.
function(toofast_study_test name study points)
  add_test(NAME Studies.${name} COMMAND toofast check ${CMAKE_CURRENT_SOURCE_DIR}/${study}/study.toml
                                        --filter ${study}/${points})
endfunction()

toofast_study_test(SameAddress same-address "sizes*=1Mi?")
toofast_study_test(NarrowTypes narrow-types "validate-*")
toofast_study_test(Strides strides "validate-*")
toofast_study_test(Pi pi "*=20000?")
toofast_study_test(Scan scan "*k=8,*")

# A baseline fails if its answer is wrong.
add_test(NAME Studies.HostCountsPoints COMMAND host-pi count 20000)
add_test(NAME Studies.HostSumsFlags COMMAND host-pi sum 20000)
add_test(NAME Studies.HostScans COMMAND host-scan scan 253)
add_test(NAME Studies.HostCompacts COMMAND host-scan compact 253)
add_test(NAME Studies.BoostScans COMMAND host-scan-boost scan 253)
add_test(NAME Studies.BoostCompacts COMMAND host-scan-boost compact 253)
