#include "recipe_search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "recipe_text.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/config/normalise.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/app/wiring/loop_clock.hpp"
#include "superagent/app/wiring/wait_for.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/address.hpp"
#include "superagent/os/run_logging_faults.hpp"
#include "superagent/os/tcp.hpp"
#include "superagent/os/url.hpp"
#include "superagent/ports/tool_specs.hpp"
#include "superagent/ports/tools.hpp"

namespace superagent::embedded {
extern const std::string_view setup_tools_json;
}

namespace superagent::app {
namespace {

constexpr Duration poll_interval = 100ms;
constexpr int max_failures = 6;
constexpr int shown_jobs = 20;
constexpr std::size_t max_image_bytes = 200;

bool is_official_image(const std::string& name) {
  return name.size() <= max_image_bytes && !name.starts_with("oci:") &&
         std::regex_match(name, std::regex{R"([a-z0-9][a-z0-9._-]*(:\w[\w.-]*)?)"});
}

// Puts one argument of `try_recipe` into the recipe. Throws if it has the wrong type.
Result<> apply_argument(const std::string& key, const Json& value,
                        const std::vector<std::string>& vouched, Recipe& recipe) {
  if (key == "prepare" || key == "test" || key == "lint") {
    value.get_to(key == "prepare" ? recipe.prepare : key == "test" ? recipe.test : recipe.lint);
  } else if (key == "network") {
    recipe.network.clear();
    for (const auto& typed : value.get<std::vector<std::string>>()) {
      const auto host = normalise::host(typed);
      if (!host) return std::unexpected{host.error()};
      if (!may_try_host(*host, vouched)) return refuse(*host + " is not a public host's name.");
      recipe.network.push_back(*host);
    }
  } else if (key == "env") {
    for (const auto& [name, text] : value.get<std::map<std::string, std::string>>()) {
      recipe.env[name] = text;
      if (text.empty()) recipe.env.erase(name);
    }
  } else if (key == "services") {
    recipe.services.clear();
    for (const Json& service : value.get<std::vector<Json>>()) {
      recipe.services.push_back(
          {string_at(service, "name"), string_at(service, "command"), string_at(service, "ready")});
    }
  } else if (key == "image") {
    // The daemon pulls with the operator's logins, and from the operator's network.
    const auto image = value.get<std::string>();
    if (!image.empty() && image != recipe.image && !is_official_image(image)) {
      return refuse("`image` must be an official one, with no registry or owner in its name.");
    }
    recipe.image = image;
    recipe.devcontainer.clear();
  } else if (key != "remark") {
    return refuse(fmt::format("there is no argument `{}`, so nothing was done.", clip(key, 80)),
                  "Only the operator can add mounts or credentials.");
  }
  return {};
}

std::string mandate_of(const RecipeTask& task) {
  auto text = fmt::format("The recipe to start from:\n{}\n{}",
                          recipe_table(task.repository, task.recipe), task.failure);
  if (!task.registries.network.empty()) {
    text += "\n\nSettings for this machine's package registries, to take from as needed:\n" +
            recipe_table(task.repository, task.registries);
  }
  return text;
}

class Search final : public Tools {
 public:
  Search(Trial& trial, const Config& config, const RecipeTask& task, Store& store)
      : trial_{trial},
        config_{config},
        task_{task},
        vouched_{trial.options.vouched_hosts.value()},
        store_{store},
        clock_{trial.loop},
        timer_{trial.loop} {}

  Result<FoundRecipe> run() {
    Ports ports = trial_.adapters.ports(clock_);
    ports.channels.clear();
    ports.agents.clear();
    ports.tools = this;
    const auto engine = Engine::start(store_, std::move(ports), settings());
    engine->receive({.repositories = {{task_.repository, forge_name()}}},
                    [](const Result<Tally>&) {});
    engine->command("assign",
                    {{"repository", task_.repository},
                     {"name", "setup"},
                     {"text", "Work out this repository's recipe."},
                     {"mandate", mandate_of(task_)},
                     {"finds_recipe", true}},
                    [this](const Result<std::string>& id) {
                      if (!id) return end(std::unexpected{id.error()});
                      ticket_ = TicketId::parse(*id).value();
                      watch();
                    });
    os::run_logging_faults(trial_.loop);
    const Spend spend = store_.spend_of(ticket_);
    print_note(fmt::format("It took {} model requests and {} tokens{}.", spend.requests,
                           spend.input_tokens + spend.output_tokens,
                           spend.usd > 0 ? fmt::format(", for ${:.2f}", spend.usd) : ""));
    return outcome_;
  }

  std::vector<ToolSpec> offered(const ToolUser&) const override {
    return parse_tool_specs(embedded::setup_tools_json);
  }
  bool await_lists(const ToolUser&, std::function<void()>) override { return false; }
  // Nothing interrupts this ticket but its end, which is the search's too.
  std::vector<EffectId> under_way() const override { return {}; }
  void cancel(EffectId) override {}

