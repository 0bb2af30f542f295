find_package(cereal REQUIRED)
find_package(OpenCL REQUIRED)
# Static, so that it cannot displace the copy that PoCL loads. It needs libudev, as apt itself does.
find_library(HWLOC_ARCHIVE libhwloc.a REQUIRED)

toofast_library(protocol SOURCES protocol.cpp USES toofast_model)
target_link_libraries(toofast_protocol PRIVATE cereal::cereal)

add_executable(toofast-opencl
  clock_rate.cpp cuda_limits.cpp host_cache.cpp
  opencl/devices.cpp opencl/drivers.cpp opencl/errors.cpp opencl/executor.cpp
  opencl/main.cpp opencl/program.cpp)
target_link_libraries(toofast-opencl PRIVATE
  toofast_protocol OpenCL::OpenCL ${HWLOC_ARCHIVE} -l:libudev.so.1 ${CMAKE_DL_LIBS})
set_target_properties(toofast-opencl PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TOOFAST_LIBEXEC_DIR}
  INSTALL_RPATH "$ORIGIN")
install(TARGETS toofast-opencl DESTINATION ${TOOFAST_LIBEXEC_DIR})
# A GPU's driver does not always bring the ICD loader, so the package has its own.
file(REAL_PATH ${OpenCL_LIBRARY} icd_loader)
install(FILES ${icd_loader} DESTINATION ${TOOFAST_LIBEXEC_DIR} RENAME libOpenCL.so.1)

add_subdirectory(cuda)

toofast_library(runner
  SOURCES ceiling.cpp choice.cpp device.cpp host_program.cpp measure.cpp sampling.cpp session.cpp
          statistics.cpp worker_process.cpp
  USES toofast_catalogue toofast_protocol)
add_dependencies(toofast_runner toofast-opencl)
toofast_data(ceiling.cl)
toofast_data(probes.cl)
