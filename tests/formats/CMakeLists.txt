toofast_test(formats
  SOURCES json_test.cpp report_test.cpp text_test.cpp
  USES toofast_formats)
