toofast_test(model SOURCES quantity_test.cpp USES toofast_model)
