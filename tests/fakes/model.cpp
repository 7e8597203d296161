#include "fakes/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::testing {
namespace {

// Denser than English prose, as JSON and code are.
std::int64_t tokens_in(std::size_t bytes) { return static_cast<std::int64_t>(bytes * 10 / 33); }

Line line_of(std::string text) {
  const Json json = parse_json(text);
  return {string_at(json, "type"), string_at(json, "id"), string_at(json, "text"),
          string_at(json, "thread"), std::move(text)};
}

// Empty if there is none.
std::string flaw_in(std::span<const Message> messages) {
  if (messages.empty() || messages.front().speaker != Speaker::user) {
    return "it does not start with a user message";
  }
  if (messages.back().speaker == Speaker::assistant) return "it ends with an assistant message";
  std::set<std::string_view> ids;
  std::deque<std::string_view> unanswered;
  for (const Message& message : messages) {
    if (message.text.empty() && message.calls.empty()) return "a message is empty";
    if (message.speaker == Speaker::tool) {
      if (unanswered.empty() || unanswered.front() != message.call_id) {
        return "a result answers no call";
      }
      unanswered.pop_front();
      continue;
    }
    if (!unanswered.empty()) break;
    for (const ToolCall& call : message.calls) {
      if (call.id.empty() || !ids.insert(call.id).second) return "a call's id is missing or reused";
      unanswered.push_back(call.id);
    }
  }
  return unanswered.empty() ? "" : "a call has no result";
}

Prompt prompt_of(const ModelRequest& request) {
  Prompt prompt{.system = std::string{request.system}};
  std::size_t bytes = request.system.size();
  for (const ToolSpec& tool : request.tools) {
    prompt.tools.push_back(tool.name);
    prompt.schemas += tool.parameters;
    bytes += tool.name.size() + tool.description.size() + tool.parameters.size();
  }
  std::size_t fresh = 0;
  for (std::size_t at = 0; const Message& message : request.messages) {
    ++at;
    if (message.speaker == Speaker::assistant) fresh = at;
    prompt.history.append(message.text).append("\n");
    for (const ToolCall& call : message.calls) prompt.history.append(call.name + call.arguments);
  }
  prompt.tokens = tokens_in(bytes + prompt.history.size() + 15 * request.messages.size());

  for (const Message& message : request.messages.subspan(fresh)) {
    if (message.speaker == Speaker::tool) {
      prompt.results.push_back(message.text);
      continue;
    }
    for (auto& text : split(message.text, '\n')) prompt.inputs.push_back(line_of(std::move(text)));
  }
  prompt.wants_summary =
      !prompt.inputs.empty() && prompt.inputs.back().text.contains("Write the summary");
  prompt.is_trial = !prompt.inputs.empty() && prompt.inputs.back().text.contains("connection test");
  prompt.cut_at = request.cut_at;
  prompt.only_cache = request.only_cache;
  const std::string first = prompt.history.substr(0, prompt.history.find('\n'));
  if (first.contains(R"("type":"mandate")")) prompt.mandate = line_of(first);
  return prompt;
}

}  // namespace

std::string value_at(const std::string& text, const std::string& pointer) {
  const Json json = parse_json(text.substr(0, text.find('\n')));
  const Json::json_pointer path{pointer};
  if (json.is_discarded()) return "";
  if (!json.contains(path))
    return pointer == "/text" && text.contains('\n') ? text.substr(text.find('\n') + 1) : "";
  return json[path].is_string() ? json[path].get<std::string>() : dump_json(json[path]);
}

std::vector<Line> Prompt::inputs_of(std::string_view type) const {
  std::vector<Line> lines;
  for (const Line& line : inputs) {
    if (line.type == type && std::ranges::count(lines, line.id, &Line::id) == 0) {
      lines.push_back(line);
    }
  }
  return lines;
}

Step Step::words(std::string text) {
  Step step;
  step.text = std::move(text);
  return step;
}

std::string json_object(const Arguments& arguments) { return dump_json(Json(arguments)); }

ToolCall call(const std::string& name, const Arguments& arguments) {
  return {"", name, json_object(arguments)};
}

ToolCall decide(const std::string& kind, Arguments more, const std::string& trigger) {
  more.insert({{"kind", kind}, {"trigger_id", trigger}});
  return {"", "decide", R"({"decisions":[)" + json_object(more) + "]}"};
}

ToolCall accept(Arguments more, const std::string& trigger) {
  more.insert({{"name", "fix-parser"}, {"mandate", "Fix the parser."}, {"reply", "On it."}});
  return decide("accept", std::move(more), trigger);
}

