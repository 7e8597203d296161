#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

// The protobuf frames of the long connection.
namespace superagent::feishu {

struct Frame {
  std::uint64_t sequence = 0;
  std::uint64_t log_id = 0;
  std::int32_t service = 0;
  bool is_data = false;  // Otherwise a ping or a pong.
  std::map<std::string, std::string> headers;
  std::string payload;
  std::string new_log_id;

  std::string header(const std::string& name) const;
  bool operator==(const Frame&) const = default;
};

std::optional<Frame> decode(std::string_view bytes);
std::string encode(const Frame& frame);

// A large event comes in several frames, in any order.
class Assembler {
 public:
  // The whole payload, once `frame` completes it.
  std::optional<std::string> add(const Frame& frame);

 private:
  std::map<std::string, std::map<int, std::string>> parts_;
  std::size_t held_bytes_ = 0;
};

}  // namespace superagent::feishu
