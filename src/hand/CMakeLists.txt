find_library(SECCOMP libseccomp.a REQUIRED)
superagent_module(hand USES wire LIBRARIES ${SECCOMP} nlohmann_json::nlohmann_json)
superagent_program(superagent-hand hand)

# Static, so that it starts in well under a millisecond and needs nothing of the sandbox's /usr.
# The sanitizers cannot be linked that way.
target_compile_options(hand PUBLIC -fno-sanitize=all)
target_link_options(superagent-hand PRIVATE -static-pie -fno-sanitize=all)
