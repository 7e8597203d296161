#include "daemon/operations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "daemon/own_sources.hpp"
#include "daemon/state_dir.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/engine/views.hpp"
#include "watchdog/incidents.hpp"

namespace superagent::app {
namespace {

struct Reading {
  Store& store;
  const Json& arguments;
  const std::filesystem::path& state_dir;
  bool running;

  std::string operator[](std::string_view key) const { return string_at(arguments, key); }
};

struct Call {
  Controls& daemon;
  std::string name;
  const Json& arguments;
  Done<Json> done;
};

// Has one of the two functions.
struct Operation {
  std::string_view name;
  Result<Json> (*read)(const Reading&) = nullptr;
  void (*act)(const Call&) = nullptr;
};

Result<Json> as_message(const Result<std::string>& sentence) {
  if (!sentence) return std::unexpected{sentence.error()};
  return Json{{"message", *sentence}};
}

void command(const Call& call) {
  call.daemon.engine.command(call.name, call.arguments,
                             [done = call.done](const auto& said) { done(as_message(said)); });
}

void reload(const Call& call) { call.done(as_message(call.daemon.reload())); }

// {} to {problems: [{part, text}]}: those that the store may be unable to hold.
void health(const Call& call) {
  const Config& config = call.daemon.config;
  auto problems = Json::array();
  if (const auto problem = call.daemon.engine.storage_problem()) {
    problems.push_back({{"part", "store"}, {"text", problem->message()}});
  }
  std::error_code error;
  const auto free_mb = space(config.state_dir, error).available >> 20;
  if (!error && std::cmp_less(free_mb, config.machine.disk_reserve_mb)) {
    problems.push_back(
        {{"part", "disk"},
         {"text", fmt::format("The disk has {} MB free, less than the reserve of {} MB, so no "
                              "workspace is built. Free some space; work then goes on by itself.",
                              free_mb, config.machine.disk_reserve_mb)}});
  }
  call.done(Json{{"problems", problems}});
}

Result<Json> status(const Reading& in) {
  Json view = views::status(in.store, in.running, system_now());
  view["watchdog"] = watchdog::status(in.state_dir);
  return view;
}

// {triggers: [line]} to {stored, duplicate, filtered, rejected: [{index, error}]}
void emit(const Call& call) {
  Delivery delivery;
  auto rejected = Json::array();
  std::size_t index = 0;
  for (const Json& line : member(call.arguments, "triggers")) {
    if (auto trigger = emitted_trigger(call.daemon.config, line)) {
      delivery.triggers.push_back(std::move(*trigger));
    } else {
      rejected.push_back({{"index", index}, {"error", trigger.error().message()}});
    }
    ++index;
  }
  call.daemon.engine.receive(std::move(delivery),
                             [done = call.done, rejected](Result<Tally> tally) {
                               if (!tally) return done(std::unexpected{tally.error()});
                               done(Json{{"stored", tally->stored},
                                         {"duplicate", tally->duplicate},
                                         {"filtered", tally->filtered},
                                         {"rejected", rejected}});
                             });
}

// {text, thread, sender, repository?} to {}
void ask(const Call& call) {
  auto trigger = asked_trigger(call.daemon.config, call.arguments);
  if (!trigger) return call.done(std::unexpected{trigger.error()});
  call.daemon.engine.receive({.triggers = {*trigger}}, [done = call.done](Result<Tally> tally) {
    if (!tally) return done(std::unexpected{tally.error()});
    done(Json::object());
  });
}

using In = const Reading&;
using Out = Result<Json>;

constexpr std::array operations{
    Operation{"status", status},
    Operation{"activity", [](In in) -> Out { return views::activity(in.store); }},
    Operation{"tickets", [](In in) -> Out { return views::tickets(in.store); }},
    Operation{"show", [](In in) -> Out { return views::show(in.store, in["id"]); }},
    Operation{"search", [](In in) -> Out { return views::search(in.store, in["query"]); }},
    Operation{"why", [](In in) -> Out { return views::why(in.store, in["subject"]); }},
    Operation{"observed", [](In in) -> Out { return views::observed(in.store); }},
    Operation{"memories", [](In in) -> Out { return views::memories(in.store); }},
    Operation{"conversation",
              [](In in) -> Out {
                return views::conversation(in.store, std::string{ask_source}, in["thread"]);
              }},
    Operation{.name = "stop", .act = command},
    Operation{.name = "pause", .act = command},
    Operation{.name = "resume", .act = command},
    Operation{.name = "retry", .act = command},
    Operation{.name = "remember", .act = command},
    Operation{.name = "forget", .act = command},
    Operation{.name = "note", .act = command},
    Operation{.name = "accept", .act = command},
    Operation{.name = "say", .act = command},
    Operation{.name = "ping", .act = command},
    Operation{.name = "health", .act = health},
    Operation{.name = "reload", .act = reload},
    Operation{.name = "emit", .act = emit},
    Operation{.name = "ask", .act = ask},
};

const Operation* find_operation(std::string_view name) {
  const auto found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : &*found;
}

os::HttpResponse json_response(int status, const Json& body) {
  return {status, {{"content-type", "application/json"}}, dump_json(body)};
}

os::HttpResponse error_response(int status, const Error& error) {
  return json_response(status, {{"error",
                                 {{"kind", name_of(error.kind)},
                                  {"cause", log::redact(error.cause)},
                                  {"remedy", error.remedy}}}});
}

}  // namespace

Result<Json> read_view(const std::filesystem::path& state_dir, std::string_view name,
                       const Json& arguments) {
  const Operation* operation = find_operation(name);
  if (!operation || !operation->read) return refuse(fmt::format("{} is not a view.", name));
  // Asked first, so that "running" never comes with what an earlier run left in the store.
  const bool running = daemon_is_running(state_dir);
  const auto store = Store::open_read_only(store_file(state_dir));
  if (!store) return std::unexpected{store.error()};
  try {
    return operation->read({**store, arguments, state_dir, running});
  } catch (const std::exception& error) {
    return refuse(fmt::format("Cannot read the store: {}.", error.what()),
                  "If the file is damaged, restore a backup.");
  }
}

void serve_operation(Controls& controls, const os::ServerRequest& request,
                     os::HttpServer::Respond respond) {
  const bool addressed = request.method == "POST" && request.target.starts_with(operation_prefix);
  const auto name = addressed ? request.target.substr(operation_prefix.size()) : "";
  const Operation* operation = find_operation(name);
  if (!operation) {
    return respond(error_response(404, {.cause = "The daemon has no such operation.",
                                        .remedy = "If it is an older version, restart it."}));
  }
  const Json arguments = request.body.empty() ? Json::object() : parse_json(request.body);
  if (!arguments.is_object()) {
    return respond(error_response(400, {.cause = "The body is not a JSON object."}));
  }
  const auto done = [respond = std::move(respond)](const Result<Json>& result) {
    respond(result ? json_response(200, *result) : error_response(422, result.error()));
  };
  if (operation->read) return done(read_view(controls.config.state_dir, name, arguments));
  operation->act({controls, name, arguments, done});
}

}  // namespace superagent::app
