// All servers together: who is offered what, and the lists that outlast a restart.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

#include "server.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::mcp {
namespace {

bool serves(const ServerOptions& options, const ToolUser& user) {
  if (user.unasked && !options.unasked) return false;
  const std::string owner = user.repository.substr(0, user.repository.find('/') + 1) + "*";
  return options.repositories.empty() ||
         std::ranges::any_of(options.repositories, [&](const std::string& entry) {
           return entry == user.repository || entry == owner;
         });
}

// A server may repeat a secret inside JSON, too.
void mask(const std::string& secret) {
  const std::string quoted = dump_json(secret);
  log::add_secret(secret);
  log::add_secret(quoted.substr(1, quoted.size() - 2));
}

// Tells a kept list from that of another server with the same name.
std::string identity_of(const ServerOptions& options) {
  return digest(dump_json(Json::array({options.command, options.env, options.url})));
}

class Servers final : public Client {
 public:
  Servers(os::Loop& loop, os::HttpClient& http, Options options)
      : loop_{loop}, options_{std::move(options)}, patience_{loop} {
    for (const auto& [name, server] : options_.servers) {
      mask(server.token);
      for (const auto& variable : server.secret_env) mask(variable.second);
      const Server::Listener listener{[this, name](const Json& tools) { keep_list(name, tools); },
                                      [this, name](std::optional<Error> problem) {
                                        if (on_problem_) on_problem_(name, std::move(problem));
                                      }};
      servers_.try_emplace(name, loop, http, name, server, listener);
    }
  }

  void start(OnProblem on_problem) override {
    on_problem_ = std::move(on_problem);
    for (auto& [name, server] : servers_) {
      if (!recall_list(name)) unknown_.insert(name);
      server.look([this, name](const Result<std::string>& version) {
        if (version) log::info("mcp {}: {}", name, summary_of(name, *version));
        unknown_.erase(name);
        resume_waiters();
      });
    }
    patience_.start(options_.first_wait, [this] {
      unknown_.clear();
      resume_waiters();
    });
  }

  void diagnose(const std::string& name, Done<std::string> done) override {
    servers_.at(name).look(then(done, [this, name, done](const std::string& version) {
      const auto& flaws = servers_.at(name).catalog().flaws;
      if (!flaws.empty()) return done(refuse(summary_of(name, version), join(flaws, " ")));
      done(summary_of(name, version));
    }));
  }

  std::vector<ToolSpec> offered(const ToolUser& user) const override {
    std::vector<ToolSpec> specs;
    for (const auto& entry : tools_of(user)) specs.push_back(entry.second->spec);
    return specs;
  }

  bool await_lists(const ToolUser& user, std::function<void()> resume) override {
    for (auto& [name, server] : servers_) {
      if (serves(server.options(), user) && server.has_failed_for(options_.recheck))
        server.look({});
    }
    if (const auto count = tools_of(user).size();
        on_problem_ && count < all_tools_of(user).size()) {
      on_problem_(
          "(all)",
          Error{.cause = fmt::format(
                    "A ticket gets only the first {} tools: more would crowd out its work.", count),
                .remedy = "Choose with `allow` or `repositories`."});
    }
    if (!lacks_list(user)) return false;
    waiters_.emplace_back(user, std::move(resume));
    return true;
  }

  void call(const ToolRequest& request, Done<ToolReply> done) override {
    for (const auto& [server, tool] : tools_of(request.user)) {
      if (tool->spec.name == request.name)
        return servers_.at(server).call(request, std::move(done));
    }
    loop_.post(lifetime_.guard([done] { done(refuse("this ticket has no such tool.")); }));
  }

  std::vector<EffectId> under_way() const override {
    std::vector<EffectId> ids;
    for (const auto& entry : servers_)
      std::ranges::copy(entry.second.under_way(), std::back_inserter(ids));
    return ids;
  }

  void cancel(EffectId id) override {
    for (auto& entry : servers_) entry.second.cancel(id);
  }

 private:
  // With their servers' names.
  using Offer = std::vector<std::pair<std::string, const Tool*>>;

  Offer all_tools_of(const ToolUser& user) const {
    Offer tools;
    for (const auto& [name, server] : servers_) {
      if (!serves(server.options(), user)) continue;
      for (const Tool& tool : server.catalog().tools) tools.emplace_back(name, &tool);
    }
    return tools;
  }

  // As many as leave the model room to work.
  Offer tools_of(const ToolUser& user) const {
    Offer tools = all_tools_of(user);
    tools.resize(std::min(tools.size(), max_tools));
    std::size_t bytes = 0;
    std::erase_if(tools, [&](const auto& entry) {
      const ToolSpec& spec = entry.second->spec;
      bytes += spec.name.size() + spec.description.size() + spec.parameters.size();
      return bytes > options_.max_bytes;
    });
    return tools;
  }

  std::string summary_of(const std::string& name, const std::string& version) const {
    const auto count = servers_.at(name).catalog().tools.size();
    return fmt::format("It offers {} tool{}, in protocol {}.", count, count == 1 ? "" : "s",
                       version);
  }

  bool lacks_list(const ToolUser& user) const {
    return std::ranges::any_of(
        unknown_, [&](const std::string& name) { return serves(options_.servers.at(name), user); });
  }

  void resume_waiters() {
    for (auto& waiter : std::exchange(waiters_, {})) {
      if (lacks_list(waiter.first)) {
        waiters_.push_back(std::move(waiter));
      } else {
        waiter.second();
      }
    }
  }

  std::filesystem::path list_file(const std::string& name) const {
    return options_.directory / (name + ".json");
  }

  // A file that is lost or torn costs only a short wait at the next start.
  void keep_list(const std::string& name, const Json& tools) const {
    std::error_code ignored;
    create_directories(options_.directory, ignored);
    std::ofstream{list_file(name)} << log::redact(
        dump_json({{"server", identity_of(options_.servers.at(name))}, {"tools", tools}}));
  }

  bool recall_list(const std::string& name) {
    std::ostringstream text;
    text << std::ifstream{list_file(name)}.rdbuf();
    const Json kept = parse_json(text.view());
    if (string_at(kept, "server") != identity_of(options_.servers.at(name))) return false;
    servers_.at(name).assume_tools(member(kept, "tools"));
    return true;
  }

  os::Loop& loop_;
  const Options options_;
  OnProblem on_problem_;
  std::map<std::string, Server> servers_;
  std::set<std::string> unknown_;  // Servers whose first list is worth waiting for.
  std::vector<std::pair<ToolUser, std::function<void()>>> waiters_;
  os::Timer patience_;
  Lifetime lifetime_;
};

}  // namespace

std::unique_ptr<Client> make_client(os::Loop& loop, os::HttpClient& http, Options options) {
  return std::make_unique<Servers>(loop, http, std::move(options));
}

}  // namespace superagent::mcp
