// The shell scripts that look up, download, build and unpack an image.
#pragma once

namespace superagent::machine::image_scripts {

// Comes before each. They start in an empty folder, and print nothing but a result or a cause.
inline constexpr const char* prelude = R"sh(
umask 022
chmod 755 .
quietly() {
  "$@" 2>errors || { tail -n 3 errors | sed 's/^time=.* msg="\(.*\)"/\1/; s/\\"/"/g' >&2; exit 1; }
}
digest_of() { echo "sha256:$(sha256sum <"$1" | cut -d ' ' -f 1)"; }
)sh";

// In a sandbox. As Docker does, it takes short names for Docker Hub's, and speaks plain HTTP to the
// registries on loopback, which are its arguments.
inline constexpr const char* configure = R"sh(
mkdir -p .config/containers/registries.conf.d
exec >.config/containers/registries.conf.d/zz-superagent.conf
echo 'unqualified-search-registries = ["docker.io"]'
for registry; do printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "$registry"; done
)sh";

// Takes skopeo's arguments. Prints the digest of the answer, and then the answer.
inline constexpr const char* inspect = R"sh(
quietly skopeo "$@" >answer
digest_of answer
cat answer
)sh";

// Takes the most MB of a file, and skopeo's arguments.
inline constexpr const char* download = R"sh(
ulimit -f $(($1 * 2048)) 2>/dev/null || true
shift
quietly skopeo copy --quiet --remove-signatures --retry-times 2 "$@" oci:layout:image
)sh";

// Takes the arguments of `buildah build`. Its user namespace has one user, so apt is told not to
// check that it has become another. That mount is writable, since to make it read-only buildah
// would drop flags that the sandbox has locked. Without overlays each layer is copied.
inline constexpr const char* build = R"sh(
echo 'APT::Sandbox::User "root";' >apt.conf
buildah() {
  unshare --map-root-user --mount buildah --root "/tmp/$driver" --runroot "/tmp/$driver.run" \
    --storage-driver "$driver" "$@"
}
driver=overlay
buildah images >/dev/null 2>&1 || driver=vfs
buildah build --isolation chroot --format docker --tag "oci:$PWD/layout:image" \
  --volume "$PWD/apt.conf:/etc/apt/apt.conf.d/99superagent" "$@" >log 2>&1 ||
  { tail -c 3000 log; exit 1; }
)sh";

enum UnpackStatus { too_large = 3, leads_outside = 4 };

// In a sandbox, in whose tree it makes rootfs/ and settings.json. Takes the layout and the most MB,
// and prints the digest. umoci would put a path that leads outside somewhere inside, so the layers
// are listed first, which also finds one that is too large before any of it is written.
inline constexpr const char* unpack = R"sh(
layout=$1 max_mb=$2
quietly skopeo inspect --raw "oci:$layout:image" >manifest
quietly skopeo inspect --config --raw "oci:$layout:image" >/workspace/settings.json
quietly skopeo inspect --format '{{range .Layers}}{{println .}}{{end}}' "oci:$layout:image" >layers
for layer in $(cat layers); do
  tar -tvPf "$layout/blobs/sha256/${layer#*:}" --numeric-owner 2>/dev/null || true
done | awk -v max_mb="$max_mb" '
  { bytes += $3 + 512; name = $0; sub(/^[^ ]+ +[^ ]+ +[^ ]+ +[^ ]+ +[^ ]+ /, "", name) }
  /^l/ { sub(/ -> .*/, "", name) }
  name ~ /(^|\/| link to )\.\.(\/|$)/ { print name; exit 4 }
  bytes > max_mb * 1048576 { exit 3 }'
quietly umoci raw unpack --rootless --image "$layout:image" /workspace/rootfs
[ "$(du -sm /workspace/rootfs 2>/dev/null | cut -f 1)" -le "$max_mb" ] || exit 3
digest_of manifest

cd /workspace/rootfs
chmod u+rwx .
add_link() {
  [ -e "$1" ] || [ -L "$1" ] || { mkdir -p "${1%/*}" && chmod u+w "${1%/*}" && ln -s "$2" "$1"; }
}
{
  for program in bin/sh bin/bash usr/bin/env; do
    add_link "$program" "/.superagent/bin/${program##*/}" || true
  done
  rm -rf var/tmp && add_link var/tmp ../tmp || true
} 2>/dev/null
sync -f .
)sh";

}  // namespace superagent::machine::image_scripts
