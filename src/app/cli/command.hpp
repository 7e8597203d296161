#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "superagent/app/config/config.hpp"

namespace superagent::app {

enum class Exit { fine = 0, failed = 1, bad_usage = 2, setup_incomplete = 3 };

enum class Takes {
  nothing,    // --flag
  value,      // --option VALUE
  values,     // --option VALUE, repeatable
  argument,   // NAME
  optional,   // [NAME]
  words,      // All that is left, as one text.
  any_words,  // The same, even if it is blank.
};

// What a shell offers when it completes a value.
enum class Offer {
  nothing,
  files,
  shells,
  repositories,
  tickets,
  open_tickets,
  retriable,
  observed,
  memories,
};

struct Parameter {
  std::string name;
  Takes takes;
  std::string help;
  Offer offer = Offer::nothing;

  bool is_option() const { return name.starts_with('-'); }
  bool is_text() const { return takes == Takes::words || takes == Takes::any_words; }
};

struct Invocation {
  std::filesystem::path config_file;
  std::filesystem::path state_dir;  // Unless the command needs nothing.
  std::optional<Config> config;     // If the command needs it.
  std::map<std::string, std::vector<std::string>> values;

  bool has(const std::string& name) const { return values.contains(name); }
  std::string operator[](const std::string& name) const {
    return has(name) ? values.at(name).back() : std::string{};
  }
};

enum class Needs { nothing, state_dir, config };

struct Command {
  std::string name;     // "status" or "memory add".
  std::string summary;  // Empty for one that only programs call.
  std::vector<Parameter> parameters;
  std::vector<std::string> examples;
  // An error is printed, and ends with 3 if it is `needs_operator`, else with 1.
  std::function<Result<Exit>(Invocation&)> run;
  Needs needs = Needs::state_dir;
  std::string topic;  // Its heading in the help, from `all_commands`. Without one it is hidden.
};

inline const Parameter json_flag{"--json", Takes::nothing, "Print JSON"};
inline const Parameter limit_option{"--limit", Takes::value,
                                    "How many; 50 by default, at most 200"};
inline const Parameter before_option{"--before", Takes::value, "Only those older than this id"};
inline const Parameter config_option{
    "--config", Takes::value, "Default: $SUPERAGENT_CONFIG, else ~/.config/superagent/config.toml",
    Offer::files};
inline const Parameter open_ticket{"TICKET", Takes::argument, "From `tickets`",
                                   Offer::open_tickets};

// Prints `error` and gives `exit`.
Exit complain(Exit exit, const Error& error);

using Commands = std::vector<Command>;

// The one table from which the parser, the help, completion and the man page are made.
Commands all_commands();

namespace commands {

Commands run();
Commands init();
Commands doctor();
Commands setup();
Commands status();
Commands reading();
Commands ask();
Commands emit();
Commands operating();
Commands overview();
Commands outcomes();
Commands backtest();
Commands work();
Commands logs();
Commands follow();
Commands takeover();
Commands service();
Commands dashboard();
Commands mail();
Commands completion();
Commands manual();

}  // namespace commands
}  // namespace superagent::app
