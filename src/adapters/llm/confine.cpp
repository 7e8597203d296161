// RapidJSON keeps members in order at no cost, and a model writes arguments in its schema's order.
#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <set>

#include "dialect.hpp"
#include "superagent/adapters/llm/relay.hpp"
#include "superagent/base/text.hpp"

namespace superagent::llm {
namespace {

using rapidjson::Document;
using rapidjson::Value;

constexpr int max_depth = 100;
constexpr unsigned parse_flags = rapidjson::kParseIterativeFlag |
                                 rapidjson::kParseValidateEncodingFlag |
                                 rapidjson::kParseFullPrecisionFlag;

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

std::string_view view(const Value& text) { return {text.GetString(), text.GetStringLength()}; }

std::string_view text_at(const Value& value, std::string_view key) {
  if (!value.IsObject()) return {};
  for (const auto& [name, member] : value.GetObject()) {
    if (equal_ignoring_case(view(name), key) && member.IsString()) return view(member);
  }
  return {};
}

bool is_run_by_client(const Value& tool) {
  const auto type = text_at(tool, "type");
  if (type == "tool_search") return text_at(tool, "execution") == "client";
  return type.empty() || type == "function" || type == "custom" || type == "namespace" ||
         type == "local_shell";
}

void drop_hosted_tools(Value& tools) {
  auto* kept = tools.Begin();
  for (Value& tool : tools.GetArray()) {
    if (is_run_by_client(tool)) (kept++)->Swap(tool);
  }
  while (tools.End() != kept) tools.PopBack();
}

// A schema or a call's arguments, in which names mean nothing to the provider.
bool is_data(const std::string& name, const Value& value, int depth) {
  return value.IsObject() &&
         (name == "parameters" || name.ends_with("schema") || (name == "input" && depth > 0));
}

Result<> confine(Value& value, int depth, bool in_data);

Result<> confine_members(Value& object, int depth) {
  std::set<std::string> names;
  for (auto& [key, value] : object.GetObject()) {
    const std::string name = lowercase(view(key));
    if (!names.insert(name).second) {
      return refuse(fmt::format("The request has \"{}\" twice in one object.", clip(name, 40)));
    }
    if (name.ends_with("url") && value.IsString() && !view(value).starts_with("data:")) {
      return refuse("The request asks the provider to fetch an address.",
                    "Send the content itself.");
    }
    if (name == "tools" && value.IsArray()) drop_hosted_tools(value);
    if (auto fine = confine(value, depth + 1, is_data(name, value, depth)); !fine) return fine;
  }
  return {};
}

Result<> confine(Value& value, int depth, bool in_data) {
  if (depth > max_depth) return refuse("The request nests too deeply.");
  if (value.IsObject() && !in_data) return confine_members(value, depth);
  if (value.IsObject()) {
    for (auto& member : value.GetObject()) {
      if (auto fine = confine(member.value, depth + 1, true); !fine) return fine;
    }
  } else if (value.IsArray()) {
    for (Value& element : value.GetArray()) {
      if (auto fine = confine(element, depth + 1, in_data); !fine) return fine;
    }
  }
  return {};
}

const Value* find(const Document& request, const char* name) {
  const auto found = request.FindMember(name);
  return found == request.MemberEnd() ? nullptr : &found->value;
}

void set(Document& request, const char* name, const Value& value) {
  auto& allocator = request.GetAllocator();
  request.RemoveMember(name);
  request.AddMember(Value{name, allocator}, Value{value, allocator}, allocator);
}

void limit_output(Document& request, const Options& options) {
  const std::int64_t limit = *options.max_output_tokens;
  bool stated = false;
  for (const char* name : {"max_tokens", "max_completion_tokens", "max_output_tokens"}) {
    const Value* asked = find(request, name);
    stated |= asked != nullptr;
    if (asked && !(asked->IsInt64() && asked->GetInt64() > 0 && asked->GetInt64() <= limit)) {
      set(request, name, Value{limit});
    }
  }
  // Anthropic refuses a request that states none.
  if (stated || options.api == Api::anthropic) return;
  const bool chat = options.api == Api::openai_chat;
  set(request, chat ? output_limit_key(options).c_str() : "max_output_tokens", Value{limit});
}

void apply_options(Document& request, const Options& options) {
  set(request, "model", Value{options.name.c_str(), request.GetAllocator()});
  if (options.max_output_tokens) limit_output(request, options);
  const Value* stream = find(request, "stream");
  if (options.api == Api::openai_chat && stream && !stream->IsFalse()) {
    set(request, "stream_options", Document{}.Parse(R"({"include_usage":true})"));
  }
  Document extra;
  if (extra.Parse(options.extra_body.c_str()).HasParseError() || !extra.IsObject()) return;
  for (const auto& [name, value] : extra.GetObject()) set(request, name.GetString(), value);
}

}  // namespace

Result<std::string> confine_request(const Options& options, std::string_view body) {
  Document request;
  if (request.Parse<parse_flags>(body.data(), body.size()).HasParseError() || !request.IsObject()) {
    return refuse("The request is not a JSON object.");
  }
  for (auto member = request.MemberBegin(); member != request.MemberEnd();) {
    member = is_plain_member(view(member->name)) ? member + 1 : request.RemoveMember(member);
  }
  if (auto fine = confine(request, 0, false); !fine) return std::unexpected{fine.error()};
  if (const Value* tools = find(request, "tools"); tools && tools->IsArray() && tools->Empty()) {
    for (const char* name : {"tools", "tool_choice", "parallel_tool_calls"}) {
      request.RemoveMember(name);
    }
  }
  apply_options(request, options);

  rapidjson::StringBuffer text;
  rapidjson::Writer writer{text};
  request.Accept(writer);
  return std::string{text.GetString(), text.GetSize()};
}

}  // namespace superagent::llm
