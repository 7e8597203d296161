#pragma once

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "superagent/adapters/github/github.hpp"
#include "superagent/base/json.hpp"
#include "superagent/os/http_server.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/loop.hpp"

namespace superagent {

inline void PrintTo(const Trigger& trigger, std::ostream* out) {
  *out << name_of(trigger.kind) << " " << trigger.key << " \"" << trigger.text << '"';
}

}  // namespace superagent

namespace superagent::github::test {

using namespace superagent::testing;
using namespace ::testing;

inline const std::string token = "ghp_0123456789abcdef";
inline const std::string widgets = "/repos/acme/widgets";

os::HttpResponse answer(int status, const Json& body, os::Headers headers = {});
// The body of a recorded exchange, or the exchange's whole answer.
Json recorded(const std::string& file);
os::HttpResponse recorded_answer(const std::string& mapping);

// Serves JSON documents by path, with GitHub's documented `since`, sorting, pages and ETags. Its
// clock moves only when a test moves it.
class Stub {
 public:
  struct Call {
    std::string line;  // "GET /path".
    os::ServerRequest request;
    int status = 0;
    Time at{};
  };
  using Handler = std::function<os::HttpResponse(const os::ServerRequest&)>;

  explicit Stub(os::Loop& loop);

  std::string url() const;
  std::vector<Call> calls_to(const std::string& line) const;
  void answers(const std::string& line, const os::HttpResponse& response);

  std::map<std::string, Json> documents;
  std::map<std::string, Handler> handlers;  // By line; ahead of the documents.
  std::function<void(const os::ServerRequest&)> before;
  std::vector<Call> calls;
  std::function<std::string(const os::ServerRequest&)> etag_salt;
  Time now = *parse_time("2031-03-01T12:00:00Z");

 private:
  os::HttpResponse serve(const std::string& line, const os::ServerRequest& request);
  os::HttpResponse page_of(Json list, const std::string& target) const;

  std::unique_ptr<os::HttpServer> server_;
};

class MemoryIntake final : public Intake {
 public:
  explicit MemoryIntake(os::Loop& loop) : loop_{loop} {}

  void receive(Delivery delivery, Done<Tally> done) override;
  std::optional<std::string> cursor(const std::string& key) override;
  bool has_trigger(const std::string&, const std::string& key) override {
    return keys_.contains(key);
  }
  std::vector<FollowedPull> followed_pulls() override { return followed; }
  void ready(const std::string&) override { is_ready = true; }
  void set_problem(const std::string& part, std::optional<Error> problem) override;

  // What retention does in time: drops the lapsing cursors, and the triggers but for requests.
  // Gives how many cursors are left.
  std::size_t forget();

  std::vector<Trigger> triggers;
  std::map<std::string, Repository> repositories;
  std::map<std::string, Error> problems;
  std::vector<FollowedPull> followed;
  int deliveries = 0;
  bool is_ready = false;
  bool disk_full = false;

 private:
  os::Loop& loop_;
  std::set<std::string> keys_;
  std::map<std::string, std::string> cursors_;
  std::set<std::string> lapsing_;
};

class RecordingMirrors final : public git::Mirrors {
 public:
  void checkout(const git::Remote& remote, const CheckoutRequest&, Done<Checkout> done) override {
    remotes.push_back(remote);
    done(Checkout{});
  }
  void admit(const git::Remote& remote, const Candidate&, Done<Admission> done) override {
    remotes.push_back(remote);
    done(Admission{});
  }
  void show_commits(const git::Remote&, const std::string&, Done<std::string>) override {}
  void show_change(const git::Remote&, const std::string&, const std::string&,
                   Done<Change>) override {}
  void find_reverts(const git::Remote&, const std::string&, Time,
                    Done<std::vector<CommitMessage>> done) override {
    done({});
  }
  void push(const git::Remote& remote, const Admission&, Done<> done) override {
    remotes.push_back(remote);
    done({});
  }

  std::vector<git::Remote> remotes;
};

// The adapter with the real gh, against a stub that holds the public repository acme/widgets.
class Adapter : public Test {
 protected:
  Adapter();

  void add_repository(const std::string& name, int id);
  ForgeSource& github();
  // Starts the adapter, or starts it again, and waits until it is ready.
  void start();
  void stop() { github_.reset(); }
  // Waits until whole polls have begun and ended since this call.
  void settle(int polls = 2);
  bool wait_for(const std::function<bool()>& condition) { return run_until(loop, condition); }
  std::vector<Trigger> triggers_of(TriggerKind kind) const;
  std::vector<Trigger> requests() const;

  static Json user(const std::string& login) { return {{"login", login}, {"type", "User"}}; }
  Json& open_issue(int number, const std::string& login, const Json& body);
  // Gives the pull request, whose head is "head1".
  Json& open_pull(int number, const std::string& login, const std::string& branch = "agent/fix");
  Json& issue(int number);
  void touch(int number);
  Json& comment(int number, const std::string& login, const Json& body);
  void edit(Json& item, const std::string& body);
  Json& review(int number, const std::string& login, const std::string& state, const Json& body);
  Json& inline_comment(int number, const Json& review, const std::string& body);
  void set_run(const std::string& commit, const std::string& name, const Json& conclusion);
  Json& list(const std::string& path);

  TemporaryDirectory home;
  ScopedVariable config{"GH_CONFIG_DIR", home.path()};
  ScopedVariable login{"GH_ENTERPRISE_TOKEN", token};
  os::Loop loop;
  os::HttpClient http{loop};
  Stub stub{loop};
  MemoryIntake intake{loop};
  RecordingMirrors mirrors;
  Options options;
  const Thread thread{.source = "github", .key = "acme/widgets#1", .repository = "acme/widgets"};

 private:
  Json authored(const std::string& login, const Json& body);

  std::unique_ptr<ForgeSource> github_;
  int last_id_ = 1000;
};

}  // namespace superagent::github::test