  void call(const ToolRequest& request, Done<ToolReply> done) override {
    const Json arguments = parse_json(request.arguments);
    if (request.name == "give_up") {
      waiting_ = std::move(done);
      return end(refuse("The worker gave up: " + clip(string_at(arguments, "reason"), 2000)));
    }
    const auto recipe = recipe_in(arguments);
    if (!recipe) {
      return trial_.loop.post([done, error = recipe.error()] { done(std::unexpected{error}); });
    }
    ++tries_;
    print_note(fmt::format("Try {}, with the hosts: {}", tries_,
                           recipe->network.empty() ? "none" : join(recipe->network, ", ")));
    // Under a name of its own, so that it cannot lean on what an earlier try left in a cache.
    check_recipe(trial_.adapters.machine(), fmt::format("{}-try-{}", task_.repository, tries_),
                 task_.checkout, *recipe, JobId{first_check_job + tries_},
                 [this, done, recipe = *recipe,
                  remark = string_at(arguments, "remark")](const Result<RecipeCheck>& check) {
                   if (check && check->verdict == RecipeCheck::Verdict::passes) {
                     waiting_ = done;
                     return end(FoundRecipe{recipe, *check, remark});
                   }
                   auto text = check ? check->text : check.error().message();
                   print_note("  " + headline(text));
                   if (check && !check->outcome.refused_hosts.empty()) {
                     text +=
                         "\nThe proxy refused " + join(check->outcome.refused_hosts, ", ") + ".";
                   }
                   done(ToolReply{"error: " + text});
                 });
  }

 private:
  std::string forge_name() const {
    const ForgeSource* hosted = trial_.adapters.hosted_forge_of(task_.repository);
    for (const ActiveForge& forge : trial_.adapters.forges()) {
      if (forge.source.get() == hosted) return forge.config.source;
    }
    return std::string{local_forge_name};
  }

  // The worker's own workspace must open, whatever is wrong with the recipe.
  Settings settings() const {
    Settings settings = config_.settings;
    settings.schedules.clear();
    settings.machines.clear();
    settings.repositories = {{task_.repository, {}}};
    Recipe& own = settings.repositories.begin()->second.recipe;
    own = {.network = task_.recipe.network,
           .env = task_.registries.env,
           .mounts = task_.recipe.mounts};
    own.image = task_.recipe.image;
    for (const auto& [name, value] : task_.recipe.env) own.env[name] = value;
    for (const auto& host : vouched_) {
      if (std::ranges::count(own.network, host) == 0) own.network.push_back(host);
    }
    return settings;
  }

  // As the config would give it, once it is written there.
  Result<Recipe> recipe_in(const Json& arguments) const {
    Recipe recipe = task_.recipe;
    for (const auto& [key, value] : arguments.items()) {
      try {
        const auto applied =
            value.is_null() ? Result<>{} : apply_argument(key, value, vouched_, recipe);
        if (!applied) return std::unexpected{applied.error()};
      } catch (const Json::type_error&) {
        return refuse(fmt::format("`{}` is not of the type that is described.", key));
      }
    }
    const auto table = recipe_table(task_.repository, recipe);
    if (printable(log::redact(table)) != table) {
      return refuse(
          "the recipe holds a secret, or a character that cannot be shown to the operator.");
    }
    const auto before = read_text_file(config_.file);
    if (!before) return std::unexpected{before.error()};
    const auto after = with_recipe(*before, config_.file, task_.repository, recipe);
    if (!after) return std::unexpected{after.error()};
    const auto edited = parse_config(*after, config_.file);
    if (!edited) return std::unexpected{edited.error()};
    return edited->settings.of(task_.repository).recipe;
  }

  void watch() {
    auto jobs = store_.latest_jobs(ticket_, shown_jobs);
    std::ranges::sort(jobs, {}, &Job::id);
    for (const Job& job : jobs) {
      if (job.id <= shown_) continue;
      print_note("$ " + first_words(job.command, 160));
      shown_ = job.id;
    }
    const auto ticket = store_.get<Ticket>(ticket_);
    if (ticket.hold == Hold::budget) {
      return end(refuse("The budget ran out before a recipe passed.",
                        "Raise the limits under [budget], or write the recipe by hand."));
    }
    if (!ticket.open() || ticket.held_back()) return end(refuse(ticket.detail));
    // The daemon would wait out any outage, but here a person is waiting.
    for (const EffectRecord& effect : store_.failing_effects(1)) {
      if (effect.attempts >= max_failures || effect.state == EffectState::dead) {
        return end(refuse(effect.error));
      }
      if (std::exchange(noted_, effect.error) != effect.error) print_note(effect.error);
    }
    timer_.start(poll_interval, [this] { watch(); });
  }

  void end(Result<FoundRecipe> outcome) {
    outcome_ = std::move(outcome);
    trial_.loop.stop();
  }

  Trial& trial_;
  const Config& config_;
  const RecipeTask& task_;
  const std::vector<std::string>& vouched_;
  Store& store_;
  LoopClock clock_;
  os::Timer timer_;
  TicketId ticket_;
  JobId shown_;
  std::string noted_;
  int tries_ = 0;
  Done<ToolReply> waiting_;  // The last call gets no answer, which would cost another request.
  Result<FoundRecipe> outcome_ = refuse(interrupted_cause);
};

}  // namespace

bool may_try_host(const std::string& entry, const std::vector<std::string>& vouched) {
  if (std::ranges::count(vouched, entry) > 0) return true;
  const auto host = os::parse_host(entry.starts_with("*.") ? entry.substr(2) : entry);
  return host && !os::is_loopback(host->name) && !os::canonical_address(host->name);
}

Result<FoundRecipe> search_recipe(Trial& trial, const Config& config, const RecipeTask& task) {
  const auto store = Store::open(trial.directory.path() / "setup.db");
  if (!store) return std::unexpected{store.error()};
  return Search{trial, config, task, **store}.run();
}

}  // namespace superagent::app
