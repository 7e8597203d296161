#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "dialect.hpp"
#include "json_tree.hpp"
#include "superagent/adapters/llm/relay.hpp"
#include "superagent/base/text.hpp"

namespace superagent::llm {
namespace {

using Kind = JsonTree::Kind;

// Others can pick another model or a dearer tier, turn on a search or read stored conversations.
bool is_plain_member(std::string_view name) {
  static const auto names = split(
      "messages input instructions system tools tool_choice parallel_tool_calls stream store "
      "max_tokens max_completion_tokens max_output_tokens temperature top_p top_k stop "
      "stop_sequences seed frequency_penalty presence_penalty response_format text verbosity "
      "output_config reasoning reasoning_effort thinking include prompt_cache_key cache_control",
      ' ');
  return std::ranges::count(names, name) > 0;
}

// Some servers ignore the case of names.
std::string_view value_at(const JsonTree& object, std::string_view name) {
  for (const JsonTree& member : object.children) {
    if (equal_ignoring_case(member.name, name)) return member.value;
  }
  return {};
}

bool is_run_by_provider(const JsonTree& tool) {
  const auto type = value_at(tool, "type");
  if (type == "tool_search") return value_at(tool, "execution") != "client";
  return !type.empty() && type != "function" && type != "custom" && type != "namespace" &&
         type != "local_shell";
}

// A schema or a call's arguments, in which names mean nothing to the provider.
bool is_data(const std::string& name, const JsonTree& value, bool at_top) {
  return value.kind == Kind::object &&
         (name == "parameters" || name.ends_with("schema") || (name == "input" && !at_top));
}

Result<> confine(JsonTree& tree, bool at_top) {
  std::set<std::string> names;
  for (JsonTree& child : tree.children) {
    const std::string name = lowercase(child.name);
    if (tree.kind == Kind::object && !names.insert(name).second) {
      return refuse(fmt::format("The request has \"{}\" twice in one object.", clip(name, 40)));
    }
    if (name.ends_with("url") && child.kind == Kind::text && !child.value.starts_with("data:")) {
      return refuse("The request asks the provider to fetch an address.",
                    "Send the content itself.");
    }
    if (name == "tools") std::erase_if(child.children, is_run_by_provider);
    if (is_data(name, child, at_top)) continue;
    if (auto fine = confine(child, false); !fine) return fine;
  }
  return {};
}

bool is_within(const std::string& number, std::int64_t limit) {
  std::int64_t count = 0;
  const char* const last = number.data() + number.size();
  return std::from_chars(number.data(), last, count).ptr == last && count > 0 && count <= limit;
}

void limit_output(JsonTree& request, const Options& options, std::int64_t limit) {
  const JsonTree most{.value = std::to_string(limit)};
  bool stated = false;
  for (const char* name : {"max_tokens", "max_completion_tokens", "max_output_tokens"}) {
    const JsonTree* asked = request.find(name);
    stated |= asked != nullptr;
    if (asked && !is_within(asked->value, limit)) request.set(name, most);
  }
  // Anthropic refuses a request that states none.
  if (stated || options.api == Api::anthropic) return;
  const bool chat = options.api == Api::openai_chat;
  request.set(chat ? output_limit_key(options) : "max_output_tokens", most);
}

void apply_options(JsonTree& request, const Options& options) {
  request.set("model", {Kind::text, options.name});
  if (options.max_output_tokens) limit_output(request, options, *options.max_output_tokens);
  const JsonTree* stream = request.find("stream");
  if (options.api == Api::openai_chat && stream && stream->value != "false") {
    request.set("stream_options", {.value = R"({"include_usage":true})"});
  }
  const JsonTree extra = JsonTree::parse(options.extra_body).value_or(JsonTree{});
  for (const JsonTree& member : extra.children) request.set(member.name, member);
}

}  // namespace

Result<std::string> confine_request(const Options& options, std::string_view body) {
  auto request = JsonTree::parse(body);
  if (!request) return std::unexpected{request.error()};
  if (request->kind != Kind::object) return refuse("The request is not a JSON object.");
  std::erase_if(request->children,
                [](const JsonTree& member) { return !is_plain_member(member.name); });
  if (auto fine = confine(*request, true); !fine) return std::unexpected{fine.error()};
  if (const JsonTree* tools = request->find("tools"); tools && tools->children.empty()) {
    for (const char* name : {"tools", "tool_choice", "parallel_tool_calls"}) request->erase(name);
  }
  apply_options(*request, options);
  return request->dump();
}

}  // namespace superagent::llm
