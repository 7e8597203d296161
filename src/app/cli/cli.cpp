// Parses the command line from the table of commands, loads the config, and runs the command.

#include "superagent/app/cli/cli.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <clocale>
#include <set>

#include "command.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/config/schema.hpp"
#include "superagent/app/state/state_dir.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

constexpr std::string_view footer = R"(Examples:
  superagent init               Write a first config
  superagent run                Start the daemon
  superagent ask "fix the typo in the README"
  superagent help ask           More on one command

Exit codes: 0 fine, 1 failed or not running, 2 bad usage or config, 3 setup incomplete.)";

// Names in the usage line the words that a command takes.
struct WordsFormatter : CLI::Formatter {
  explicit WordsFormatter(std::string name) : name{std::move(name)} {}

  std::string make_usage(const CLI::App* parser, std::string command) const override {
    return fmt::format("{} {}...\n", trim(Formatter::make_usage(parser, command)), name);
  }

  std::string name;
};

void declare(CLI::App& parser, const Parameter& parameter) {
  if (parameter.is_text()) {
    parser.formatter(std::make_shared<WordsFormatter>(parameter.name));
  } else if (parameter.takes == Takes::nothing) {
    parser.add_flag(parameter.name)->description(parameter.help);
  } else {
    auto* option = parser.add_option(parameter.name)->description(parameter.help);
    option->type_name(parameter.is_option() ? "VALUE" : "");
    option->required(parameter.takes == Takes::argument);
    if (parameter.takes == Takes::values) option->take_all();
  }
}

CLI::App* declare(CLI::App& root, const Command& command, std::string& config_file) {
  const auto names = split(command.name, ' ');
  CLI::App* parser = &root;
  for (const auto& name : names) {
    const auto known =
        parser->get_subcommands([&](CLI::App* sub) { return sub->check_name(name); });
    parser = known.empty() ? parser->require_subcommand(0, 1)->add_subcommand(name) : known.front();
  }
  parser->description(command.summary)->group(command.topic);
  parser->add_option("--config", config_file)->group("");
  std::string notes;
  for (const auto& parameter : command.parameters) {
    declare(*parser, parameter);
    if (parameter.is_text()) notes = fmt::format("{}: {}\n\n", parameter.name, parameter.help);
  }
  notes += "Examples:";
  for (const auto& example : command.examples) notes += "\n  " + example;
  return parser->footer(notes);
}

using Words = std::vector<std::string>;

// The option of `command` that `word` is exactly, also as --option=VALUE.
std::optional<Parameter> option_in(const Command& command, const std::string& word) {
  auto known = command.parameters;
  known.insert(known.end(),
               {{"--config", Takes::value}, {"--help", Takes::nothing}, {"-h", Takes::nothing}});
  for (const auto& option : known) {
    if (option.is_text()) continue;
    if (word == option.name) return option;
    if (option.takes != Takes::nothing && word.starts_with(option.name + "=")) return option;
  }
  return std::nullopt;
}

// Takes out of `arguments` all from `start` on that is no option or argument of `command`.
Words take_text(const Command& command, Words& arguments, std::size_t start) {
  Words rest{arguments.begin() + static_cast<std::ptrdiff_t>(start), arguments.end()};
  arguments.resize(start);
  Words text;
  std::set<std::string> flags;
  auto leading = std::ranges::count(command.parameters, Takes::argument, &Parameter::takes);
  for (auto word = rest.begin(); word != rest.end(); ++word) {
    const bool last = word + 1 == rest.end();
    if (*word == "--" && !last && text.empty()) return {word + 1, rest.end()};
    const auto option = option_in(command, *word);
    if (!option && leading-- > 0) {
      arguments.push_back(*word);
      continue;
    }
    const bool needs_next = option && option->takes != Takes::nothing && *word == option->name;
    if (!option || (needs_next ? last : !flags.insert(*word).second)) {
      text.push_back(*word);
      continue;
    }
    arguments.push_back(*word);
    if (needs_next) arguments.push_back(*++word);
  }
  return text;
}

// The parser never sees a command's text, in which it would find options and commands.
Words take_text(const Commands& commands, Words& arguments) {
  std::string name;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments[index] == "--config") {
      ++index;
    } else if (!arguments[index].starts_with("--config=")) {
      name += (name.empty() ? "" : " ") + arguments[index];
    }
    const auto command = std::ranges::find(commands, name, &Command::name);
    if (command != commands.end() &&
        std::ranges::any_of(command->parameters, &Parameter::is_text)) {
      return take_text(*command, arguments, index + 1);
    }
  }
  return {};
}

Result<Words> text_of(const Words& words, const Parameter& parameter) {
  const auto text = valid_utf8(join(words, " "));
  if (words.empty() || (parameter.takes == Takes::words && trim(text).empty())) {
    return refuse(fmt::format("{} is missing.", parameter.name), "See --help.");
  }
  return std::vector{text};
}

