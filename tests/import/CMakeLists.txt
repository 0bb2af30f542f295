toofast_test(import
  SOURCES formats_test.cpp robustness_test.cpp
  USES toofast_import)
