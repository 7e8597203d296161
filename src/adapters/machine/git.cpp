#include "git.hpp"

#include <algorithm>
#include <sstream>

#include "linked.hpp"
#include "script.hpp"
#include "superagent/adapters/git/held.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine::git {
namespace {

constexpr std::size_t max_bundle_bytes = std::size_t{1} << 30;

// The author is set here too, so that no job's `git config --global` changes it.
constexpr const char* clone_script = R"(
git clone -q --shared --no-checkout -c remote.origin.pushurl=/use-the-publish-tool \
  -c user.name="$GIT_AUTHOR_NAME" -c user.email="$GIT_AUTHOR_EMAIL" "$mirror" .
)";

// Takes a branch and a commit, which a repository may not have yet; then any PartialChange.
constexpr const char* checkout_script = R"sh(
[ -n "$2" ] || { git symbolic-ref HEAD "refs/heads/$1"; exit; }
branch=$1 commit=$2
if [ $# -gt 2 ]; then
  base=$3
  shift 3
  commit=$(export GIT_INDEX_FILE=.git/partial
    git read-tree "$base"
    [ $# = 0 ] || git --literal-pathspecs reset -q "$commit" -- "$@"
    git commit-tree --no-gpg-sign -p "$base" -m 'A part of the change' "$(git write-tree)")
fi
switch_to "$commit" -B "$branch"
)sh";

constexpr const char* unlock_script = R"(
find .git/*.lock .git/refs -name '*.lock' -delete 2>/dev/null || true
)";

// HEAD may have no commit yet, and a pool machine's mirror may not have the published one.
constexpr const char* inspect_script = R"sh(
commits=$(git rev-list --count --ignore-missing HEAD --not --remotes=origin $1 --)
echo "$commits $(changes --untracked-files=all | wc -l)"
)sh";

// git calls a rewritten branch new, or unchanged, if the workspace never had its former tip. So of
// the rewrites that the mirror has recorded, those are named that removed commits of HEAD.
constexpr const char* fetch_script = R"sh(
said=$(git fetch --prune --no-tags --no-recurse-submodules --no-write-fetch-head "$mirror" \
  '+refs/heads/*:refs/remotes/origin/*' 2>&1) || { echo "$said"; exit 1; }
said=$(printf '%s\n' "$said" | sed '/^From /d')
git fetch -q --no-recurse-submodules --no-write-fetch-head "$mirror" '+refs/tags/*:refs/tags/*' || true
trunk=$(git --git-dir="$mirror" rev-parse -q --verify HEAD) || true
rewritten=$(git --git-dir="$mirror" for-each-ref --format='%(refname:lstrip=2)' refs/rewritten |
  while IFS=/ read -r before after branch; do
    case "$said origin/$1 " in *" origin/$branch"[[:space:]]*) ;; *) continue ;; esac
    common=$(git merge-base HEAD "$before" 2>/dev/null) || continue
    [ -z "$(git rev-list -1 --ignore-missing "$common" --not "$after" "origin/$branch" $trunk --)" ] ||
      echo "origin/$branch"
  done | sort -u)
for name in $rewritten; do
  echo "$name was rewritten by a force-push, which removed commits that your history has." \
    "Do not merge it: they cannot be published. Run \`git reset --keep $name\` and cherry-pick" \
    "only your other commits; \`publish\` lists them."
  said=$(printf '%s\n' "$said" | while IFS= read -r line; do
    case "$line " in *" $name "*) ;; *) printf '%s\n' "$line" ;; esac
  done)
done
[ -z "$said" ] || printf '%s\n' "$said"
)sh";

// Prints HEAD, "known", "packed" or "packed+lfs", and Bundle::included, then the changes, then "= "
// and each changed file. What the mirror has is asked of the mirror, since origin/* is the model's
// to change. As for git's own --force-if-includes, the reflog tells what the branch has had.
constexpr const char* pack_script = R"sh(
commit=$(git rev-parse -q --verify 'HEAD^{commit}' 2>/dev/null) || { echo 'HEAD is not a commit'; exit 1; }
state=known
if ! git --git-dir="$mirror" cat-file -e "$commit" 2>/dev/null; then
  errors=$(git bundle create -q "$1" HEAD --not --alternate-refs 2>&1) || { echo "$errors"; exit 1; }
  commit=$(git bundle list-heads "$1" | cut -d ' ' -f 1)
  state=packed
  objects=$([ ! -d .git/lfs ] ||
    git log -p -m --text --no-textconv --format= -G'^oid sha256:' HEAD --not --alternate-refs |
    sed -n 's,^+oid sha256:\(\([0-9a-f]\{2\}\)\([0-9a-f]\{2\}\)[0-9a-f]*\)$,lfs/objects/\2/\3/\1,p' |
    sort -u | while read -r file; do
      [ -e "$mirror/$file" ] || [ ! -f ".git/$file" ] || echo "$file"
    done)
  [ -z "$objects" ] || { echo "$objects" | tar -cf "$1.lfs" -C .git -T -; state=packed+lfs; }
fi
included=$(tip=$(git --git-dir="$mirror" rev-parse -q --verify "refs/heads/$2") &&
  git merge-base "$tip" HEAD $(git rev-list -g -n 500 --ignore-missing "refs/heads/$2" \
    $(git symbolic-ref -q HEAD) --) 2>/dev/null) || true
echo "$commit $state $included"
changes | head -n 40
git -c core.quotePath=false log --no-renames --name-only --format= HEAD --not --remotes=origin -- |
  sort -u | head -n 5000 | sed 's/^/= /'
)sh";

constexpr const char* adopt_script = R"sh(
[ "$(git rev-parse HEAD)" != "$1" ] || git update-ref -m 'published' HEAD "$2" "$1"
)sh";

bool is_object_name(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == text.npos;
}

std::vector<std::string> checkout_arguments(const Workspace& workspace, const std::string& commit) {
  std::vector arguments{workspace.branch, commit};
  if (!workspace.partial || commit != workspace.commit) return arguments;
  arguments.push_back(workspace.partial->base);
  std::ranges::copy(workspace.partial->paths, std::back_inserter(arguments));
  return arguments;
}

std::filesystem::path pack_of(const Workspace& workspace, const std::string& commit) {
  return superagent::git::held_pack(workspace.mirror, workspace.ticket, commit);
}

// A held commit enters the mirror when any ticket pushes it, which may be after the copy was made.
bool may_lack(const Workspace& workspace, const std::string& commit) {
  return !workspace.machine.empty() && !commit.empty() && commit != workspace.trusted_commit;
}

// Runs `script` once the workspace has `commit`, which the mirror lacks while it is held.
void run_with(WorkspaceRuntime& runtime, const std::string& commit, const char* purpose,
              const std::string& script, const std::vector<std::string>& arguments, Done<> done) {
  if (!is_held(runtime.workspace(), commit)) {
    const Done<> go_on = then(done, [=, weak = runtime.weak_from_this()] {
      weak.expired() ? done(closed_meanwhile())
                     : run(*weak.lock(), purpose, script, arguments, without_output(done));
    });
    return may_lack(runtime.workspace(), commit) ? runtime.backend().update_mirror({commit}, go_on)
                                                 : go_on({});
  }
  run_with_input(runtime, purpose, "git index-pack --stdin >/dev/null" + script, arguments,
                 pack_of(runtime.workspace(), commit), done);
}

}  // namespace

bool is_held(const Workspace& workspace, const std::string& commit) {
  std::error_code missing;
  return std::filesystem::exists(pack_of(workspace, commit), missing);
}

void clone(WorkspaceRuntime& runtime, const std::string& commit, Done<> done) {
  const auto* purpose = "check out the workspace";
  if (!is_held(runtime.workspace(), commit) && !may_lack(runtime.workspace(), commit)) {
    return run(runtime, purpose, std::string{switch_function} + clone_script + checkout_script,
               checkout_arguments(runtime.workspace(), commit), without_output(std::move(done)));
  }
  run(runtime, purpose, clone_script, {},
      without_output(then(done, [weak = runtime.weak_from_this(), commit, done] {
        weak.expired() ? done(closed_meanwhile()) : move_to(*weak.lock(), commit, done);
      })));
}

void move_to(WorkspaceRuntime& runtime, const std::string& commit, Done<> done) {
  const auto* purpose = "check out the workspace";
  const Workspace& workspace = runtime.workspace();
  const Done<> check_out = then(done, [=, weak = runtime.weak_from_this()] {
    const auto alive = weak.lock();
    if (!alive) return done(closed_meanwhile());
    run_with(*alive, commit, purpose, std::string{switch_function} + checkout_script,
             checkout_arguments(alive->workspace(), commit), done);
  });
  const auto tar = superagent::git::held_lfs_objects(workspace.mirror, workspace.ticket, commit);
  if (std::error_code missing; !std::filesystem::exists(tar, missing)) return check_out({});
  run_with_input(runtime, purpose, "tar -x -C .git", {}, tar, check_out);
}

void unlock(WorkspaceRuntime& runtime, Done<> done) {
  run(runtime, "remove stale locks", unlock_script, {}, without_output(std::move(done)));
}

void fetch(WorkspaceRuntime& runtime, Done<std::string> done) {
  run(runtime, "fetch", fetch_script, {runtime.workspace().branch},
      then(done, [done](const std::string& changes) {
        done(changes.empty() ? "origin/* is already up to date." : head_and_tail(changes, 4000));
      }));
}

void fetch_and_fill_in(WorkspaceRuntime& runtime, Done<std::string> done) {
  fetch(runtime, then(done, [weak = runtime.weak_from_this(), done](const std::string& changes) {
          if (weak.expired()) return done(closed_meanwhile());
          fill_in(*weak.lock(), Filling::only_missing, [=](const Result<std::string>& missing) {
            const auto remark = missing ? *missing : missing.error().cause;
            done(remark.empty() ? changes : changes + "\n" + remark);
          });
        }));
}

void inspect(WorkspaceRuntime& runtime, const std::string& published, Done<Unpublished> done) {
  run(runtime, "examine the workspace", inspect_script, {published},
      then(done, [done](const std::string& output) {
        Unpublished found;
        if (std::istringstream{output} >> found.commits >> found.files) return done(found);
        done(refuse("Cannot examine the workspace: " + first_words(output, 300)));
      }));
}

void bundle(WorkspaceRuntime& runtime, Done<Bundle> done) {
  const auto file_name = random_hex(12) + ".bundle";
  const auto inside = "/tmp/.superagent-" + file_name;
  const auto outside =
      runtime.context().storage.bundles(runtime.workspace().ticket.str()) / file_name;
  run(runtime, "pack the commits", pack_script, {inside, runtime.workspace().branch},
      [runtime = runtime.weak_from_this(), inside, outside,
       done = std::move(done)](const Result<std::string>& output) {
        if (!output) return done(std::unexpected{output.error()});
        const auto first_line = output->substr(0, output->find('\n') + 1);
        auto words = split(trim(first_line), ' ');
        words.resize(3);
        Bundle bundle{.commit = words[0], .included = words[2]};
        for (const std::string& line : split(output->substr(first_line.size()), '\n')) {
          if (line.starts_with("= ")) {
            bundle.changed.push_back(line.substr(2));
          } else {
            bundle.uncommitted = clip(bundle.uncommitted + line + "\n", 4000);
          }
        }
        if (!is_object_name(bundle.commit)) {
          return done(refuse("Cannot pack the commits: " + first_words(*output, 300)));
        }
        if (words[1] == "known") return done(bundle);
        if (runtime.expired()) return done(closed_meanwhile());
        bundle.path = outside;
        if (words[1] == "packed+lfs") bundle.lfs_objects = bundle.path + ".lfs";
        const Done<> end = then(done, [done, bundle] { done(bundle); });
        download(*runtime.lock(), inside, outside, max_bundle_bytes, then(done, [=] {
          if (bundle.lfs_objects.empty()) return end({});
          if (runtime.expired()) return end(closed_meanwhile());
          download(*runtime.lock(), inside + ".lfs", bundle.lfs_objects, max_bundle_bytes, end);
        }));
      });
}

void adopt(WorkspaceRuntime& runtime, const std::string& from, const std::string& to, Done<> done) {
  run_with(runtime, to, "move to the published commit", adopt_script, {from, to}, std::move(done));
}

}  // namespace superagent::machine::git
