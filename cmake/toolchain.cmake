# Compiler and linker flags.

set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")

# Designated initializers leave fields out on purpose. g++ 12 gives false -Wrestrict warnings for
# std::string (GCC bug 105329).
add_compile_options(-Wall -Wextra -Wpedantic -Werror -Wno-missing-field-initializers
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                    -fstack-protector-strong -ffunction-sections -fdata-sections)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:-z,relro,-z,now)

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  # Folding equal functions saves memory; nothing compares their addresses.
  add_link_options(-fuse-ld=mold $<$<CONFIG:Release>:LINKER:--icf=all>)
endif()
