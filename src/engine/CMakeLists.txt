superagent_module(engine USES store ports)

foreach(prompt router.md worker.md subagent.md agent.md summary.md
               router-tools.json worker-tools.json recall-tools.json)
  string(MAKE_C_IDENTIFIER ${prompt} symbol)
  superagent_embed(engine ${symbol} ${PROJECT_SOURCE_DIR}/config/prompts/${prompt})
endforeach()
