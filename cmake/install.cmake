# What `cmake --install` puts under the prefix. The component `hand` is the hand alone.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME daemon)

# The daemon and the tmux script find their programs beside their own real paths. So they have a
# folder of their own, and the hand in bin/ can be another package's.
install(TARGETS superagent superagent-hand DESTINATION libexec/superagent)
install(PROGRAMS scripts/superagent-tmux DESTINATION libexec/superagent)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(program superagent superagent-tmux)
  set(link ${PROJECT_BINARY_DIR}/links/${program})
  file(CREATE_LINK ../libexec/superagent/${program} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION bin)
endforeach()
install(TARGETS superagent-hand DESTINATION bin COMPONENT hand)

install(SCRIPT cmake/packaging/units.cmake)
install(FILES config/superagent.example.toml config/providers.toml config/slack-app-manifest.yaml
        DESTINATION share/doc/superagent/config)
install(DIRECTORY config/policies config/kubernetes DESTINATION share/doc/superagent/config)
install(DIRECTORY docs DESTINATION share/doc/superagent PATTERN man EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/superagent)
install(FILES LICENSE DESTINATION share/doc/superagent-hand COMPONENT hand)
install(FILES docs/man/superagent-tmux.1 DESTINATION share/man/man1)
install(FILES docs/man/superagent-hand.1 DESTINATION share/man/man1 COMPONENT hand)
# AppArmor loads nothing from here. The profile loosens the host, so that is the operator's choice.
install(FILES config/apparmor/superagent-bwrap DESTINATION share/apparmor/extra-profiles)
install(FILES config/apparmor/superagent-bwrap DESTINATION share/doc/superagent-hand COMPONENT hand)

# Installs what `superagent ARGUMENTS...` prints.
function(superagent_install_output destination)
  cmake_path(GET destination FILENAME name)
  cmake_path(GET destination PARENT_PATH folder)
  set(file ${PROJECT_BINARY_DIR}/manuals/${name})
  add_custom_command(OUTPUT ${file} DEPENDS superagent COMMENT "Writing ${name}"
                     COMMAND superagent ${ARGN} > ${file})
  target_sources(manuals PRIVATE ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manuals)
add_custom_target(manuals ALL)
add_dependencies(programs manuals)
superagent_install_output(share/man/man1/superagent.1 manual)
superagent_install_output(share/bash-completion/completions/superagent completion bash)
superagent_install_output(share/zsh/site-functions/_superagent completion zsh)
superagent_install_output(share/fish/vendor_completions.d/superagent.fish completion fish)

# The notices of the libraries whose code is inside a program, from their Debian packages.
function(superagent_install_notices component package)
  foreach(library IN LISTS ARGN)
    file(REAL_PATH /usr/share/doc/${library}/copyright notice)
    install(FILES ${notice} DESTINATION share/doc/${package}/third-party RENAME ${library}.txt
            COMPONENT ${component} OPTIONAL)
  endforeach()
endfunction()

string(REGEX MATCH "^[0-9]+" compiler_major ${CMAKE_CXX_COMPILER_VERSION})
set(inside_hand libc6-dev libseccomp-dev libstdc++-${compiler_major}-dev)
superagent_install_notices(hand superagent-hand ${inside_hand})
superagent_install_notices(daemon superagent ${inside_hand}
  libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libcli11-dev libcpp-jwt-dev libfmt-dev
  libhowardhinnant-date-dev libjs-chart.js libprotozero-dev libspdlog-dev libtomlplusplus-dev
  libutfcpp-dev nlohmann-json3-dev node-preact rapidjson-dev)
