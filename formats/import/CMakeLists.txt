find_package(nlohmann_json REQUIRED)
find_library(PUGIXML_ARCHIVE libpugixml.a REQUIRED)

toofast_library(import
  SOURCES amd_sdk.cpp babelstream.cpp bandwidth_test.cpp claims_table.cpp clpeak.cpp
          google_benchmark.cpp import.cpp json_fields.cpp nvbench.cpp nvbench_markdown.cpp
          page.cpp rows.cpp stream.cpp
  USES toofast_model)
target_link_libraries(toofast_import PRIVATE nlohmann_json::nlohmann_json ${PUGIXML_ARCHIVE})
