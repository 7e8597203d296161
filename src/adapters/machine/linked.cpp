#include "linked.hpp"

#include "plan.hpp"
#include "script.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine::git {
namespace {

// The mirror has the submodules that the daemon may fetch. git gets any other web address from
// here, so the sandbox's rules say which hosts it reaches. The arguments end with its variables.
constexpr const char* fill_script = R"sh(
mode=$1
shift
[ -f .gitmodules ] || [ -d .git/lfs ] || exit 0
export GIT_ALLOW_PROTOCOL=file
borrow() (
  # `git rm` would move it there, which an overlay refuses.
  folder=$(git rev-parse --absolute-git-dir)/modules/$path
  rm -rf -- "$path/.git" "$folder"
  mkdir -p "$folder"
  git init -q --separate-git-dir "$folder" "./$path"
  cd "./$path"
  echo "$mirror/objects" >"$folder/objects/info/alternates"
  git config remote.origin.url "$mirror"
  git config remote.origin.pushurl /submodules-are-not-published
  git config remote.origin.tagOpt --no-tags
  git config remote.origin.fetch "+$refs/heads/*:refs/remotes/origin/*"
  git config --add remote.origin.fetch "+$refs/tags/*:refs/tags/*"
)
clone_elsewhere() (
  export GIT_ALLOW_PROTOCOL=http:https "$@"
  said=$(git --literal-pathspecs submodule update -q --init -- "./$path" 2>&1) ||
    echo "Submodule $top$path is missing. $(echo "$said" | grep -m 1 -o 'unable to access.*' ||
      echo 'The log of superagent says why.')"
)
fill() (
  if [ -d "$(git rev-parse --git-dir)/lfs" ] && git lfs ls-files | grep -q '^[0-9a-f]* - '; then
    git lfs checkout >&2 || true
    git lfs ls-files | sed -n 's/^[0-9a-f]* - //p' | head -n 3 | while IFS= read -r path; do
      echo "$top$path is only a pointer, since its LFS file is missing."
    done
  fi 2>/dev/null
  [ -f .gitmodules ] || exit 0
  git -c core.quotePath=false ls-files --stage | sed -n 's/^160000 \([0-9a-f]*\) 0\t/\1 /p' |
  while read -r commit path; do
    refs=$(git --git-dir="$mirror" for-each-ref --count=1 --format='%(refname:rstrip=2)' \
      "refs/modules/*/pinned/$commit")
    if [ -e "$path/.git" ] &&
      { [ "$mode" = keep ] || [ "$(git -C "$path" rev-parse HEAD)" = "$commit" ]; }; then
      :
    elif [ -z "$refs" ]; then
      clone_elsewhere "$@"
    else
      [ "$(git -C "$path" config remote.origin.url)" = "$mirror" ] && [ -e "$path/.git" ] || borrow
      git --literal-pathspecs submodule init -q -- "./$path" 2>/dev/null || true
      (cd "./$path"; switch_to "$commit" --detach)
    fi
    [ -e "$path/.git" ] || continue
    (
      cd "./$path"
      git fetch -q --prune --no-recurse-submodules origin 2>/dev/null || true
      top=$top$path/
      fill "$@"
    )
  done
)
top=
note=.git/superagent-missing
before=$(grep -sc . "$note") || true
errors=$(fill "$@" 2>&1 >"$note" </dev/null) || { echo "$errors"; exit 1; }
[ "$mode" != same ] || [ "$(wc -l <"$note")" -ge "${before:-0}" ]
cat "$note"
)sh";

}  // namespace

void fill_in(WorkspaceRuntime& runtime, Filling filling, Done<std::string> done) {
  std::vector<std::string> arguments{filling == Filling::only_missing ? "keep"
                                     : filling == Filling::as_before  ? "same"
                                                                      : "move"};
  for (const auto& variable : job_environment(runtime.workspace(), ProxyUse::always)) {
    for (const char* name : {"http_proxy=", "https_proxy=", "no_proxy=", "GIT_SSL_CAINFO="}) {
      if (variable.starts_with(name)) arguments.push_back(variable);
    }
  }
  run(runtime, "check out submodules and LFS files", std::string{switch_function} + fill_script,
      arguments,
      then(done, [done](const std::string& missing) { done(clip(trim(missing), 2000)); }));
}

}  // namespace superagent::machine::git
