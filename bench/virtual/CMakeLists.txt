file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(virtual-bench ${sources})
target_link_libraries(virtual-bench PRIVATE test_fakes)
set_target_properties(virtual-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Each run checks every message's fate. No figure is tested.
add_test(NAME virtual-batching COMMAND virtual-bench batching 40 5)
add_test(NAME virtual-workday COMMAND virtual-bench workday 1 20)