ToolCall reply(const std::string& text, const std::string& to) {
  return call("reply", {{"to", to}, {"text", text}});
}

ToolCall start(const std::string& command) { return call("start", {{"command", command}}); }

ToolCall start_in_background(const std::string& command) {
  return {"", "start", dump_json({{"command", command}, {"background", true}})};
}

ToolCall publish(const std::string& title) {
  return call("publish", {{"title", title}, {"body", "It was off by one."}});
}

ToolCall report(const std::string& status, const std::string& text) {
  return call("report", {{"status", status}, {"text", text}});
}

ToolCall findings(const std::vector<Arguments>& list) {
  return {"", "findings", dump_json({{"findings", list}})};
}

Step eager_router(const Prompt& prompt) {
  Step step;
  for (const Line& line : prompt.inputs_of("trigger")) {
    Arguments where;
    if (line.at("/repository").empty()) where["repository"] = "acme/widgets";
    step.calls.push_back(accept(where, line.id));
  }
  for (const Line& line : prompt.inputs_of("report"))
    step.calls.push_back(reply(line.text, line.id));
  return step.calls.empty() ? Step::words("Noted.") : step;
}

Step diligent_worker(const Prompt& prompt) {
  if (prompt.inputs_of("mandate").empty() && prompt.inputs_of("trigger").empty()) {
    return {report("ready", "Fixed.")};
  }
  return {start("git commit"), publish()};
}

void ScriptedModel::complete(const ModelRequest& request, Done<ModelReply> done) {
  if (!timeline_.alive()) return;
  const auto prompt = std::make_shared<const Prompt>(prompt_of(request));
  if (on_request) on_request(*prompt);
  const std::string flaw = flaw_in(request.messages);
  if (!flaw.empty()) ill_formed.push_back(flaw);
  if (wastes) request.on_waste(*wastes, usd_per_request);
  timeline_.call<ModelReply>(
      name_, [this, prompt, flaw] { return answer(*prompt, flaw); }, std::move(done));
}

Result<ModelReply> ScriptedModel::answer(const Prompt& prompt, const std::string& flaw) {
  if (!flaw.empty()) return refuse("Invalid history: " + flaw + ".");
  if (const auto error = rejects ? rejects(prompt) : std::nullopt) return std::unexpected{*error};
  if (prompt.is_trial) {
    return ModelReply{.message = {Speaker::assistant, "Yes."}, .usage = {prompt.tokens, 0, 1}};
  }
  const std::int64_t input = std::min(prompt.tokens, window_tokens);
  const std::int64_t cached = input * cached_percent / 100;
  if (prompt.only_cache) {
    warmings.push_back(prompt);
    return ModelReply{.cut_off = true, .usage = {input, cached, 1}};
  }
  if (prompt.tokens > window_tokens && !truncates) {
    ++oversized;
    oversized_in_a_row = std::max(oversized_in_a_row, ++oversized_streak_);
    return fail(ErrorKind::too_large, "The request does not fit the window.");
  }
  if (!prompt.wants_summary) oversized_streak_ = 0;
  served.push_back(prompt);
  for (const Line& line : prompt.inputs) {
    if (line.type == "trigger" || line.type == "report") last_owed_id_ = line.id;
  }

  Step step;
  if (prompt.wants_summary || planned_.empty()) {
    step = prompt.wants_summary ? summarise(prompt) : script(prompt);
  } else {
    step = std::move(planned_.front());
    planned_.pop_front();
  }
  std::string said = step.text;
  for (ToolCall& call : step.calls) {
    if (const auto at = call.arguments.find("$id"); at != std::string::npos) {
      call.arguments.replace(at, 3, last_owed_id_);
    }
    said += fmt::format(" {}{}", call.name, call.arguments);
  }
  if (timeline_.trace) {
    const std::string who = prompt.mandate.id.empty() ? name_ : prompt.mandate.id;
    for (const std::string& result : prompt.results)
      timeline_.note(who, "got " + clip(result, 150));
    for (const Line& line : prompt.inputs) {
      timeline_.note(who, fmt::format("reads {} {}: {}", line.type, line.id, clip(line.text, 100)));
    }
    timeline_.note(who, (step.cut_off ? "is cut off in " : "says ") + said);
  }
  if (step.cut_off) step.calls.clear();
  return ModelReply{.message = {Speaker::assistant, step.text, step.calls},
                    .cut_off = step.cut_off,
                    .usage = {input, cached, tokens_in(said.size())},
                    .usd = usd_per_request};
}

}  // namespace superagent::testing
