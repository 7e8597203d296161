find_package(CLI11 REQUIRED)
superagent_module(app_cli USES app_daemon app_terminal app_watchdog app_web
                  LIBRARIES devcontainer mail survey CLI11::CLI11)
set_source_files_properties(cli.cpp commands/manual.cpp PROPERTIES
                            COMPILE_DEFINITIONS SUPERAGENT_VERSION="${PROJECT_VERSION}")
superagent_embed(app_cli setup_tools_json ${PROJECT_SOURCE_DIR}/config/prompts/setup-tools.json)
superagent_embed(app_cli backtest_md ${PROJECT_SOURCE_DIR}/config/prompts/backtest.md)
superagent_embed(app_cli report_css ${CMAKE_CURRENT_SOURCE_DIR}/backtest/report.css)
# g++ 12 gives a false warning inside Boost.Math.
set_source_files_properties(backtest/statistics.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
