#include "operation.hpp"

#include <fmt/core.h>

#include <utility>

#include "folder.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

// Generous, since a first fetch is a whole clone. A stalled HTTP transfer ends much sooner.
constexpr Duration transfer_timeout = 30min;
constexpr Duration local_timeout = 5min;
constexpr std::ptrdiff_t max_packs = 50;

}  // namespace

bool Mirror::has_refs(const std::string& prefix) const {
  const auto first = refs.lower_bound(prefix);
  return first != refs.end() && first->first.starts_with(prefix);
}

std::string Mirror::commit_at(const std::string& ref) const {
  const auto found = refs.find(ref);
  return found == refs.end() ? "" : found->second;
}

Operation::Operation(os::Loop& loop, Mirror& mirror, Remote remote)
    : mirror_{mirror},
      remote_{std::move(remote)},
      loop_{loop},
      fetches_when_asked_{mirror.fetches_begun} {}

void Operation::start(std::function<void()> ended) {
  ended_ = std::move(ended);
  loop_.post([this, weak = weak_from_this()] {
    const auto alive = weak.lock();
    if (!alive) return;
    if (auto valid = check_branch_name(remote_.default_branch); !valid) return finish(valid);
    guarded([this] {
      ensure_mirror(mirror_.path, remote_.default_branch);
      if (mirror_.needs_sweep) sweep(mirror_.path);
      mirror_.needs_sweep = false;
      begin();
    });
  });
}

void Operation::guarded(const Step& step) {
  try {
    step();
  } catch (const std::filesystem::filesystem_error& error) {
    if (!ended_) throw;  // From the caller's own callback.
    finish(mirror_fault(fmt::format("{}.", error.what())));
  }
}

void Operation::finish(const Result<>& outcome) {
  if (!outcome && outcome.error().kind != ErrorKind::permanent) mirror_.needs_sweep = true;
  std::exchange(ended_, nullptr)();
  answer(outcome);
}

std::unexpected<Error> Operation::mirror_fault(std::string_view detail) const {
  return fail(
      ErrorKind::needs_operator,
      fmt::format("The mirror of {} cannot be used: {}", remote_.repository, detail),
      "Check the state directory's free space and permissions, and that git is 2.39 or newer.");
}

void Operation::attempt(const os::Command& command, os::RunOptions options, WithExit next) {
  os::run(loop_, command, std::move(options),
          [this, weak = weak_from_this(), next = std::move(next)](Result<os::Exit> exit) {
            const auto alive = weak.lock();
            if (!alive) return;
            if (!exit) return finish(std::unexpected{exit.error()});
            if (!exit->code) mirror_.needs_sweep = true;
            guarded([&] { next(*exit); });
          });
}

void Operation::attempt_remote(Arguments arguments, WithExit next) {
  attempt(remote_command(mirror_.path, remote_, std::move(arguments)),
          {.timeout = transfer_timeout}, std::move(next));
}

void Operation::run(const os::Command& command, std::string input, WithOutput next) {
  attempt(command, {.input = std::move(input), .timeout = local_timeout},
          [this, next = std::move(next)](const os::Exit& exit) {
            if (!exit.ok() || exit.truncated) return finish(mirror_fault(complaint(exit)));
            next(exit.output);
          });
}

void Operation::fetch(const std::string& refspec, WithExit next) {
  attempt_remote(
      {"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-gc",
       "--no-write-commit-graph", "--no-recurse-submodules", "--", remote_.url, refspec},
      std::move(next));
}

void Operation::fetch_branches(Done<> next) {
  ++mirror_.fetches_begun;
  mirror_.last_fetch =
      fail(ErrorKind::transient, "The fetch of " + remote_.repository + " did not finish.");
  fetch("+refs/heads/*:refs/heads/*", [this, next](const os::Exit& exit) {
    if (exit.errors.contains("shallow roots are not allowed")) {
      mirror_.last_fetch = refuse(remote_.repository + " is a shallow clone.",
                                  "Run `git fetch --unshallow` there, then ask again.");
      return next(mirror_.last_fetch);
    }
    if (!exit.ok()) {
      mirror_.last_fetch = std::unexpected{remote_error(remote_, "fetch", exit)};
      return next(mirror_.last_fetch);
    }
    consolidate([this, next] { read_refs([this, next] { next(mirror_.last_fetch = {}); }); });
  });
}

// Each fetch adds a pack. A geometric repack joins them and keeps every object, reachable or not.
void Operation::consolidate(Step next) {
  if (count_packs(mirror_.path) <= max_packs) return next();
  run(git({"repack", "--geometric=2", "-d", "-n", "-q", "--no-write-bitmap-index"}), "",
      [this, next](const auto&) {
        run(git({"pack-refs", "--all"}), "", [next](const auto&) { next(); });
      });
}

void Operation::read_refs(Step next) {
  run(git({"for-each-ref", "--format=%(objectname) %(refname)"}), "",
      [this, next = std::move(next)](const std::string& listing) {
        mirror_.refs.clear();
        for (const auto& line : split(listing, '\n')) {
          const auto space = line.find(' ');
          mirror_.refs.emplace(line.substr(space + 1), line.substr(0, space));
        }
        next();
      });
}

void Operation::refresh(Step next) {
  const auto go_on = [this, next = std::move(next)](const Result<>& fetched) {
    if (!fetched) return finish(fetched);
    next();
  };
  if (mirror_.fetches_begun > fetches_when_asked_) return go_on(Result<>{mirror_.last_fetch});
  fetch_branches(go_on);
}

void Operation::merge_base(const os::Command& git, const std::string& left,
                           const std::string& right, WithOutput next) {
  if (left.empty() || right.empty()) return next("");
  if (left == right) return next(left);
  auto command = git;
  command.arguments.insert(command.arguments.end(), {"merge-base", left, right});
  attempt(command, {.timeout = local_timeout},
          [this, next = std::move(next)](const os::Exit& exit) {
            if (!exit.ok() && exit.code != 1) return finish(mirror_fault(complaint(exit)));
            next(std::string{trim(exit.output)});
          });
}

void Operation::set_refs(const std::map<std::string, std::string>& refs, Step next) {
  std::string updates;
  for (const auto& [ref, commit] : refs) updates += fmt::format("update {} {}\n", ref, commit);
  run(git({"update-ref", "--stdin"}), updates, [this, refs, next = std::move(next)](const auto&) {
    for (const auto& [ref, commit] : refs) mirror_.refs[ref] = commit;
    next();
  });
}

}  // namespace superagent::git
