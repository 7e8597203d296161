#include "superagent/app/watchdog/inquiry.hpp"

#include <unistd.h>

#include <deque>
#include <fstream>
#include <iostream>
#include <thread>

#include "proposal.hpp"
#include "superagent/app/api/client.hpp"
#include "superagent/app/config/files.hpp"
#include "superagent/app/state/state_dir.hpp"
#include "superagent/app/terminal/terminal.hpp"
#include "superagent/app/wiring/adapters.hpp"
#include "superagent/app/wiring/conversation.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/process.hpp"
#include "superagent/ports/tool_specs.hpp"

namespace superagent::embedded {
extern const std::string_view inquiry_md;
extern const std::string_view inquiry_tools_json;
}  // namespace superagent::embedded

namespace superagent::app::watchdog {
namespace {

constexpr int max_steps = 20;
constexpr int max_attempts = 3;
constexpr std::size_t max_log_lines = 100;

// The last lines that hold `words`, from a log and its predecessor.
std::string search_log(const std::filesystem::path& state_dir, const std::string& name,
                       const std::string& words) {
  const auto wanted = lowercase(words);
  std::deque<std::string> lines;
  for (const char* ending : {".1", ""}) {
    std::ifstream file{log_file(state_dir, name + ending)};
    for (std::string line; std::getline(file, line);) {
      if (lowercase(line).contains(wanted)) lines.push_back(valid_utf8(line));
      if (lines.size() > max_log_lines) lines.pop_front();
    }
  }
  return lines.empty() ? "No line matches." : join({lines.begin(), lines.end()}, "\n");
}

Result<std::string> as_text(const Result<Json>& view) {
  if (!view) return std::unexpected{view.error()};
  return dump_json(*view);
}

bool confirmed() {
  print_note("Apply this change? [y/N]");
  return reads_yes();
}

class Inquiry {
 public:
  explicit Inquiry(const Config& config)
      : config_{config}, model_{model_for(loop_, http_, config.models.at("watchdog"))} {}

  Result<> answer(const std::string& question) {
    Conversation conversation{loop_, *model_, embedded::inquiry_md,
                              parse_tool_specs(embedded::inquiry_tools_json),
                              log::redact(question)};
    for (int step = 0; step < max_steps; ++step) {
      auto reply = ask_with_retries(conversation);
      if (!reply) return std::unexpected{reply.error()};
      const Message& message = reply->message;
      if (message.calls.empty()) {
        if (trim(message.text).empty()) return refuse("The model gave no answer.", "Ask again.");
        print(message.text);
        return {};
      }
      conversation.answer_calls(message, [this](const ToolCall& call) { return result_of(call); });
    }
    return refuse(fmt::format("The model found no answer in {} steps.", max_steps),
                  "Ask something narrower.");
  }

 private:
  Result<ModelReply> ask_with_retries(Conversation& conversation) const {
    for (int attempt = 1;; ++attempt) {
      auto reply = conversation.ask();
      if (reply || attempt == max_attempts) return reply;
      const ErrorKind kind = reply.error().kind;
      if (kind != ErrorKind::transient && kind != ErrorKind::uncertain) return reply;
      std::this_thread::sleep_for(config_.settings.retry_base * attempt);
    }
  }

  std::string result_of(const ToolCall& call) {
    const Json arguments =
        trim(call.arguments).empty() ? Json::object() : parse_json(call.arguments);
    const auto result = arguments.is_object() ? use(call.name, arguments)
                                              : refuse("The arguments are not a JSON object.");
    // At some four bytes a token, a dozen of the longest results fit the window.
    const auto room = static_cast<std::size_t>(config_.models.at("watchdog").context_tokens / 3);
    return head_and_tail(log::redact(result ? *result : "error: " + result.error().message()),
                         room);
  }

  Result<std::string> use(const std::string& tool, const Json& arguments) {
    const auto text = [&](const char* key) { return string_at(arguments, key); };
    if (tool == "status") return as_text(read_status(config_.state_dir));
    if (tool == "tickets" || tool == "show" || tool == "search" || tool == "why") {
      return as_text(Client{config_.state_dir}.look(tool, arguments));
    }
    if (tool == "logs") {
      const bool own = flag_at(arguments, "watchdog");
      return search_log(config_.state_dir, own ? "watchdog" : "superagent", text("containing"));
    }
    if (tool == "read_config") return read_text_file(config_.file);
    if (tool == "read_prompt") {
      const auto prompt = read_prompt(config_.file, text("name"));
      return prompt == "" ? "This prompt is empty." : prompt;
    }
    if (tool == "propose_prompt") {
      if (!member(arguments, "text").is_string()) return refuse("`text` is missing.");
      return offer(change_prompt(config_.file, text("name"), text("text")));
    }
    if (tool == "propose_policy")
      return offer(change_policy(config_.file, text("old"), text("new")));
    return refuse("There is no such tool.");
  }

  Result<> show_diff(const FileChange& change) {
    const os::Command diff{{"diff", "--unified", "--text", "--new-file", "--strip-trailing-cr",
                            "--label", change.file, "--label", change.file, change.file, "-"}};
    const auto exit = wait_for<os::Exit>(
        loop_, [&](auto done) { os::run(loop_, diff, {.input = change.after}, std::move(done)); });
    if (!exit) return std::unexpected{exit.error()};
    if (exit->code != 1) return refuse("The change cannot be shown. " + exit->errors);
    for (const auto& line : split(valid_utf8(exit->output), '\n')) {
      print(line, line[0] == '+' ? Colour::green : line[0] == '-' ? Colour::red : Colour::none);
    }
    return {};
  }

  // The outcome is printed here, so that the maintainer need not take the model's word for it.
  Result<std::string> offer(const Result<Proposal>& proposal) {
    if (!proposal) return std::unexpected{proposal.error()};
    for (const FileChange& change : *proposal) {
      if (auto shown = show_diff(change); !shown) return std::unexpected{shown.error()};
    }
    auto outcome = settle(*proposal);
    print(outcome, Colour::bold);
    return outcome;
  }

  std::string settle(const Proposal& proposal) const {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
      return "Not applied: a change must be confirmed on a terminal.";
    }
    if (!confirmed()) return "Not applied: the maintainer declined.";
    if (auto applied = watchdog::apply(config_.file, proposal); !applied) {
      return "Not applied: " + applied.error().message();
    }
    const auto reloaded = Client{config_.state_dir}.call("reload", Json::object());
    if (!reloaded) return "Applied, but not reloaded. " + reloaded.error().message();
    return "Applied. " + string_at(*reloaded, "message");
  }

  const Config& config_;
  os::Loop loop_;
  os::HttpClient http_{loop_};
  std::unique_ptr<Model> model_;
};

}  // namespace

Result<> inquire(const Config& config, const std::string& question) {
  return Inquiry{config}.answer(question);
}

}  // namespace superagent::app::watchdog
