toofast_library(nvrtc SOURCES nvrtc.cpp USES toofast_model ${CMAKE_DL_LIBS})
