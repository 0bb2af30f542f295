toofast_library(model
  SOURCES installation.cpp type.cpp
  USES fmt::fmt-header-only)
