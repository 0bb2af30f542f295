toofast_test(runner
  SOURCES choice_test.cpp device_test.cpp fill_test.cpp limits_test.cpp sampling_test.cpp
          statistics_test.cpp
  USES toofast_runner)
