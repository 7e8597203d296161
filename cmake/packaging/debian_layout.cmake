# Run by CPack on the staged files: what Debian's policy wants otherwise than `cmake --install`.

function(compress)
  execute_process(COMMAND gzip --best --no-name ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(adapt component package)
  set(share ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr/share)
  set(doc ${share}/doc/${package})
  file(GLOB pages ${share}/man/man1/*.1)
  compress(${pages})
  file(COPY_FILE ${doc}/LICENSE ${doc}/copyright)
  file(APPEND ${doc}/copyright "\nThe notices of the libraries inside are in third-party/.\n")

  set(ENV{LC_ALL} C)
  string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${doc}/changelog
       "${package} (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
       "  * See CHANGELOG.md in the package superagent.\n\n"
       " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
  compress(${doc}/changelog)

  set(overrides ${share}/lintian/overrides/${package})
  file(MAKE_DIRECTORY ${share}/lintian/overrides)
  file(COPY_FILE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${package}.lintian ${overrides})
  file(CHMOD ${doc}/copyright ${doc}/changelog.gz ${overrides}
       PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endfunction()

adapt(daemon superagent)
adapt(hand superagent-hand)
set(zsh ${CPACK_TEMPORARY_DIRECTORY}/daemon/usr/share/zsh)
file(RENAME ${zsh}/site-functions ${zsh}/vendor-completions)
