#include "sandbox.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>
#include <utility>

#include "diagnosis.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

// How long a hand may take to start, or to answer `stop`.
constexpr Duration patience = 60s;
constexpr Duration time_to_exit = 10s;
// A hand that lets this many frames pile up has stopped reading.
constexpr std::size_t max_unsent_frames = 50'000;

os::Command hand_command(const std::filesystem::path& hand) {
  const char* path = std::getenv("PATH");
  return {.arguments = {hand},
          .env = {{"PATH", path != nullptr ? path : "/usr/bin:/bin"}},
          .clear_env = true};
}

}  // namespace

std::string Ending::describe() const {
  return exit_code ? fmt::format("exited with code {}", *exit_code) : reason;
}

Sandbox::~Sandbox() {
  abandon_connections();
  if (hand_) hand_->stdio()->close();
}

void Sandbox::start(const std::filesystem::path& hand, const wire::Setup& setup, Done<> done) {
  auto child = os::Child::start(loop_, hand_command(hand),
                                [this](const os::Exit& exit) { on_exit(exit.errors); });
  if (!child) {
    state_ = State::gone;
    return post<void>(std::move(done), fail(ErrorKind::needs_operator, child.error().cause,
                                            "Build or install superagent-hand beside superagent."));
  }
  hand_ = std::move(*child);
  started_ = std::move(done);
  listener_count_ = setup.listeners.size();
  alarm_.start(patience, [this] { give_up("the hand did not answer"); });
  send(wire::Kind::hello, 0, wire::version);
  send(wire::Kind::setup, 0, wire::encode(setup));
  read_frames();
}

Sandbox::TaskId Sandbox::run(Task task, Done<Ending> done) {
  const TaskId id = last_task_ += 2;
  const auto request = wire::encode(std::exchange(task.run, {}));
  if (request.size() > wire::max_request) {
    post<Ending>(std::move(done), refuse("The request is larger than 16 MB."));
    return id;
  }
  if (state_ == State::gone) {
    post(std::move(done), ending_of_the_lost());
    return id;
  }
  send(wire::Kind::run, id, request);
  auto& running = tasks_.try_emplace(id, loop_, std::move(task), std::move(done)).first->second;
  if (const auto timeout = running.task.timeout; timeout > 0ms) {
    running.timer.start(timeout, [this, id, timeout] {
      stop(id, fmt::format("timed out after {:g} s", static_cast<double>(timeout.count()) / 1000));
    });
  }
  return id;
}

void Sandbox::stop(TaskId task, std::string reason) {
  const auto found = tasks_.find(task);
  if (found == tasks_.end() || !found->second.stop_reason.empty()) return;
  found->second.stop_reason = std::move(reason);
  found->second.timer.start(patience, [this] { give_up("the hand did not stop a job"); });
  send(wire::Kind::stop, task);
}

void Sandbox::listen(const wire::Listener& listener) {
  ++listener_count_;
  send(wire::Kind::listen, 0, wire::encode(listener));
}

void Sandbox::close() {
  if (state_ >= State::closing) return;
  state_ = State::closing;
  closed_ = true;
  // After a hang-up, unlike after a kill, bubblewrap exits only when the sandbox is empty.
  hand_->stdio()->finish();
  alarm_.start(time_to_exit, [this] { hand_->signal(SIGKILL); });
}

void Sandbox::when_gone(std::function<void()> then) {
  if (state_ == State::gone) return loop_.post(lifetime_.guard(std::move(then)));
  mourners_.push_back(std::move(then));
}

void Sandbox::send(wire::Kind kind, std::uint32_t stream, std::string_view payload) {
  if (state_ >= State::closing) return;
  if (++unsent_frames_ > max_unsent_frames) return give_up("the hand has stopped reading");
  std::string bytes;
  wire::append_frame(bytes, {kind, stream, payload});
  hand_->stdio()->write(std::move(bytes),
                        lifetime_.guard([this](const Result<>&) { --unsent_frames_; }));
}

void Sandbox::read_frames() {
  hand_->stdio()->read(lifetime_.guard([this](const Result<std::string_view>& bytes) {
    if (state_ > State::closing) return;
    if (!bytes || bytes->empty()) {
      return alarm_.start(time_to_exit, [this] { give_up("the hand hung up"); });
    }
    decoder_.feed(*bytes);
    while (const auto frame = decoder_.next()) {
      if (!receive(*frame)) return give_up("the hand broke the protocol");
    }
    if (decoder_.broken()) return give_up("the hand broke the protocol");
    read_frames();
  }));
}

bool Sandbox::receive(const wire::Frame& frame) {
  if (state_ < State::up) return receive_handshake(frame);
  if (frame.stream % 2 == 1) return receive_for_task(frame);
  if (state_ != State::up) return true;
  if (frame.kind == wire::Kind::accepted) return accept(frame);
  if (frame.kind == wire::Kind::attached) return attach(frame);
  const auto found = connections_.find(frame.stream);
  // The frame may have crossed our `close`.
  if (found == connections_.end()) return frame.stream != 0 && frame.stream <= last_connection_;
  return found->second.lock()->receive(frame);
}

