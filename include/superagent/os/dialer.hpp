#pragma once

#include "superagent/os/tls.hpp"
#include "superagent/os/url.hpp"

namespace superagent::os {

struct Destination {
  Host host;
  bool public_only = true;
  enum class Use { tunnel, http, https } use = Use::tunnel;
};

struct Link {
  StreamPtr stream;
  // If so, `stream` ends at the operator's proxy, which wants whole URLs and `authorization`.
  bool is_proxy = false;
  std::string authorization;
};

// Opens connections, through the operator's own proxy where the environment says so.
class Dialer : public std::enable_shared_from_this<Dialer> {
 public:
  explicit Dialer(Loop& loop);

  // The error is `permanent` only if the host had to be public and is not.
  void dial(Destination destination, Done<Link> done);

 private:
  class Call;

  Loop& loop_;
  TlsClient tls_;
  std::string http_proxy_;
  std::string https_proxy_;
  std::string no_proxy_;
};

}  // namespace superagent::os
