#include "archiving.hpp"

#include <sstream>

#include "script.hpp"
#include "superagent/base/text.hpp"
#include "superagent/wire/instance.hpp"

namespace superagent::machine {
namespace {

constexpr std::size_t max_diff_bytes = 1 << 20;

constexpr const char* head_tree_function = R"(
head_tree() { git rev-parse -q --verify 'HEAD^{tree}' || git hash-object -t tree /dev/null; }
)";

// Prints how many commits and files exist nowhere else. Any doubt must fail it, so no git command
// whose answer counts stands in a pipe. What is published is asked of the mirror, since origin/* is
// the model's to change.
constexpr const char* save_script = R"sh(
out=$1 max_bytes=$2 max_diff_bytes=$3 published=$4 trusted=$5 ignored=$6
export GIT_OPTIONAL_LOCKS=0
[ -d .git ] && [ ! -L .git ] || { echo '.git is not a folder'; exit 1; }
rm -rf /tmp/.superagent-archive-*
mkdir "$out"
[ -z "$ignored" ] || git status -z --porcelain --untracked-files=all --ignored=matching 2>/dev/null |
  grep -za '^!! ' | cut -z -c 4- >"$ignored"
trap '[ $? = 0 ] || rm -rf "$out" .git/superagent-paths' EXIT
git --git-dir="$mirror" rev-parse --not --branches --tags >"$out/known"
for commit in $published $trusted; do
  if git cat-file -e "$commit"; then echo "^$commit"; fi
done >>"$out/known"
commits=$(git rev-list --count --exclude='refs/remotes/*' --exclude=refs/stash --all --stdin <"$out/known")
git stash list >"$out/stashes"
commits=$((commits + $(wc -l <"$out/stashes")))
git status --porcelain --untracked-files=all --ignore-submodules=none >"$out/status" 2>"$out/doubts" ||
  echo 'git status failed' >>"$out/doubts"
[ ! -s "$out/doubts" ] || { cat "$out/doubts"; exit 1; }
files=$(wc -l <"$out/status")
[ "$commits $files" != "0 0" ] || { echo 0 0; exit; }

{ git for-each-ref --format='%(objectname)'
  git rev-list --all --reflog --boundary --stdin <"$out/known" | tr -d -; } >"$out/commits"
base=$(head_tree)
differing() { git diff -z --name-only --no-renames --no-ext-diff --diff-filter="$1" "$base" --; }
differing d >"$out/present"
git ls-files -z --others --exclude-standard >>"$out/present"
# Of a repository inside this one, git has only the name of a commit.
git ls-files -z --stage >"$out/staged"
grep -za '^160000' "$out/staged" | cut -z -f 2- >>"$out/present"
differing D >.git/superagent-paths
cat "$out/present" >>.git/superagent-paths
sort -zu -o "$out/present" "$out/present"
# The mirror gives its own LFS files again.
find .git/lfs/objects -type f 2>/dev/null | while IFS= read -r file; do
  [ ! -e "$mirror/${file#.git/}" ] || rm "$file"
done
(ulimit -f $((max_bytes / 512))
  # It exits with 1 if a job in the background changes a file meanwhile.
  tar -czf "$out/tarball" --hard-dereference --exclude=.git/index.lock .git --null -T "$out/present" ||
    [ $? = 1 ]) ||
  { echo "No archive of up to $max_bytes bytes can be made."; exit 1; }

(
  export GIT_INDEX_FILE="$out/index"
  cp .git/index "$GIT_INDEX_FILE" || true
  git add --intent-to-add . || true
  git diff --no-ext-diff --no-textconv "${published:-$(git hash-object -t tree /dev/null)}" --
) 2>/dev/null | head -c "$max_diff_bytes" >"$out/diff"
echo "$commits $files"
)sh";

// Only files that differ are written, and with today's date, so that the next build redoes just
// what it must. The archive is deleted next, hence the sync.
constexpr const char* restore_script = R"sh(
tarball=$1 index=$1.index
cat >"$tarball"
[ ! -e .git/index ] || mv .git/index "$index"
rm -rf .git
tar -xzf "$tarball" .git
tree=$(head_tree)
(export GIT_INDEX_FILE="$index"; git read-tree --reset -u --no-recurse-submodules "$tree")
xargs -0r rm -rf -- <.git/superagent-paths
tar -xzpmf "$tarball" --anchored --exclude=.git
rm -f .git/superagent-paths "$tarball" "$index"
sync -f .
)sh";

