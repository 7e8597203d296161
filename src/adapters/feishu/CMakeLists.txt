find_path(PROTOZERO protozero/pbf_reader.hpp REQUIRED)
superagent_module(feishu USES chat markup)
# g++ 12 wrongly warns of this for an inlined Result that holds a vector.
target_compile_options(feishu PRIVATE -Wno-maybe-uninitialized)
