# The two Debian packages, which scripts/package builds.

set(packaging ${PROJECT_SOURCE_DIR}/cmake/packaging)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The superagent authors <authors@superagent.invalid>"
    CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${packaging}/debian_layout.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(sandbox_needs "bubblewrap (>= 0.8), ca-certificates, git, git-lfs, ripgrep")

set(CPACK_DEBIAN_DAEMON_PACKAGE_NAME superagent)
set(CPACK_DEBIAN_DAEMON_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_DAEMON_PACKAGE_DEPENDS "${sandbox_needs}, gh, tmux, tzdata")
set(CPACK_DEBIAN_DAEMON_PACKAGE_RECOMMENDS "openssh-client, skopeo, umoci")
set(CPACK_DEBIAN_DAEMON_PACKAGE_SUGGESTS buildah)
set(CPACK_DEBIAN_DAEMON_PACKAGE_CONTROL_EXTRA
    ${packaging}/postinst ${packaging}/prerm ${packaging}/postrm)
set(CPACK_DEBIAN_DAEMON_DESCRIPTION [[
always-on coding teammate
A daemon that takes requests from GitHub, chat and mail. Its workers do them
side by side, each in a sandbox, open pull requests, and carry them through
CI and review.]])

set(CPACK_DEBIAN_HAND_PACKAGE_NAME superagent-hand)
set(CPACK_DEBIAN_HAND_PACKAGE_DEPENDS ${sandbox_needs})
set(CPACK_DEBIAN_HAND_DESCRIPTION [[
runner of a superagent's jobs on another machine
The small program that runs a worker's commands in a sandbox, for a computer
or cluster node that the daemon reaches through ssh or srun. The daemon's own
machine does not need this package.]])

include(CPack)
