#include "storage.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/descriptor.hpp"
#include "superagent/os/process.hpp"
#include "superagent/wire/messages.hpp"
#include "superagent/wire/snapshots.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view throwaway_prefix = "verify-";

std::string with_snapshot_functions(const char* script) {
  return std::string{wire::purge_function} + wire::snapshot_functions + "cd -- \"$1\"\n" + script;
}

bool flush(const fs::path& path) {
  return ::fsync(os::Descriptor{::open(path.c_str(), O_RDONLY | O_CLOEXEC)}.number()) == 0;
}

}  // namespace

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator{folder, ignored}, fs::directory_iterator{}};
}

std::string content_of(const fs::path& file) {
  std::string content;
  std::getline(std::ifstream{file}, content, '\0');
  return content;
}

Storage::Storage(os::Loop& loop, const Options& options)
    : loop_{loop}, options_{options}, queue_{loop} {
  for (const char* folder : {"workspaces", "output", "bundles", "kept", "in-use", "trash"}) {
    std::error_code ignored;
    fs::create_directories(options.directory / folder, ignored);
    fs::permissions(options.directory / folder, fs::perms::owner_all, ignored);
  }
  // A second user of the folder, such as `doctor`, must not sweep away the daemon's work.
  lock_ = ::open((options.directory / "trash").c_str(), O_RDONLY | O_CLOEXEC);
  if (::flock(lock_, LOCK_EX | LOCK_NB) == 0) sweep();
  ::flock(lock_, LOCK_SH | LOCK_NB);
}

Storage::~Storage() { ::close(lock_); }

void Storage::sweep() {
  const auto& root = options_.directory;
  for (const auto& path : entries_of(root / "trash")) purge(path, {});
  auto leftovers = entries_of(root / "bundles");
  for (const auto& path : entries_of(root / "workspaces")) {
    const std::string name = path.filename();
    if (!may_hold_work(name)) leftovers.push_back(path);
  }
  // Where version 0.3 kept what `prepare` had downloaded.
  leftovers.push_back(root / "caches");
  for (const auto& path : leftovers) discard_or_warn(path);
  collect_snapshots();
}

std::string Storage::throwaway_name() { return std::string{throwaway_prefix} + random_hex(12); }

Result<std::string> Storage::identity() const {
  const auto file = options_.directory / "identity";
  if (content_of(file).empty()) std::ofstream{file} << random_hex(12);
  if (auto identity = content_of(file); !identity.empty()) return identity;
  return fail(ErrorKind::needs_operator, "Cannot write " + file.string() + ".", "Free some space.");
}

fs::path Storage::workspace(const std::string& name) const {
  return options_.directory / "workspaces" / name;
}

fs::path Storage::output(JobId job) const { return options_.directory / "output" / job.str(); }

fs::path Storage::bundles(const std::string& name) const {
  return options_.directory / "bundles" / name;
}

fs::path Storage::new_trash() const { return options_.directory / "trash" / random_hex(12); }

Result<> Storage::check_room() const {
  std::error_code error;
  const auto free_mb = fs::space(options_.directory, error).available >> 20;
  if (error) {
    return fail(ErrorKind::needs_operator,
                fmt::format("Cannot use {}: {}.", options_.directory.string(), error.message()),
                "Check `state_dir`.");
  }
  if (std::cmp_greater_equal(free_mb, options_.disk_reserve_mb)) return {};
  return fail(ErrorKind::needs_operator,
              fmt::format("The workspaces' disk has {} MB free, less than the reserve of {} MB.",
                          free_mb, options_.disk_reserve_mb),
              "Free some space, or lower `workers.disk_reserve_mb`.");
}

bool Storage::may_hold_work(const std::string& name) const {
  // What cannot be looked at may be there.
  const auto is_missing = [&](const char* part) {
    std::error_code ignored;
    return fs::status(workspace(name) / part, ignored).type() == fs::file_type::not_found;
  };
  return !name.starts_with(throwaway_prefix) && !is_missing("built") && !is_missing("tree");
}

bool Storage::is_built(const std::string& name, const std::string& owner) const {
  std::error_code ignored;
  const auto snapshot = workspace(name) / "snapshot";
  const bool has_lost_snapshot =
      fs::is_symlink(snapshot, ignored) &&
      fs::status(snapshot / "tree", ignored).type() == fs::file_type::not_found;
  return may_hold_work(name) && !has_lost_snapshot &&
         content_of(workspace(name) / "built") == owner;
}

Result<> Storage::mark_built(const std::string& name, const std::string& owner) const {
  if (name.starts_with(throwaway_prefix)) return {};
  const auto marker = workspace(name) / "built";
  if (std::ofstream{marker} << owner << std::flush && flush(marker) && flush(workspace(name))) {
    return {};
  }
  return fail(ErrorKind::needs_operator, "Cannot write " + marker.string() + ".",
              "Free some space.");
}

