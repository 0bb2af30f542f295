toofast_test(formats
  SOURCES compared_test.cpp npy_test.cpp json_test.cpp report_test.cpp sweep_test.cpp text_test.cpp
  USES toofast_formats)
