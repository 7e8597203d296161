#pragma once

namespace superagent::wire {

// What `prepare` looked at, as `superagent-hand trace` leaves it in a snapshot.
inline constexpr const char* inputs_path = "/home/sandbox/.superagent/inputs";

// For sh, after `purge_function`, in the folder that holds snapshots/. It needs $hand, and $reserve
// in MB. The daemon runs it for its own machine, and a pool machine's hand as a chore.
//
//   snapshots/REPOSITORY/RECIPE.ID      tree/, home/, tmp/ and `commit`; never changed
//   snapshots/REPOSITORY/latest         a link to the one that was made last
//   snapshots/REPOSITORY/RECIPE-COMMIT  a link to the one that was last chosen for that commit
//   WORKSPACE/snapshot                  a link to the one below its files, which keeps that
//
// snapshot ACTION WORKSPACE REPOSITORY RECIPE COMMIT CACHE_MB
//   start   fills the empty workspace from the likeliest one, and prints that one's commit, if any
//   latest  does the same with the latest
//   seed    gives the empty workspace the latest one's download caches, and prints "warm", if any
//   keep    makes one of the workspace, in which nothing may run, and then starts from it
inline constexpr const char* snapshot_functions = R"sh(
lock_snapshots() {
  [ -d snapshots ] || mkdir -p -m 700 snapshots
  exec 9>>snapshots/lock
  flock 9
}
# After a week it is made again, since dependencies that no file pins move on.
is_fresh() { [ -n "$(find "$1/commit" -mtime -7 2>/dev/null)" ]; }
pin() {
  id=$(readlink -- "$place/$1") && [ "${id%.*}" = "$recipe" ] && is_fresh "$place/$id" &&
    mkdir -p -- "$workspace" && ln -srT -- "$place/$id" "$workspace/snapshot"
}
megabytes_of() { du -smc -- "$@" | tail -n 1 | cut -f 1; }
has_room_for() { [ $((($(stat -f -c '%a * %S' .) >> 20) - $1)) -ge "$reserve" ]; }
# Neither du nor cp -a follows a link that it meets on its way.
use_pinned() {
  ln -sfn -- "$id" "$place/$recipe-$commit"
  exec 9>&-
  from=$place/$id
  cat -- "$from/commit"
  if "$hand" try-overlay "$workspace" 2>/dev/null; then return; fi
  has_room_for "$(megabytes_of "$from")" ||
    { echo "a copy would leave less free than the reserve of $reserve MB" >&2; exit 1; }
  cp -a --reflink=auto -- "$from/tree" "$from/home" "$from/tmp" "$workspace"
  rm -- "$workspace/snapshot"
}
seed_from_pinned() {
  exec 9>&-
  set --
  for cache in .cache .npm .cargo .m2 .gradle go; do
    [ ! -d "$place/$id/home/$cache" ] || set -- "$@" "$place/$id/home/$cache"
  done
  if [ $# -gt 0 ] && size=$(megabytes_of "$@") && [ "$size" -le "$cache_mb" ] &&
    has_room_for $((2 * size)); then
    mkdir -- "$workspace/home"
    cp -a --reflink=auto -- "$@" "$workspace/home" 2>/dev/null && echo warm || purge "$workspace/home"
  fi
  rm -- "$workspace/snapshot"
}
# It gets its name only once it is whole and on the disk.
keep_workspace() {
  draft=$(mktemp -d "$workspace/$recipe.XXXXXXXXXXXX") id=${draft##*/}
  for part in tree home tmp; do
    chmod 755 -- "$workspace/$part"
    mv -T -- "$workspace/$part" "$draft/$part"
  done
  printf %s "$commit" >"$draft/commit"
  sync -f -- "$draft"
  lock_snapshots
  mkdir -p -- "$place"
  mv -T -- "$draft" "$place/$id"
  ln -sfn -- "$id" "$place/latest"
  sync -- "$place" snapshots
  pin latest
}
snapshot() {
  workspace=$2 place=snapshots/$3 recipe=$4 commit=$5 cache_mb=$6
  case $1 in
    start)
      lock_snapshots
      if pin "$recipe-$commit" || pin latest; then use_pinned; fi ;;
    latest)
      lock_snapshots
      if pin latest; then use_pinned; fi ;;
    seed)
      lock_snapshots
      if pin latest; then seed_from_pinned; fi ;;
    keep)
      keep_workspace
      use_pinned ;;
    *) echo "there is no such action" >&2; exit 1 ;;
  esac
}
# Deletes those that no workspace uses, but for each repository's latest while that is fresh.
collect_snapshots() {
  [ -d snapshots ] || return 0
  lock_snapshots
  pinned=$(for link in workspaces/*/snapshot tickets/*/*/snapshot unclaimed/*/snapshot; do
    [ ! -L "$link" ] || readlink -- "$link" || [ ! -L "$link" ] || exit
  done)
  for each in snapshots/*/*.*; do
    [ -d "$each" ] || continue
    case $pinned in *"/${each##*/}"*) continue ;; esac
    if [ "$each" -ef "${each%/*}/latest" ] && is_fresh "$each"; then continue; fi
    mv -T -- "$each" "snapshots/.${each##*/}"
  done
  find snapshots/* -maxdepth 1 -xtype l -delete
  exec 9>&-
  for each in snapshots/.[!.]*; do purge "$each" 2>/dev/null || true; done
}
)sh";

}  // namespace superagent::wire
