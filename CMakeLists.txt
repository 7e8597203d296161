cmake_minimum_required(VERSION 3.25)
project(superagent VERSION 0.4.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(SUPERAGENT_TESTS "Build the tests" ON)

include(cmake/toolchain.cmake)
include(cmake/libraries.cmake)
include(cmake/modules.cmake)

add_custom_target(programs)
add_subdirectories_of(src)
add_subdirectories_of(src/adapters)

# The daemon's own code is the largest part of its memory, and these spend their time elsewhere.
foreach(module engine acp calendar chat devcontainer feishu git github kubernetes machine mail mcp slack
               app_cli app_config survey)
  target_compile_options(${module} PRIVATE $<$<CONFIG:Release>:-Os>)
endforeach()

include(cmake/install.cmake)
include(cmake/packages.cmake)

if(SUPERAGENT_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  add_subdirectories_of(tests)
  add_subdirectories_of(tests/adapters)
  add_subdirectories_of(bench)
endif()
