// A pool machine. One hand stays for as long as a ticket works here, and starts the ticket's
// sandboxes itself, so that they all share one place in a cluster's queue.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "disk.hpp"
#include "modes.hpp"
#include "superagent/wire/snapshots.hpp"
#include "system.hpp"

namespace superagent::hand {
namespace {

// Longer than any hand waits for a silent daemon.
constexpr unsigned seconds_to_wait_for_lock = 900;

// `lfs MIRROR` lists its LFS files, and takes others as "ID SIZE\nBYTES"; an empty line ends each.
// Nothing is collected, since workspaces borrow the mirror's objects.
constexpr const char* chores_script = R"sh(
umask 022
hand=$1 reserve=$2 folder=$3 chore=$4 name=$5
shift 2
need_room() {
  free=$(($(stat -f -c '%a * %S' .) >> 20))
  [ "$free" -ge "$1" ] || { echo "$free MB are free, less than the reserve of $1 MB" >&2; exit 1; }
}
is_built() { [ -e "$folder/$name/built" ] && [ -d "$folder/$name/tree" ]; }
has_lost_snapshot() { [ -L "$folder/$name/snapshot" ] && [ ! -d "$folder/$name/snapshot/tree" ]; }
belongs_to() { is_built && ! has_lost_snapshot && [ "$(cat "$folder/$name/built")" = "$1" ]; }
# The one place that deletes a workspace. The word is the owner whose work is saved or given up.
take_away() {
  if is_built && ! belongs_to "$1" && [ "${name#verify-}" = "$name" ]; then
    mkdir -p unclaimed
    mv -T -- "$folder/$name" "$(mktemp -d "unclaimed/${folder#*/}-XXXXXX")"
  fi
  rm -f -- "$folder/$name/built"
  purge "$folder/$name"
}
case $chore in
  is-built) belongs_to "$4" && echo yes || echo no ;;
  mark-built)
    printf %s "$4" >"$folder/$name/built"
    sync "$folder/$name/built" "$folder/$name" ;;
  remove)
    take_away "$4"
    purge "$folder"
    collect_snapshots ;;
  snapshot)
    snapshot "$4" "$folder/$name" "$5" "$6" "$7" "$8" ;;
  clear)
    take_away nobody
    need_room "$4"
    need_room "$reserve" ;;
  mirror)
    exec 7<&0 8>&1 </dev/null >&2
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_DIR="$PWD/mirrors/$name"
    head=$4
    shift 4
    [ -d "$GIT_DIR" ] || need_room "$reserve"
    mkdir -p "$GIT_DIR"
    exec 9>"$GIT_DIR/in-use"
    flock 9
    find "$GIT_DIR" -path '*/objects/??' -prune -o -name '*.lock' -exec rm -f {} +
    trap 'rm -f "$GIT_DIR"/objects/pack/tmp_*' EXIT
    git init -q --bare --template=
    git symbolic-ref HEAD "refs/heads/$head"
    git -c gc.auto=0 -c maintenance.auto=false -c protocol.fd.allow=always \
      fetch -q --prune --no-write-fetch-head fd::7,8 '+refs/*:refs/*' "$@" ;;
  lfs)
    mkdir -p "mirrors/$name/lfs/objects"
    exec 9>"mirrors/$name/in-use"
    flock 9
    cd "mirrors/$name/lfs/objects"
    find . -type f
    echo
    while read -r id size && [ -n "$id" ]; do
      case $id$size in *[!0-9a-f]*) exit 1 ;; esac
      need_room $((reserve + (size >> 20)))
      place=$(echo "$id" | sed 's,\(..\)\(..\).*,\1/\2,')
      head -c "$size" >../partial
      [ "$(stat -c %s ../partial)" = "$size" ]
      mkdir -p "$place"
      mv ../partial "$place/$id"
    done ;;
  *) echo "there is no such chore" >&2; exit 1 ;;
esac
)sh";

