find_library(RAPIDCHECK rapidcheck REQUIRED)
add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE include)
target_link_libraries(test_support INTERFACE base GTest::gmock ${RAPIDCHECK})
