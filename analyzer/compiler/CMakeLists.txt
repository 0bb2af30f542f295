include(llvm.cmake)

add_subdirectory(host)
