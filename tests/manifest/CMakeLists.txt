find_package(nlohmann_json REQUIRED)

toofast_test(manifest
  SOURCES reader_test.cpp refusals_test.cpp schema_test.cpp starter_test.cpp
  USES toofast_manifest nlohmann_json::nlohmann_json)
