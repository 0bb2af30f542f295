toofast_library(catalogue
  SOURCES device_name.cpp entries.cpp lookup.cpp overrides.cpp
  USES toofast_model)
toofast_data(devices.toml)
