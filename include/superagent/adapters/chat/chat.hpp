#pragma once

#include <memory>
#include <string>
#include <vector>

#include "superagent/os/loop.hpp"
#include "superagent/ports/source.hpp"

// All that chat services have in common: staying connected, catching up, threads and audiences.
namespace superagent::chat {

struct Options {
  std::vector<std::string> chats;  // Where the team talks. Direct messages need no entry.
  std::vector<std::string> allow;
  Duration ping_interval = 10s;
  Duration retry_base = 1s;
};

class Service;

// The loop must not run again once the source is destroyed.
std::unique_ptr<Source> make_source(os::Loop& loop, std::unique_ptr<Service> service,
                                    Options options);

}  // namespace superagent::chat
