find_path(RAPIDJSON_INCLUDE rapidjson/writer.h REQUIRED)
superagent_module(llm USES ports os)
target_include_directories(llm SYSTEM PRIVATE ${RAPIDJSON_INCLUDE})
