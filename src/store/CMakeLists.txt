find_package(SQLite3 3.40 REQUIRED)
superagent_module(store USES domain LIBRARIES SQLite::SQLite3)
superagent_embed(store migration_1 ${CMAKE_CURRENT_SOURCE_DIR}/migrations/1.sql)
superagent_embed(store migration_2 ${CMAKE_CURRENT_SOURCE_DIR}/migrations/2.sql)
