find_package(nlohmann_json REQUIRED)
toofast_test(cli
  SOURCES child_test.cpp commands_test.cpp memory_test.cpp planner_test.cpp
  USES toofast_planner toofast_request nlohmann_json::nlohmann_json)