// The one place that deletes a workspace in which someone may have worked.
Result<> Storage::take_away(const std::string& name, const std::optional<std::string>& released_by,
                            Done<> deleted) {
  if (may_hold_work(name) && !(released_by && is_built(name, *released_by))) {
    if (auto moved = set_aside(workspace(name)); !moved) return moved;
  }
  const bool had_snapshot = is_there(workspace(name) / "snapshot");
  const auto discarded = discard(workspace(name), std::move(deleted));
  if (had_snapshot) collect_snapshots();
  return discarded;
}

Result<> Storage::set_aside(const fs::path& path) const {
  const auto target = root() / "unclaimed" / (path.filename().string() + "-" + random_hex(6));
  std::error_code error;
  fs::create_directories(target.parent_path(), error);
  fs::rename(path, target, error);
  if (error) {
    return fail(ErrorKind::needs_operator,
                fmt::format("Cannot move {}: {}.", path.string(), error.message()));
  }
  log::warning("{} belongs to no ticket of this store. It was moved to {}.", path.string(),
               target.string());
  return {};
}

void Storage::remove(const std::string& name, const std::string& owner, Done<> done) {
  enqueue(name,
          [this, name, owner, done = std::move(done)](const os::KeyedQueue::Release& release) {
            if (const auto moved = take_away(name, owner, done); !moved) done(moved);
            release();
          });
}

void Storage::start_empty(const std::string& name, Done<> done) {
  enqueue(name, [this, name, done = std::move(done)](const os::KeyedQueue::Release& release) {
    release();
    done(take_away(name));
  });
}

void Storage::snapshot(SnapshotAction action, const std::string& name, const SnapshotKey& key,
                       Done<std::string> done) {
  enqueue(name, [=, this](const os::KeyedQueue::Release& release) {
    run_for_output(
        with_snapshot_functions(R"(hand=$2 reserve=$3; shift 3; snapshot "$@")"),
        {root(), options_.hand, std::to_string(options_.disk_reserve_mb),
         std::string{name_of(action)}, "workspaces/" + name, key.repository, key.recipe, key.commit,
         std::to_string(options_.cache_mb)},
        [=, this](const Result<std::string>& said) {
          release();
          if (action == SnapshotAction::keep) collect_snapshots();
          if (said) return done(said);
          done(fail(said.error().kind, "Cannot use a snapshot: " + said.error().cause + ".",
                    "Check the state directory's disk."));
        });
  });
}

void Storage::collect_snapshots() {
  if (!is_there(root() / "snapshots")) return;
  enqueue("/trash", [this](const os::KeyedQueue::Release& release) {
    run_script(with_snapshot_functions("collect_snapshots"), {root()}, [=](const Result<>& result) {
      release();
      if (!result) log::warning("Cannot delete unused snapshots: {}", result.error().cause);
    });
  });
}

// `deleted` is called only if this succeeds.
Result<> Storage::discard(const fs::path& path, Done<> deleted) {
  const auto trash = new_trash();
  std::error_code error;
  fs::rename(path, trash, error);
  if (!error) {
    purge(trash, std::move(deleted));
  } else if (is_there(path)) {
    return fail(ErrorKind::needs_operator,
                fmt::format("Cannot remove {}: {}.", path.string(), error.message()));
  } else if (deleted) {
    loop_.post(lifetime_.guard([deleted] { deleted({}); }));
  }
  return {};
}

void Storage::discard_or_warn(const fs::path& path) {
  if (const auto moved = discard(path, {}); !moved) log::warning("{}", moved.error().cause);
}

// One at a time: deleting is not urgent, and a sweep may find hundreds.
void Storage::purge(const fs::path& trash, Done<> deleted) {
  enqueue("/trash", [this, trash,
                     deleted = std::move(deleted)](const os::KeyedQueue::Release& release) {
    run_script(std::string{wire::purge_function} + R"(purge "$1")", {trash},
               [=](const Result<>& result) {
                 release();
                 if (!result)
                   log::warning("Cannot delete {}: {}", trash.string(), result.error().cause);
                 if (deleted) deleted(result);
               });
  });
}

void Storage::run_script(const std::string& script, const std::vector<std::string>& arguments,
                         Done<> done) {
  run_for_output(script, arguments, discarding(done));
}

void Storage::run_for_output(const std::string& script, const std::vector<std::string>& arguments,
                             Done<std::string> done) {
  os::Command command{.arguments = {"/bin/sh", "-ec", script, "sh"},
                      .env = {{"PATH", "/usr/bin:/bin"}},
                      .clear_env = true};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  os::run(loop_, command, {.timeout = 1h}, lifetime_.guard([done](const Result<os::Exit>& exit) {
    if (!exit) return done(std::unexpected{exit.error()});
    if (exit->ok()) return done(exit->output);
    done(fail(ErrorKind::needs_operator, first_words(valid_utf8(exit->errors), 300)));
  }));
}

}  // namespace superagent::machine
