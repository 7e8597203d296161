#include "superagent/os/http_server.hpp"

#include <set>

#include "superagent/base/text.hpp"
#include "superagent/os/http_message.hpp"
#include "superagent/os/tcp.hpp"
#include "superagent/os/weakly.hpp"

namespace superagent::os {
namespace {

constexpr std::size_t max_connections = 1024;
// For each of: sending a whole request, and taking a whole response.
constexpr Duration patience = 60s;

std::string refusal(int status, const std::string& text) {
  return serialize({status, {{"Content-Type", "text/plain"}}, text + "\n"});
}

class Connection;

// Outlives a server that its own handler destroys.
struct Shared {
  Loop& loop;
  std::size_t max_body;
  HttpServer::Handler handler;
  std::set<std::shared_ptr<Connection>> connections;
};

// Owned by the server alone, so that nothing is called once that is gone.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(const std::shared_ptr<Shared>& server, StreamPtr stream)
      : server_{server},
        stream_{std::move(stream)},
        reader_{HttpReader::create(server->loop, stream_)},
        deadline_{server->loop} {}

  ~Connection() {
    if (stream_) stream_->close();
  }

  void await_request() {
    deadline_.start(patience, [this] { drop(); });
    reader_->read_request(weakly(this, &Connection::on_head));
  }

 private:
  void on_head(Result<HttpHead> head) {
    if (!head) return on_error(head.error());
    if (head->content_length > server_->max_body) return refuse_body();
    keep_alive_ = head->keep_alive;
    head_only_ = head->method == "HEAD";
    request_ = {.method = head->method, .target = head->target};
    for (const auto& [name, value] : head->fields) add_header(request_.headers, name, value);
    if (!head->has_body) return handle();
    if (equal_ignoring_case(head->get("Expect"), "100-continue")) {
      stream_->write(HttpHead{.status = 100}.serialize(), {});
    }
    reader_->read_body(weakly(this, &Connection::on_piece));
  }

  void on_piece(Result<std::string> piece) {
    if (!piece) return on_error(piece.error());
    if (piece->empty()) return handle();
    if (request_.body.size() + piece->size() > server_->max_body) return refuse_body();
    request_.body += *piece;
    reader_->read_body(weakly(this, &Connection::on_piece));
  }

  void handle() {
    deadline_.cancel();
    if (const auto wish = request_.headers.find("upgrade"); wish != request_.headers.end()) {
      request_.switch_protocols = [this, protocol = wish->second] { return switch_to(protocol); };
    }
    server_->handler(std::move(request_), weakly(this, &Connection::respond));
  }

  StreamPtr switch_to(const std::string& protocol) {
    const HttpHead head{.status = 101,
                        .fields = {{"Connection", "Upgrade"}, {"Upgrade", protocol}}};
    std::exchange(stream_, {})->write(head.serialize(), {});
    auto connection = reader_->into_stream();
    drop();
    return connection;
  }

  void respond(HttpResponse response) {
    if (!stream_) return;
    std::string bytes = serialize(response, head_only_, keep_alive_);
    if (!keep_alive_) return end_with(std::move(bytes));
    deadline_.start(patience, [this] { drop(); });
    stream_->write(std::move(bytes), weakly(this, &Connection::on_written));
  }

  void on_written(Result<> written) { written ? await_request() : drop(); }

  void on_error(const Error& error) {
    if (error.kind == ErrorKind::uncertain) return drop();
    end_with(refusal(error.kind == ErrorKind::too_large ? 431 : 400, error.message()));
  }

  void refuse_body() {
    end_with(
        refusal(413, "The body is larger than " + std::to_string(server_->max_body) + " bytes."));
  }

  void end_with(std::string bytes) {
    send_and_close(server_->loop, std::exchange(stream_, {}), std::move(bytes));
    drop();
  }

  void drop() { server_->connections.erase(shared_from_this()); }

  std::shared_ptr<Shared> server_;
  StreamPtr stream_;
  std::shared_ptr<HttpReader> reader_;
  Timer deadline_;
  ServerRequest request_;
  bool keep_alive_ = false;
  bool head_only_ = false;
};

struct Server final : HttpServer {
  explicit Server(Shared state) : shared{std::make_shared<Shared>(std::move(state))} {}
  ~Server() override { shared->connections.clear(); }

  int port() const override { return listener->port(); }

  void accept(StreamPtr stream) const {
    if (shared->connections.size() >= max_connections) {
      // No lingering here: it would hold the descriptors that the limit is meant to save.
      stream->write(refusal(503, "There are too many connections."), {});
      return;
    }
    const auto connection = std::make_shared<Connection>(shared, std::move(stream));
    shared->connections.insert(connection);
    connection->await_request();
  }

  std::shared_ptr<Shared> shared;
  std::unique_ptr<Listener> listener;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::listen(Loop& loop, const std::string& address,
                                                       std::size_t max_body, Handler handler) {
  auto server = std::make_unique<Server>(Shared{loop, max_body, std::move(handler)});
  auto listener = Listener::open(
      loop, address, [self = server.get()](StreamPtr stream) { self->accept(std::move(stream)); });
  if (!listener) return std::unexpected{listener.error()};
  server->listener = std::move(*listener);
  return server;
}

}  // namespace superagent::os
