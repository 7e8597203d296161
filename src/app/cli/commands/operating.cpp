#include <fmt/core.h>

#include "cli/client.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "config/files.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/store/store.hpp"

// The commands that change something.
namespace superagent::app {
namespace {

// Passes each parameter under its name in lower case, without dashes.
auto calling(const char* operation) {
  return [operation](Invocation& invocation) -> Result<Exit> {
    auto arguments = Json::object();
    for (const auto& [name, values] : invocation.values) {
      // An unset shell variable must not turn `pause "$TICKET"` into `pause`.
      if (trim(values[0]).empty()) return complain(Exit::bad_usage, {.cause = name + " is empty."});
      arguments[lowercase(name.substr(name.find_first_not_of('-')))] = trim(values[0]);
    }
    const auto result = Client{invocation.state_dir}.call(operation, arguments);
    if (!result) return std::unexpected{result.error()};
    print(string_at(*result, "message"));
    return Exit::fine;
  };
}

Result<Exit> back_up(Invocation& invocation) {
  const auto source = store_file(invocation.state_dir);
  const auto file = expand_path(invocation["FILE"], std::filesystem::current_path());
  if (!exists(source)) {
    return refuse(fmt::format("There is no store at {} yet.", source.string()),
                  "The daemon makes it on its first run.");
  }
  if (exists(file)) {
    return refuse(fmt::format("{} exists.", file.string()), "Name a new file.");
  }
  const auto store = Store::open_read_only(source);
  if (!store) return std::unexpected{store.error()};
  if (auto copied = (*store)->backup(file); !copied) return std::unexpected{copied.error()};
  print(fmt::format("Wrote {}.", file.string()));
  return Exit::fine;
}

}  // namespace

Commands commands::operating() {
  const Parameter any_ticket{"TICKET", Takes::optional, "Without one, all work"};
  return {
      {"memory add",
       "Remember something",
       {{"TEXT", Takes::words, "What to remember"},
        {"--scope", Takes::value, "team (the default), a repository, or person:SOURCE:LOGIN"}},
       {"superagent memory add --scope acme/widgets \"Run make check before publishing\""},
       calling("remember")},
      {"memory forget",
       "Forget a memory",
       {{"ID", Takes::argument, "From `memory list`"}},
       {"superagent memory forget mm3"},
       calling("forget")},
      {"stop",
       "Stop a ticket",
       {{"TICKET", Takes::argument, "From `tickets`"}},
       {"superagent stop tk12"},
       calling("stop")},
      {"retry",
       "Try again what has failed",
       {{"ID", Takes::argument, "An effect from `status`, or a failed or stopped ticket"}},
       {"superagent retry ef31"},
       calling("retry")},
      {"pause",
       "Pause a ticket, or all work",
       {any_ticket},
       {"superagent pause", "superagent pause tk12"},
       calling("pause")},
      {"resume",
       "Resume a ticket and renew its budget, or resume all work",
       {any_ticket},
       {"superagent resume", "superagent resume tk12"},
       calling("resume")},
      {"reload",
       "Apply the edited config and prompts",
       {},
       {"superagent reload"},
       calling("reload"),
       Needs::config},
      {"backup",
       "Copy the store, also while the daemon runs",
       {{"FILE", Takes::argument, "A new file"}},
       {"superagent backup ~/superagent-$(date +%F).db"},
       back_up},
  };
}

}  // namespace superagent::app
