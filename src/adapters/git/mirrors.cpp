#include "superagent/adapters/git/mirrors.hpp"

#include <map>

#include "folder.hpp"
#include "operation.hpp"
#include "superagent/base/log.hpp"
#include "superagent/os/keyed_queue.hpp"

namespace superagent::git {
namespace {

class QueuedMirrors final : public Mirrors {
 public:
  QueuedMirrors(os::Loop& loop, const std::filesystem::path& directory)
      : loop_{loop}, directory_{std::filesystem::absolute(directory)} {
    // Now, since a workspace may open before any operation on its mirror.
    std::error_code missing;
    for (const auto& mirror : std::filesystem::directory_iterator{directory_, missing}) {
      try {
        if (mirror.path().extension() == ".git") drop_ticket_refs(mirror);
      } catch (const std::filesystem::filesystem_error& error) {
        log::warning("Cannot remove tickets' refs from a mirror: {}", error.what());
      }
    }
  }

  void checkout(const Remote& remote, const CheckoutRequest& request,
                Done<Checkout> done) override {
    enqueue(remote, make_checkout(loop_, mirror_of(remote), remote, request, std::move(done)));
  }

  void admit(const Remote& remote, const Candidate& candidate, Done<Admission> done) override {
    enqueue(remote, make_admit(loop_, mirror_of(remote), remote, candidate, std::move(done)));
  }

  void show_commits(const Remote& remote, const std::string& commit,
                    Done<std::string> done) override {
    enqueue(remote, make_show(loop_, mirror_of(remote), remote, commit, std::move(done)));
  }

  void show_change(const Remote& remote, const std::string& commit, const std::string& base_branch,
                   Done<Change> done) override {
    enqueue(remote, make_show_change(loop_, mirror_of(remote), remote, commit, base_branch,
                                     std::move(done)));
  }

  void push(const Remote& remote, const Admission& admitted, Done<> done) override {
    enqueue(remote, make_push(loop_, mirror_of(remote), remote, admitted, std::move(done)));
  }

  void find_reverts(const Remote& remote, const std::string& branch, Time since,
                    Done<std::vector<CommitMessage>> done) override {
    enqueue(remote,
            make_find_reverts(loop_, mirror_of(remote), remote, branch, since, std::move(done)));
  }

 private:
  Mirror& mirror_of(const Remote& remote) {
    auto& mirror = mirrors_[remote.repository];
    mirror.path = directory_ / folder_name(remote.repository);
    return mirror;
  }

  void enqueue(const Remote& remote, OperationPtr operation) {
    queue_.enqueue(remote.repository, [operation](const os::KeyedQueue::Release& release) mutable {
      operation->start([&operation, release] {
        operation.reset();  // Its temporary files go as soon as the caller is answered.
        release();
      });
    });
  }

  os::Loop& loop_;
  std::filesystem::path directory_;
  std::map<std::string, Mirror> mirrors_;
  os::KeyedQueue queue_{loop_};
};

}  // namespace

std::unique_ptr<Mirrors> make_mirrors(os::Loop& loop, std::filesystem::path directory) {
  return std::make_unique<QueuedMirrors>(loop, directory);
}

}  // namespace superagent::git
