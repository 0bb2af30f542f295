toofast_test(rules
  SOURCES compare_arrays_test.cpp gap_test.cpp judge_test.cpp cuda_faults_test.cpp limits_test.cpp tolerance_test.cpp
          accesses_test.cpp address_patterns_test.cpp flops_test.cpp timing_test.cpp
          compare_reports_test.cpp pipelines_test.cpp others_test.cpp
  USES toofast_rules)
