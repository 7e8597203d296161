#pragma once

#include <list>
#include <map>

#include "catalog.hpp"
#include "connection.hpp"

namespace superagent::mcp {

// One configured server over time: it is connected while in use, and again after any failure.
class Server {
 public:
  struct Listener {
    std::function<void(const Json& tools)> on_list;
    std::function<void(std::optional<Error>)> on_problem;
  };

  Server(os::Loop& loop, os::HttpClient& http, std::string name, ServerOptions options,
         Listener listener);

  const ServerOptions& options() const { return options_; }
  const Catalog& catalog() const { return catalog_; }
  // Until the server gives its own.
  void assume_tools(const Json& listed);
  // Whether it was last seen failing, and that at least `span` ago.
  bool has_failed_for(Duration span) const;

  // Asks for the tools anew, and gives the protocol's version. Not while a connection is open.
  void look(Done<std::string> done);
  void call(const ToolRequest& request, Done<ToolReply> done);
  void cancel(EffectId id);
  std::vector<EffectId> under_way() const;

 private:
  struct Call {
    Call(os::Loop& loop, ToolRequest wanted, Done<ToolReply> callback)
        : request{std::move(wanted)}, done{std::move(callback)}, deadline{loop} {}

    ToolRequest request;
    Done<ToolReply> done;
    os::Timer deadline;
    Connection* connection = nullptr;  // Null while it waits for one.
    std::int64_t message = 0;
    bool may_redial = true;
    int rounds = 0;
  };

  void connect();
  void opened(Result<Json> tools);
  void drop(Connection* connection, const Error& error);
  void tidy();

  void dispatch(EffectId id);
  void send(EffectId id, const Json& state);
  void answered(EffectId id, Result<Json> response);
  void timed_out(EffectId id);
  void finish(EffectId id, Result<ToolReply> reply);

  os::Loop& loop_;
  os::HttpClient& http_;
  const std::string name_;
  const ServerOptions options_;
  const Listener listener_;
  Catalog catalog_;
  std::optional<Time> failed_at_;

  // New calls use `current_`. The others stay until their last call has ended.
  std::list<Connection> connections_;
  std::list<Connection> closing_;
  Connection* current_ = nullptr;
  bool is_open_ = false;
  bool was_called_ = false;
  os::Timer timer_;  // For opening, then for idleness.
  Done<std::string> looking_;
  std::map<EffectId, Call> calls_;
};

}  // namespace superagent::mcp
