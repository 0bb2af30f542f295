# The headers that CUDA files are compiled against, in place of a CUDA toolkit: see docs/cuda.md.
set(own_folder ${CMAKE_CURRENT_SOURCE_DIR}/include)
file(GLOB_RECURSE own_headers CONFIGURE_DEPENDS RELATIVE ${own_folder} ${own_folder}/*.h)
foreach(header IN LISTS own_headers)
  toofast_data(${own_folder}/${header} AS include/cuda/${header})
endforeach()

# The C and C++ libraries expect these from the compiler.
find_path(TOOFAST_CLANG_HEADERS __clang_cuda_builtin_vars.h REQUIRED NO_DEFAULT_PATH
          PATHS ${LLVM_LIBRARY_DIR}/clang/19/include /usr/lib/llvm-19/lib/clang/19/include)
set(patterns std*.h __std*.h float.h inttypes.h limits.h __clang_cuda_builtin_vars.h cuda_wrappers/*)
list(TRANSFORM patterns PREPEND ${TOOFAST_CLANG_HEADERS}/)
file(GLOB_RECURSE clang_headers RELATIVE ${TOOFAST_CLANG_HEADERS} ${patterns})
list(FILTER clang_headers EXCLUDE REGEX "^(llvm_libc|openmp|ppc|zos)_wrappers/")
foreach(header IN LISTS clang_headers)
  toofast_data(${TOOFAST_CLANG_HEADERS}/${header} AS include/clang/${header})
endforeach()
