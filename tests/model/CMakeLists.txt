toofast_test(model SOURCES footprint_test.cpp quantity_test.cpp USES toofast_model)
