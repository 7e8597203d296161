pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus)
superagent_module(app_config USES acp llm machine mcp proxy
                  LIBRARIES engine kubernetes skills Boost::url PkgConfig::tomlplusplus)
superagent_embed(app_config providers_toml ${PROJECT_SOURCE_DIR}/config/providers.toml)
foreach(preset opencode codex)
  superagent_embed(app_config ${preset}_sh ${PROJECT_SOURCE_DIR}/config/agents/${preset}.sh)
endforeach()
