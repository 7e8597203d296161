superagent_module(slack USES chat markup)
# g++ 12 wrongly warns of this for an inlined Result that holds a vector.
target_compile_options(slack PRIVATE -Wno-maybe-uninitialized)
