toofast_test(rules
  SOURCES gap_test.cpp judge_test.cpp limits_test.cpp
  USES toofast_rules)
