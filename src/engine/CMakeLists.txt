superagent_module(engine USES store ports)

foreach(prompt router.md abilities.md worker.md subagent.md setup.md follow-up.md summary.md
               review.md reviewer.md reviewer-tools.json router-tools.json worker-tools.json recall-tools.json)
  string(MAKE_C_IDENTIFIER ${prompt} symbol)
  superagent_embed(engine ${symbol} ${PROJECT_SOURCE_DIR}/config/prompts/${prompt})
endforeach()

# Each layer sees its own headers and those of the layers before it, so an include against this
# order fails to compile.
set_property(TARGET engine PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/include/engine)
set(visible)
foreach(layer core present sessions tickets recall pulls intake worker router operator effects)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${layer} ${root}/${layer} SYMBOLIC)
  list(APPEND visible ${root})
  file(GLOB sources ${layer}/*.cpp)
  set_source_files_properties(${sources} PROPERTIES INCLUDE_DIRECTORIES "${visible}")
endforeach()
set_source_files_properties(engine.cpp PROPERTIES INCLUDE_DIRECTORIES "${visible}")