bool Sandbox::receive_handshake(const wire::Frame& frame) {
  if (frame.kind != (state_ == State::greeting ? wire::Kind::hello : wire::Kind::ready)) {
    return false;
  }
  if (state_ == State::starting) {
    state_ = State::up;
    alarm_.cancel();
    post<void>(std::exchange(started_, {}), {});
  } else if (frame.payload == wire::version) {
    state_ = State::starting;
  } else {
    give_up(fmt::format("the hand is of another version (\"{}\", not \"{}\")",
                        first_words(valid_utf8(frame.payload), 40), wire::version));
  }
  return true;
}

bool Sandbox::receive_for_task(const wire::Frame& frame) {
  const auto found = tasks_.find(frame.stream);
  if (found == tasks_.end()) return false;
  auto& running = found->second;
  if (frame.kind == wire::Kind::data) {
    receive_output(frame.stream, running, frame.payload);
    return true;
  }
  const auto ended = wire::decode<wire::Ended>(frame.payload);
  if (frame.kind != wire::Kind::ended || !ended || ended->exit_code < 0 || ended->exit_code > 255) {
    return false;
  }
  Ending ending{.missed = ended->missed};
  // Cut output must not pass for a success, even if the program ended before it could be stopped.
  if (running.received > running.task.max_output ||
      (ended->reason == wire::stopped && !running.stop_reason.empty())) {
    ending.reason = running.stop_reason;
  } else if (!ended->reason.empty()) {
    ending.reason = clip(valid_utf8(ended->reason), 200);
  } else {
    ending.exit_code = static_cast<int>(ended->exit_code);
  }
  post<Ending>(std::move(running.done), std::move(ending));
  tasks_.erase(found);
  return true;
}

void Sandbox::receive_output(TaskId id, Running& running, std::string_view bytes) {
  const auto limit = running.task.max_output;
  if (running.received <= limit) running.task.on_output(bytes);
  running.received += bytes.size();
  if (running.received > limit) {
    stop(id, fmt::format("killed for printing more than {} MB", limit >> 20));
  }
  running.uncredited += bytes.size();
  if (running.uncredited < wire::max_data) return;
  send(wire::Kind::credit, id, wire::encode(std::exchange(running.uncredited, 0)));
}

bool Sandbox::accept(const wire::Frame& frame) {
  const auto listener = wire::decode<std::size_t>(frame.payload);
  if (!listener || *listener >= listener_count_ || frame.stream <= last_connection_ ||
      connections_.size() >= wire::max_connections) {
    return false;
  }
  accept_(*listener, open_connection(frame.stream));
  return true;
}

bool Sandbox::attach(const wire::Frame& frame) {
  const auto found = tasks_.find(wire::decode<TaskId>(frame.payload).value_or(0));
  if (found == tasks_.end() || !found->second.task.on_attached ||
      frame.stream <= last_connection_) {
    return false;
  }
  std::exchange(found->second.task.on_attached, {})(open_connection(frame.stream));
  return true;
}

std::shared_ptr<Connection> Sandbox::open_connection(std::uint32_t stream) {
  last_connection_ = stream;
  auto connection =
      std::make_shared<Connection>(loop_, [this, stream](wire::Kind kind, std::string_view bytes) {
        if (kind == wire::Kind::close) connections_.erase(stream);
        send(kind, stream, bytes);
      });
  connections_.emplace(stream, connection);
  return connection;
}

void Sandbox::give_up(std::string cause) {
  if (state_ >= State::broken) return;
  state_ = State::broken;
  fault_ = std::move(cause);
  hand_->signal(SIGKILL);
}

void Sandbox::on_exit(const std::string& errors) {
  state_ = State::gone;
  alarm_.cancel();
  if (fault_.empty()) fault_ = errors.empty() ? "the hand has ended" : valid_utf8(errors);
  abandon_connections();
  if (started_) {
    post<void>(std::exchange(started_, {}),
               std::unexpected{explain_failed_start(fault_, apparmor_restricts_namespaces())});
  }
  for (auto& [id, running] : tasks_) post(std::move(running.done), ending_of_the_lost());
  tasks_.clear();
  for (auto& mourner : std::exchange(mourners_, {})) when_gone(std::move(mourner));
}

void Sandbox::abandon_connections() {
  for (const auto& [stream, weak] : std::exchange(connections_, {})) {
    if (const auto connection = weak.lock()) connection->abandon();
  }
}

Result<Ending> Sandbox::ending_of_the_lost() const {
  if (closed_) return Ending{.reason = std::string{wire::stopped}, .closed = true};
  return fail(ErrorKind::uncertain, "The sandbox was lost: " + first_words(fault_, 300) + ".");
}

}  // namespace superagent::machine
