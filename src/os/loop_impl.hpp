#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/signal_set.hpp>
#include <list>

#include "superagent/os/loop.hpp"

namespace superagent::os {

namespace asio = boost::asio;

struct Loop::Impl {
  struct Context : asio::io_context {
    Context() : asio::io_context{1} {}
    using asio::io_context::shutdown;
  };

  bool closing = false;
  Context context;
  std::list<asio::signal_set> signals;
};

}  // namespace superagent::os
