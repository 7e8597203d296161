find_package(yaml-cpp REQUIRED)
superagent_test(llm yaml-cpp)
