#pragma once

#include <list>

#include "superagent/adapters/proxy/caller.hpp"
#include "superagent/wire/messages.hpp"

namespace superagent::machine {

// A connection that a job made to one of its sandbox's listeners, or a program's input and output.
class Connection final : public proxy::Caller, public std::enable_shared_from_this<Connection> {
 public:
  using Send = std::function<void(wire::Kind, std::string_view payload)>;

  Connection(os::Loop& loop, Send send) : loop_{loop}, send_{std::move(send)}, silence_{loop} {}
  ~Connection() override;

  void read(Done<std::string_view> done) override;
  void write(std::string bytes, Done<> done) override;
  void finish() override;
  void close() override;
  void when_closed(std::function<void()> then) override;

  void resize(const wire::Window& window);

  // False if the frame breaks the protocol.
  bool receive(const wire::Frame& frame);
  // The sandbox is gone. Nothing more is sent.
  void abandon();

 private:
  struct Write {
    std::string bytes;
    std::size_t sent = 0;
    Done<> done;
  };

  void advance();
  void advance_read();
  void advance_writes();
  void watch_for_end();

  os::Loop& loop_;
  Send send_;  // Empty once closed.
  os::Timer silence_;
  std::function<void()> closed_;
  std::string unread_;
  Done<std::string_view> reader_;
  std::list<Write> writes_;
  std::size_t credit_ = wire::window;
  bool input_ended_ = false;
  bool finishing_ = false;
  std::shared_ptr<Connection> self_;  // While a call is pending.
};

}  // namespace superagent::machine
