#include "superagent/adapters/proxy/proxy.hpp"

#include <set>

#include "exchange.hpp"
#include "superagent/adapters/proxy/caller.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/weakly.hpp"

namespace superagent::proxy {
namespace {

using os::weakly;

constexpr std::size_t max_connections = 4096;
constexpr Duration time_to_first_request = 30s;
// Longer than clients keep an idle connection, so that they close it and not we.
constexpr Duration time_to_next_request = 5min;

struct Policy {
  std::function<Routed(os::HttpHead)> route;
  std::function<void(const std::string&)> on_refusal;
};

// One connection from a sandbox. Every request on it is judged on its own.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Owner = std::set<std::shared_ptr<Connection>>;

  Connection(os::Loop& loop, os::Dialer& dialer, Owner& owner, os::StreamPtr client, Policy policy)
      : loop_{loop},
        dialer_{dialer},
        owner_{owner},
        client_{client, os::HttpReader::create(loop, client)},
        policy_{std::move(policy)} {}

  ~Connection() {
    if (client_.stream) client_.stream->close();
    if (tunnel_) tunnel_->close();
  }

  void await_request(Duration patience) {
    deadline_.start(patience, [this] { drop(); });
    client_.reader->read_request(weakly(this, &Connection::on_request));
  }

  void end_with_caller() {
    if (auto* caller = dynamic_cast<Caller*>(client_.stream.get())) {
      caller->when_closed([weak = weak_from_this()] {
        if (const auto self = weak.lock()) self->drop();
      });
    }
  }

 private:
  void on_request(Result<os::HttpHead> request) {
    deadline_.cancel();
    if (!request) {
      const Error& error = request.error();
      if (error.kind == ErrorKind::uncertain) return drop();
      return turn_away({error.kind == ErrorKind::too_large ? 431 : 400, error.message()});
    }
    expects_continue_ = equal_ignoring_case(request->get("Expect"), "100-continue");
    auto route = policy_.route(std::move(*request));
    if (!route) return turn_away(route.error());
    route_ = std::move(*route);
    dialer_.dial(route_.destination, weakly(this, &Connection::on_link));
  }

  void on_link(Result<os::Link> link) {
    if (!link) {
      if (link.error().kind != ErrorKind::permanent)
        return turn_away({502, link.error().message()});
      return turn_away(refuse_host(route_.destination.host, "is not on the public internet"));
    }
    if (route_.destination.use == os::Destination::Use::tunnel) {
      tunnel_ = link->stream;
      client_.stream->write(os::HttpHead{.status = 200}.serialize(), {});
      return os::splice(client_.reader->into_stream(), tunnel_,
                        weakly(this, &Connection::on_tunnel_end));
    }
    if (expects_continue_) client_.stream->write(os::HttpHead{.status = 100}.serialize(), {});
    exchange_ = std::make_shared<Exchange>(loop_, client_, std::move(route_), std::move(*link),
                                           weakly(this, &Connection::on_exchange_end));
    exchange_->start();
  }

  void on_tunnel_end(Result<>) { drop(); }

  void on_exchange_end(Exchange::Next next) {
    exchange_.reset();
    if (next == Exchange::Next::another_request) return await_request(time_to_next_request);
    if (next == Exchange::Next::close) return end_with({});
    drop();
  }

  void turn_away(const Refusal& refusal) {
    end_with(serialize(refusal));
    if (policy_.on_refusal && !refusal.host_to_list.empty()) {
      policy_.on_refusal(refusal.host_to_list);
    }
  }

  void end_with(std::string bytes) {
    os::send_and_close(loop_, std::exchange(client_.stream, {}), std::move(bytes));
    drop();
  }

  void drop() { owner_.erase(shared_from_this()); }

  os::Loop& loop_;
  os::Dialer& dialer_;
  Owner& owner_;
  Client client_;
  Policy policy_;
  os::Timer deadline_{loop_};
  Route route_;
  bool expects_continue_ = false;
  std::shared_ptr<Exchange> exchange_;
  os::StreamPtr tunnel_;
};

class GuardedProxy final : public Proxy {
 public:
  GuardedProxy(os::Loop& loop, std::map<std::string, Credential> credentials)
      : loop_{loop}, credentials_{std::move(credentials)} {}

  void serve(os::StreamPtr client, Access access) override {
    accept(std::move(client), {std::bind_front(route_by_access, access), access.on_refusal});
  }

  void serve_credential(os::StreamPtr client, const std::string& name) override {
    const auto found = credentials_.find(name);
    if (found == credentials_.end()) {
      return os::send_and_close(loop_, std::move(client),
                                serialize({403, "There is no such credential."}));
    }
    accept(std::move(client), {std::bind_front(route_with_credential, std::cref(found->second))});
  }

 private:
  void accept(os::StreamPtr client, Policy policy) {
    if (connections_.size() >= max_connections) {
      return os::send_and_close(loop_, std::move(client),
                                serialize({503, "The proxy has too many connections."}));
    }
    const auto connection = std::make_shared<Connection>(loop_, *dialer_, connections_,
                                                         std::move(client), std::move(policy));
    connections_.insert(connection);
    connection->end_with_caller();
    connection->await_request(time_to_first_request);
  }

  os::Loop& loop_;
  std::map<std::string, Credential> credentials_;
  std::shared_ptr<os::Dialer> dialer_ = std::make_shared<os::Dialer>(loop_);
  Connection::Owner connections_;
};

}  // namespace

std::unique_ptr<Proxy> make_proxy(os::Loop& loop, std::map<std::string, Credential> credentials) {
  return std::make_unique<GuardedProxy>(loop, std::move(credentials));
}

}  // namespace superagent::proxy
