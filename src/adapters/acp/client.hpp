#pragma once

#include "journal.hpp"
#include "superagent/adapters/rpc/peer.hpp"
#include "superagent/domain/message.hpp"

namespace superagent::acp {

// Our side of one ACP session.
class Client {
 public:
  struct Setup {
    std::string tool_server;  // A bash command that speaks MCP on its standard input and output.
    Duration stall{};         // No wait for the agent is longer than this.
    std::function<void()> on_update;
    // Not for a turn that we cancelled. `whole` unless it stopped at a limit or refused.
    std::function<void(bool whole)> on_turn_end;
    // The cause starts with "It ". This may destroy the client.
    std::function<void(const std::string& cause)> on_failure;
  };

  Client(os::Loop& loop, Journal& journal, Setup setup);

  void connect(os::StreamPtr stream);

  // Starts a turn with this as soon as it can, cancelling the present one.
  void say(const std::string& text, const std::vector<Image>& images);
  void cancel();

  bool is_cancelling() const { return state_ == State::cancelling; }
  // A turn is under way, or will be.
  bool has_work() const { return state_ == State::working || !text_.empty(); }

 private:
  enum class State { starting, idle, working, cancelling };

  void ask(const std::string& method, const Json& params, void (Client::*next)(const Json&));
  void on_initialized(const Json& result);
  void on_session(const Json& result);
  void prompt();
  void on_turn_end(Result<Json> response);
  void on_request(const Json& id, const std::string& method, const Json& params);
  void fail(const std::string& cause) const;

  os::Loop& loop_;
  Journal& journal_;
  Setup setup_;
  os::Timer deadline_;
  std::unique_ptr<rpc::Peer> peer_;
  State state_ = State::starting;
  std::string session_;
  bool takes_images_ = false;
  std::string text_;  // Not yet sent.
  std::vector<Image> images_;
};

}  // namespace superagent::acp