// Takes the mirror and the archive's list of commits, which came from a sandbox.
constexpr const char* unreachable_script = R"sh(
grep -sxE '[0-9a-f]{40}' "$2" |
  git --git-dir="$1" rev-list --ignore-missing --max-count=1000 --stdin --not --all
)sh";

std::string new_scratch_path() { return "/tmp/.superagent-archive-" + random_hex(12); }

// A step that fails once the runtime is gone.
template <class Action>
Step within(WorkspaceRuntime& runtime, Action action) {
  return [weak = runtime.weak_from_this(), action](const Done<>& done) {
    weak.expired() ? done(closed_meanwhile()) : action(*weak.lock(), done);
  };
}

}  // namespace

void save_work(WorkspaceRuntime& runtime, Done<KeptWork> done) {
  Context& context = runtime.context();
  const auto scratch = new_scratch_path();
  const auto draft = context.storage.new_trash();
  const auto max_bytes = static_cast<std::size_t>(context.options.archive_mb) << 20;
  const auto kept = std::make_shared<KeptWork>();

  const auto pack = [=](WorkspaceRuntime& runtime, const Done<>& done) {
    const Workspace& workspace = runtime.workspace();
    git::run(
        runtime, "archive the workspace", std::string{head_tree_function} + save_script,
        {scratch, std::to_string(max_bytes), std::to_string(max_diff_bytes), workspace.commit,
         workspace.trusted_commit, runtime.backend().is_ephemeral() ? wire::ignored_list_path : ""},
        then(done, [kept, done](const std::string& output) {
          // Warnings may come first.
          const auto lines = split(trim(output), '\n');
          if (lines.empty() ||
              !(std::istringstream{lines.back()} >> kept->commits >> kept->files)) {
            return done(refuse("Cannot archive the workspace: " + first_words(output, 300)));
          }
          if (kept->commits != 0 || kept->files != 0) kept->as = KeptAs::archive;
          done({});
        }));
  };
  const auto take_out = [=](const char* inside, const char* outside, std::size_t limit) {
    return [=](WorkspaceRuntime& runtime, const Done<>& done) {
      if (!kept->exists()) return done({});
      git::download(runtime, scratch + inside, draft / outside, limit, done);
    };
  };
  const auto store = [=](WorkspaceRuntime& runtime, const Done<>& done) {
    Archives& archives = runtime.context().archives;
    if (kept->exists()) return archives.store(runtime.workspace(), draft, *kept, done);
    archives.discard(runtime.workspace());
    done({});
  };
  in_turn({within(runtime, pack),
           within(runtime, take_out("/tarball", Archives::tarball_name, max_bytes)),
           within(runtime, take_out("/diff", Archives::diff_name, max_diff_bytes)),
           within(runtime, take_out("/commits", Archives::commits_name, max_bytes)),
           within(runtime, store)},
          context.lifetime.guard(
              [&context, draft, kept, done = std::move(done)](const Result<>& saved) {
                context.storage.discard_or_warn(draft);
                done(saved ? Result<KeptWork>{*kept} : std::unexpected{saved.error()});
              }));
}

void find_borrowed(Context& context, const Workspace& workspace,
                   Done<std::vector<std::string>> done) {
  if (workspace.machine.empty() || !context.archives.find(workspace)) return done({});
  os::run(context.loop,
          bare_command({"sh", "-c", unreachable_script, "sh", workspace.mirror,
                        context.archives.folder(workspace) / Archives::commits_name}),
          {}, then(done, [done](const os::Exit& exit) { done(split(exit.output, '\n')); }));
}

void restore_work(WorkspaceRuntime& runtime, const Done<>& done) {
  const auto archive = runtime.context().archives.folder(runtime.workspace());
  git::run_with_input(runtime, "put the kept work back",
                      std::string{head_tree_function} + restore_script, {new_scratch_path()},
                      archive / Archives::tarball_name, done);
}

}  // namespace superagent::machine
