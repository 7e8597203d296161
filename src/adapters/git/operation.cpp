#include "operation.hpp"

#include <fmt/core.h>

#include <utility>

#include "folder.hpp"
#include "superagent/base/deliver.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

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

std::map<std::string, std::string> Mirror::tips() const {
  constexpr std::string_view prefix = "refs/heads/";
  std::map<std::string, std::string> found;
  for (const auto& [ref, commit] : refs) {
    if (ref.starts_with(prefix)) found.emplace(ref.substr(prefix.size()), commit);
  }
  return found;
}

std::vector<Rewrite> Mirror::rewrites() const {
  std::vector<Rewrite> found;
  for (const auto& [ref, commit] : refs) {
    if (auto rewrite = Rewrite::of_ref(ref)) found.push_back(std::move(*rewrite));
  }
  return found;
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
      if (!std::filesystem::exists(mirror_.path)) mirror_.complete.clear();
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
  } catch (const std::exception& fault) {
    if (!ended_) throw;
    finish(std::unexpected{report_fault(fault)});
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
            if (!ended_) return;
            if (!exit) return finish(std::unexpected{exit.error()});
            if (!exit->code) mirror_.needs_sweep = true;
            guarded([&] { next(*exit); });
          });
}

void Operation::run(const os::Command& command, std::string input, WithOutput next) {
  attempt(command, {.input = std::move(input), .timeout = local_timeout},
          [this, next = std::move(next)](const os::Exit& exit) {
            if (!exit.ok() || exit.truncated) return finish(mirror_fault(complaint(exit)));
            next(exit.output);
          });
}

void Operation::fetch(const Arguments& refspecs, WithExit next) {
  attempt(remote_command(mirror_.path, remote_, fetch_arguments(remote_, refspecs)),
          {.timeout = count_packs(mirror_.path) == 0 ? clone_timeout : transfer_timeout},
          std::move(next));
}

void Operation::fetch_branches(Done<> next) {
  if (!std::filesystem::exists(tips_note())) {
    return read_refs([this, next] {
      note_tips();
      fetch_branches(next);
    });
  }
  ++mirror_.fetches_begun;
  mirror_.last_fetch =
      fail(ErrorKind::transient, "The fetch of " + remote_.repository + " did not finish.");
  fetch({"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"},
        [this, next](const os::Exit& exit) {
          if (exit.errors.contains("shallow roots are not allowed")) {
            mirror_.last_fetch = refuse(remote_.repository + " is a shallow clone.",
                                        "Run `git fetch --unshallow` there, then ask again.");
            return next(mirror_.last_fetch);
          }
          if (!exit.ok()) {
            mirror_.last_fetch = std::unexpected{remote_error(remote_, "fetch", exit)};
            return next(mirror_.last_fetch);
          }
          const Step succeed = [this, next] { next(mirror_.last_fetch = {}); };
          consolidate([this, succeed] { read_refs([this, succeed] { compare_tips(succeed); }); });
        });
}

// The tips that have been compared. It lags behind the refs, so a kill hides no rewrite.
std::filesystem::path Operation::tips_note() const { return private_folder(mirror_.path) / "tips"; }

void Operation::note_tips() const {
  std::string note;
  for (const auto& [branch, tip] : mirror_.tips()) note += fmt::format("{} {}\n", tip, branch);
  if (note.empty() || note != read_whole(tips_note())) write_whole(tips_note(), note);
}

// A deleted branch has removed nothing: that is how a squash merge ends.
void Operation::compare_tips(Step next) {
  std::vector<Rewrite> moves;
  for (const auto& line : split(read_whole(tips_note()), '\n')) {
    const auto space = line.find(' ');
    const auto branch = line.substr(space + 1);
    const Rewrite move{line.substr(0, space), mirror_.tip(branch), branch};
    if (!move.after.empty() && move.after != move.before) moves.push_back(move);
  }
  note_rewrites(std::move(moves), [this, next = std::move(next)] {
    note_tips();
    next();
  });
}

std::filesystem::path Operation::rewrite_note(const std::string& tip) const {
  return private_folder(mirror_.path) / "replaced" / tip;
}

void Operation::note_own_rewrite(const std::string& tip, const std::string& replacement) const {
  write_whole(rewrite_note(tip), replacement);
}

void Operation::note_rewrites(std::vector<Rewrite> moves, Step next) {
  if (moves.empty()) return next();
  const auto move = moves.back();
  const auto rest = std::make_shared<std::vector<Rewrite>>(std::move(moves));
  rest->pop_back();
  const Step go_on = [this, rest, next] { note_rewrites(std::move(*rest), next); };
  attempt(git({"merge-base", "--is-ancestor", move.before, move.after}), {.timeout = local_timeout},
          [this, move, go_on](const os::Exit& exit) {
            if (exit.code == 1) {
              return is_ancestor(read_whole(rewrite_note(move.before)), move.after,
                                 [=, this](bool ours) {
                                   ours ? go_on() : set_refs({{move.ref(), move.before}}, go_on);
                                 });
            }
            // A mirror that was made anew lacks the earlier tip, and so does every workspace.
            if (exit.ok() || exit.errors.contains("Not a valid commit")) return go_on();
            finish(mirror_fault(complaint(exit)));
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

void Operation::is_ancestor(const std::string& older, const std::string& newer,
                            std::function<void(bool)> next) {
  if (older.empty() || newer.empty() || older == newer)
    return next(!older.empty() && older == newer);
  attempt(git({"merge-base", "--is-ancestor", older, newer}), {.timeout = local_timeout},
          [next = std::move(next)](const os::Exit& exit) { next(exit.ok()); });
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