Result<> read_values(const CLI::App& parser, const Command& command, const Words& words,
                     Invocation& invocation) {
  for (const auto& parameter : command.parameters) {
    auto values = parameter.is_text() ? text_of(words, parameter)
                                      : parser.get_option(parameter.name)->results();
    if (!values) return std::unexpected{values.error()};
    if (!values->empty()) invocation.values[parameter.name] = std::move(*values);
  }
  return {};
}

Result<> read_config(const Command& command, Invocation& invocation) {
  if (command.needs == Needs::nothing) return {};
  auto config = load_config(invocation.config_file);
  if (config) {
    invocation.state_dir = config->state_dir;
    invocation.config = std::move(*config);
    return {};
  }
  // A mistake in the config must not keep the operator from a daemon that is running.
  const auto state_dir = state_dir_despite_errors(invocation.config_file);
  if (command.needs == Needs::config || !state_dir || !daemon_is_running(*state_dir)) {
    return std::unexpected{config.error()};
  }
  print_note("The daemon is running on an earlier config. " + config.error().message());
  invocation.state_dir = *state_dir;
  return {};
}

Exit execute(const CLI::App& parser, const Command& command, const Words& words,
             const std::string& config_file) {
  Invocation invocation{.config_file = expand_path(config_file, std::filesystem::current_path())};
  auto ready = read_values(parser, command, words, invocation);
  if (ready) ready = read_config(command, invocation);
  if (!ready) return complain(Exit::bad_usage, ready.error());
  const auto exit = command.run(invocation);
  if (exit) return *exit;
  const bool for_operator = exit.error().kind == ErrorKind::needs_operator;
  return complain(for_operator ? Exit::setup_incomplete : Exit::failed, exit.error());
}

Exit explain(CLI::App& root, const CLI::ParseError& error) {
  if (error.get_exit_code() == 0) return static_cast<Exit>(root.exit(error));
  const auto unknown = root.remaining();
  if (unknown.empty() || unknown[0].starts_with('-') || !root.get_subcommands().empty()) {
    return complain(Exit::bad_usage,
                    {.cause = error.what() + std::string{"."}, .remedy = "See --help."});
  }
  std::vector<std::string> names;
  for (const auto* command : root.get_subcommands({})) {
    if (!command->get_group().empty()) names.push_back(command->get_name());
  }
  return complain(Exit::bad_usage,
                  {.cause = fmt::format("Unknown command \"{}\".", unknown[0]),
                   .remedy = fmt::format("Did you mean \"{}\"?", nearest(unknown[0], names))});
}

Exit dispatch(std::vector<std::string> arguments) {
  CLI::App root{"An always-on coding teammate.", "superagent"};
  auto config_file = environment("SUPERAGENT_CONFIG");
  if (config_file.empty()) config_file = "~/.config/superagent/config.toml";
  root.add_option(config_option.name, config_file, config_option.help)->type_name("FILE");
  root.set_version_flag("--version", "superagent " SUPERAGENT_VERSION, "Print the version");
  root.get_formatter()->column_width(26);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");

  const auto commands = all_commands();
  std::vector<CLI::App*> parsers;
  for (const auto& command : commands) parsers.push_back(declare(root, command, config_file));
  const CLI::App* help = root.add_subcommand("help", "Show how to use a command")
                             ->prefix_command()
                             ->group("Reference");
  root.footer(std::string{footer});

  const auto words = take_text(commands, arguments);
  try {
    root.parse(std::vector<std::string>{arguments.rbegin(), arguments.rend()});
  } catch (const CLI::ParseError& error) {
    return explain(root, error);
  }
  if (help->parsed()) {
    arguments = help->remaining();
    arguments.emplace_back("--help");
    return dispatch(std::move(arguments));
  }
  // The last, since "memory add" counts as "memory" too.
  for (auto index = commands.size(); index-- > 0;) {
    if (parsers[index]->parsed())
      return execute(*parsers[index], commands[index], words, config_file);
  }
  print_note(root.help());
  return Exit::bad_usage;
}

}  // namespace

Commands all_commands() {
  using Group = Commands (*)();
  const std::vector<std::pair<const char*, std::vector<Group>>> topics{
      {"Setting up", {commands::init, commands::doctor, commands::setup, commands::run}},
      {"Looking", {commands::status, commands::reading, commands::overview, commands::logs}},
      {"Judging", {commands::outcomes, commands::backtest}},
      {"One ticket", {commands::follow, commands::takeover, commands::work}},
      {"Operating", {commands::ask, commands::emit, commands::operating}},
      {"Upkeep", {commands::dashboard, commands::mail, commands::service}},
      {"Reference", {commands::completion, commands::manual}},
  };
  Commands all;
  for (const auto& [topic, groups] : topics) {
    for (const Group group : groups) {
      for (Command& command : group()) {
        if (!command.summary.empty()) command.topic = topic;
        all.push_back(std::move(command));
      }
    }
  }
  return all;
}

Exit complain(Exit exit, const Error& error) {
  print_note("superagent: " + error.message());
  return exit;
}

int run_cli(int argc, const char* const* argv) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // For the widths of characters.
  try {
    return static_cast<int>(dispatch({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    return static_cast<int>(complain(Exit::failed, {.cause = error.what()}));
  }
}

}  // namespace superagent::app
