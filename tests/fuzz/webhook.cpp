// Any signed body from GitHub, turned into triggers.
#include "batch.hpp"
#include "fuzz.hpp"
#include "superagent/base/json.hpp"
#include "webhooks.hpp"

namespace superagent::fuzz {
namespace {

using namespace github;

// Keeps the triggers of one delivery.
class Recorder final : public Intake {
 public:
  void receive(Delivery delivery, Done<Tally>) override { triggers = std::move(delivery.triggers); }
  std::optional<std::string> cursor(const std::string&) override { return {}; }
  bool has_trigger(const std::string&, const std::string&) override { return false; }
  std::vector<FollowedPull> followed_pulls() override { return {}; }
  void ready(const std::string&) override {}
  void set_problem(const std::string&, std::optional<Error>) override {}

  std::vector<Trigger> triggers;
};

// The adapter, signed in as "agent" at a server of our own on loopback.
struct SignedIn {
  SignedIn() {
    services.repositories.sign_in([this](const Result<Identity>& identity) {
      require(identity.has_value(), identity ? "" : identity.error().cause.c_str());
      loop.stop();
    });
    loop.run();
  }

  static void answer(const os::ServerRequest&, const os::HttpServer::Respond& respond) {
    respond({200, {{"content-type", "application/json"}}, R"({"login": "agent", "id": 1})"});
  }

  os::Loop loop;
  os::HttpClient http{loop};
  std::unique_ptr<os::HttpServer> server =
      os::HttpServer::listen(loop, "127.0.0.1:0", 4096, answer).value();
  Services services{
      loop,
      http,
      {.cli = FAKE_GH, .api_url = "http://127.0.0.1:" + std::to_string(server->port())}};
};

}  // namespace

void try_input(std::string_view input) {
  static SignedIn& adapter = *new SignedIn;
  static const auto repo = std::make_shared<const Repo>(Repo{.name = "acme/widgets", .id = 7});
  const Json payload = parse_json(input);
  if (!payload.is_object()) return;
  for (const char* event : {"issues", "issue_comment"}) {
    Recorder recorder;
    Batch batch{adapter.services, recorder, repo};
    batch.set_baseline({});
    add_event(batch, adapter.services.handle(), event, payload);
    batch.commit([](const auto&) {}, /*always=*/true);
    for (const Trigger& trigger : recorder.triggers) {
      require(!trigger.key.empty() && !trigger.thread.key.empty(), "a trigger has its keys");
      require(trigger.thread.repository == repo->name, "a body cannot choose the repository");
      require(!trigger.standing, "a body cannot choose its standing");
    }
  }
}

}  // namespace superagent::fuzz
