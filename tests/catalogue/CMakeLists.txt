toofast_test(catalogue SOURCES catalogue_test.cpp USES toofast_catalogue)
