#include "superagent/os/dialer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/address.hpp"
#include "superagent/os/http_message.hpp"
#include "superagent/os/tcp.hpp"

namespace superagent::os {
namespace {

using Addresses = std::vector<std::string>;
using Use = Destination::Use;

constexpr Duration connect_timeout = 10s;
constexpr Duration handshake_timeout = 30s;

std::string first_set(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') return std::string{trim(value)};
  }
  return {};
}

std::string basic_authorization(const std::string& login) {
  return login.empty() ? "" : "Basic " + base64(login);
}

}  // namespace

// In order, as far as each applies: check the host, connect to it or to the operator's proxy, start
// TLS with that proxy, ask it for a tunnel, start TLS with the host.
class Dialer::Call : public std::enable_shared_from_this<Call> {
 public:
  Call(std::shared_ptr<Dialer> dialer, Destination to, Done<Link> done)
      : dialer_{std::move(dialer)}, to_{std::move(to)}, done_{std::move(done)} {}

  void start() {
    const bool plain = to_.use == Use::http || (to_.use == Use::tunnel && to_.host.port == 80);
    const std::string& proxy = plain ? dialer_->http_proxy_ : dialer_->https_proxy_;
    if (!proxy.empty() && !is_loopback(to_.host.name) &&
        !bypasses_proxy(dialer_->no_proxy_, to_.host)) {
      proxy_ = parse_url(proxy.contains("://") ? proxy : "http://" + proxy);
      if (!proxy_) {
        return give_up("The daemon's own proxy setting is not an http or https URL.",
                       "Correct http_proxy and https_proxy.");
      }
    }
    if (proxy_ && !to_.public_only) return look_up(proxy_->host.name, &Call::connect);
    look_up(to_.host.name, &Call::check);
  }

 private:
  template <class T>
  Done<T> then(void (Call::*next)(T)) {
    return [self = shared_from_this(), next](Result<T> result) {
      if (!result) return self->give_up(result.error().cause, result.error().remedy);
      (*self.*next)(std::move(*result));
    };
  }

  void give_up(std::string cause, std::string remedy) {
    if (proxy_ && to_.public_only) {
      remedy += fmt::format("{}Behind the operator's proxy, \"{}\" may have to be in `network`.",
                            remedy.empty() ? "" : " ", to_.host.entry());
    }
    deadline_.cancel();
    done_(fail(ErrorKind::transient, std::move(cause), std::move(remedy)));
  }

  void look_up(const std::string& name, void (Call::*next)(Addresses)) {
    if (!canonical_address(name)) return resolve(loop_, name, then(next));
    (this->*next)({name});
  }

  void check(Addresses addresses) {
    if (to_.public_only && !std::ranges::all_of(addresses, is_public_address)) {
      return done_(refuse(to_.host.name + " is not a public host."));
    }
    if (!proxy_) return connect(std::move(addresses));
    // Given the name, the operator's proxy would look it up again and might get another answer.
    const auto v4 = std::ranges::find_if(addresses, [](auto& each) { return !each.contains(':'); });
    checked_ = Host{v4 == addresses.end() ? addresses.front() : *v4, to_.host.port};
    look_up(proxy_->host.name, &Call::connect);
  }

  void connect(Addresses addresses) {
    const std::string address = addresses.front();
    addresses.erase(addresses.begin());
    os::connect(loop_, address, (proxy_ ? proxy_->host : to_.host).port, connect_timeout,
                [self = shared_from_this(), addresses](Result<StreamPtr> stream) {
                  if (!stream && !addresses.empty()) return self->connect(addresses);
                  self->then (&Call::on_connected)(std::move(stream));
                });
  }

  void on_connected(StreamPtr stream) {
    if (!proxy_) return on_reached(std::move(stream));
    if (!proxy_->tls) return use_proxy(std::move(stream));
    dialer_->tls_.start(std::move(stream), proxy_->host.name, handshake_timeout,
                        then(&Call::use_proxy));
  }

  void use_proxy(StreamPtr stream) {
    const std::string authorization = basic_authorization(proxy_->login);
    if (to_.use == Use::http && !to_.public_only) return done_(Link{stream, true, authorization});
    HttpHead request{.method = "CONNECT", .target = checked_.value_or(to_.host).authority()};
    request.set("Host", request.target);
    if (!authorization.empty()) request.set("Proxy-Authorization", authorization);
    stream->write(request.serialize(), {});
    deadline_.start(handshake_timeout, [stream] { stream->close(); });
    reader_ = HttpReader::create(loop_, stream);
    reader_->read_response("CONNECT", then(&Call::on_proxy_answer));
  }

  void on_proxy_answer(HttpHead answer) {
    deadline_.cancel();
    if (answer.status / 100 == 2) return on_reached(reader_->into_stream());
    give_up(fmt::format("The operator's proxy answered {} for {}.", answer.status,
                        to_.host.authority()),
            answer.status == 407 ? "Check the user and password in its URL." : "");
  }

  void on_reached(StreamPtr stream) {
    if (to_.use != Use::https) return succeed(std::move(stream));
    dialer_->tls_.start(std::move(stream), to_.host.name, handshake_timeout, then(&Call::succeed));
  }

  void succeed(StreamPtr stream) { done_(Link{std::move(stream)}); }

  std::shared_ptr<Dialer> dialer_;
  Loop& loop_ = dialer_->loop_;
  Destination to_;
  Done<Link> done_;
  std::optional<Url> proxy_;
  std::optional<Host> checked_;
  std::shared_ptr<HttpReader> reader_;
  Timer deadline_{loop_};
};

Dialer::Dialer(Loop& loop)
    : loop_{loop},
      tls_{loop},
      http_proxy_{first_set({"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"})},
      https_proxy_{first_set({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})},
      no_proxy_{first_set({"no_proxy", "NO_PROXY"})} {}

void Dialer::dial(Destination destination, Done<Link> done) {
  const auto call =
      std::make_shared<Call>(shared_from_this(), std::move(destination), std::move(done));
  loop_.post([call] { call->start(); });
}

}  // namespace superagent::os