bool is_made_of(const std::string& word, std::string_view characters) {
  return !word.empty() && word.size() <= 128 && word.find_first_not_of(characters) == word.npos;
}

const std::string& plain(const std::string& name) {
  if (!is_made_of(name, "abcdefghijklmnopqrstuvwxyz0123456789-")) die("the daemon sent a bad name");
  return name;
}

std::string folder_of(const std::string& name) { return "tickets/" + plain(name); }

// A hand whose link has died may still be at work in the folder.
Descriptor lock(const std::string& folder) {
  const auto path = folder + "/lock";
  ::alarm(seconds_to_wait_for_lock);
  while (true) {
    make_parents(path, 0700);
    Descriptor file{
        require(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), "open " + path)};
    require(::flock(file.get(), LOCK_EX), "lock " + path);
    struct stat status{};
    if (::fstat(file.get(), &status) == 0 && status.st_nlink == 0) continue;
    ::alarm(0);
    return file;
  }
}

[[noreturn]] void become_sandbox(const Options& options) {
  auto setup = setup_for_pool(options, greet(wire::one_sandbox));
  if (!setup) die(setup.error());
  if (const auto& words = options.chore; words.size() == 4) {
    setup->directory = options.workspaces + "/" + folder_of(words[0]) + "/" + plain(words[2]);
    setup->mounts.push_back(
        {options.workspaces + "/mirrors/" + plain(words[3]), wire::mirror_path});
  }
  launch(*setup);
}

}  // namespace

void serve_pool(const Options& options, const std::vector<std::string>& command_line) {
  const auto asked = greet(wire::pool_machine);
  for (const char* part : {"/tickets/", "/mirrors/"}) make_parents(options.workspaces + part, 0700);
  const auto held = asked.directory.empty()
                        ? Descriptor{}
                        : lock(options.workspaces + "/" + folder_of(asked.directory));
  const auto reserve = std::to_string(reserve_for_pool(options, asked));
  const auto as_chore = [&](wire::Run& run) {
    std::vector<std::string> words{"/proc/self/exe"};
    words.insert(words.end(), command_line.begin(), command_line.end());
    words.insert(words.end(), {"--disk-reserve-mb", reserve, "--", asked.directory});
    run.arguments.insert(run.arguments.begin(), words.begin(), words.end());
    run.environment = environment();
  };
  serve_outside({.limits = {.memory_mb = INT_MAX, .processes = INT_MAX},
                 .role = wire::pool_machine,
                 .silence_ms = asked.silence_ms},
                as_chore);
}

// The words are the ticket's folder, the chore, and what wire/messages.hpp lists for that, or
// `snapshot NAME ACTION` and the rest of what wire/snapshots.hpp says.
void do_chore(const Options& options) {
  auto words = options.chore;
  if (words.size() < 2) die("the chore is missing");
  const auto chore = words[1];
  if (chore == "sandbox") become_sandbox(options);
  words.resize(std::max<std::size_t>(words.size(), 4));
  words[0] = folder_of(words[0]);
  plain(words[2]);
  for (std::size_t index = 4; index < words.size(); ++index) {
    if (!is_made_of(words[index], "0123456789abcdef")) die("the daemon sent a bad commit");
  }
  require(::chdir(options.workspaces.c_str()), "enter " + options.workspaces);
  const auto reserve = options.disk_reserve_mb.value_or(0);
  limit_file_size(reserve, FileLimit::lenient);
  if (options.memory_mb) {
    const auto bytes = static_cast<rlim_t>(*options.memory_mb) << 20;
    const rlimit memory{bytes, bytes};
    ::setrlimit(RLIMIT_DATA, &memory);
  }
  const auto script = std::string{wire::purge_function} + wire::snapshot_functions + chores_script;
  words.insert(words.begin(), {"/bin/sh", "-ec", script, "sh", link_target("/proc/self/exe"),
                               std::to_string(reserve)});
  execute(words);
}

}  // namespace superagent::hand
