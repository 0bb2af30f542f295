toofast_library(model
  SOURCES fill.cpp footprint.cpp installation.cpp nearest.cpp quantity.cpp type.cpp
  USES fmt::fmt-header-only)
