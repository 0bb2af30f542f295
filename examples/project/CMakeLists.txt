cmake_minimum_required(VERSION 3.16)
project(filters LANGUAGES NONE)

enable_testing()
find_package(toofast 0.1 REQUIRED)
toofast_add_test(NAME kernels FILE kernels)
