#include "operation.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

class FindReverts final : public Operation {
 public:
  FindReverts(os::Loop& loop, Mirror& mirror, const Remote& remote, std::string branch, Time since,
              Done<std::vector<CommitMessage>> done)
      : Operation{loop, mirror, remote},
        branch_{std::move(branch)},
        since_{since},
        done_{std::move(done)} {}

 private:
  void begin() override {
    refresh([this] { read_log(); });
  }

  // A base that is gone has most likely been merged into the default branch.
  void read_log() {
    auto tip = mirror_.tip(branch_);
    if (tip.empty()) tip = mirror_.tip(remote_.default_branch);
    run(git({"log", "-z", "-i", "--grep=revert", "--since=" + format_time(since_),
             "--format=%cI %B", tip, "--"}),
        "", [this](const std::string& log) {
          for (const std::string& entry : split(log, '\0')) {
            const auto space = entry.find(' ');
            found_.push_back({parse_time(entry.substr(0, space)).value_or(Time{}),
                              valid_utf8(entry.substr(space + 1))});
          }
          finish({});
        });
  }

  void answer(const Result<>& outcome) override {
    if (!outcome) return done_(std::unexpected{outcome.error()});
    done_(std::move(found_));
  }

  const std::string branch_;
  const Time since_;
  Done<std::vector<CommitMessage>> done_;
  std::vector<CommitMessage> found_;
};

}  // namespace

OperationPtr make_find_reverts(os::Loop& loop, Mirror& mirror, const Remote& remote,
                               const std::string& branch, Time since,
                               Done<std::vector<CommitMessage>> done) {
  return std::make_shared<FindReverts>(loop, mirror, remote, branch, since, std::move(done));
}

}  // namespace superagent::git
