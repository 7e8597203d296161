#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "superagent/base/error.hpp"
#include "superagent/os/loop.hpp"

namespace superagent::os {

// A two-way byte stream. It reads only when asked, and a write ends only when the bytes have been
// taken, which gives flow control. Pending calls keep it alive.
class Stream {
 public:
  virtual ~Stream() = default;

  // One read at a time. The bytes are valid during `done`; none means the end.
  virtual void read(Done<std::string_view> done) = 0;
  // Writes go out in order. `done` may be empty.
  virtual void write(std::string bytes, Done<> done) = 0;
  // Ends our direction after the pending writes.
  virtual void finish() = 0;
  // Ends both directions now. Pending calls fail.
  virtual void close() = 0;
};

using StreamPtr = std::shared_ptr<Stream>;

// Takes ownership of a connected socket.
StreamPtr adopt_socket(Loop& loop, int descriptor);

// Copies each way until both have ended or one fails, then closes both. `done` may be empty.
void splice(StreamPtr left, StreamPtr right, Done<> done);

}  // namespace superagent::os
