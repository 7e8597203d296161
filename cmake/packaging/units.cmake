# Run by `cmake --install`, since only then is the prefix known.

cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
cmake_path(APPEND prefix bin/superagent OUTPUT_VARIABLE program)
string(REPLACE % %% program "${program}")

set(templates ${CMAKE_CURRENT_LIST_DIR}/../../config/systemd)
file(READ ${templates}/common.conf common)
string(STRIP "${common}" common)
foreach(unit superagent@.service superagent-watchdog@.service)
  set(installed ${prefix}/lib/systemd/system/${unit})
  message(STATUS "Installing: $ENV{DESTDIR}${installed}")
  configure_file(${templates}/${unit}.in $ENV{DESTDIR}${installed} @ONLY NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${installed})
endforeach()
