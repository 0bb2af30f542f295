toofast_library(model
  SOURCES installation.cpp nearest.cpp quantity.cpp type.cpp
  USES fmt::fmt-header-only)
