toofast_test(compiler
  SOURCES cuda_library_test.cpp
          blame_test.cpp builtins_test.cpp compile_test.cpp confirm_test.cpp cuda_test.cpp
          listing_test.cpp lowering_test.cpp
          excerpt_test.cpp nvrtc_test.cpp
  USES toofast_device_code toofast_nvrtc)
