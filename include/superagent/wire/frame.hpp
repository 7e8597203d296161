#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How the daemon and a hand talk over the hand's standard input and output.
namespace superagent::wire {

// The payload of `hello`. Any change to frames or messages needs a new number.
inline constexpr std::string_view version = "superagent-hand 8";

// The daemon numbers its streams with odd numbers, the hand with even ones. The input and output of
// an attached program have a stream of their own, like a connection.
constexpr std::uint32_t attached_stream(std::uint32_t program) { return program + 2; }

enum class Kind : std::uint8_t {
  hello,     // The first frame each way.
  setup,     // To the hand, second: Setup.
  ready,     // From the hand: the sandbox stands.
  run,       // To the hand: Run. Opens a stream for the program's output.
  stop,      // To the hand: end that program and its descendants.
  ended,     // From the hand: Ended. The last frame of a program's stream.
  listen,    // To the hand: one more Listener, which gets the next index.
  accepted,  // From the hand: the index of a listener. Opens a stream for the connection.
  resize,    // To the hand, on an attached stream: Window.
  beat,      // To the hand, which sends one back: the link is alive.
  data,
  credit,  // A number: the sender has passed on that many bytes of `data`.
  finish,  // No more `data` in this direction.
  close,   // The last frame of a connection's stream, from either side.
};

// A sender has at most `window` bytes of a stream's data on the way that are not yet credited.
inline constexpr std::size_t window = std::size_t{256} << 10;
inline constexpr std::size_t max_data = std::size_t{64} << 10;
inline constexpr std::size_t max_request = std::size_t{16} << 20;
inline constexpr std::size_t max_connections = 128;

// A frame is its kind, its stream, the size of its payload, and the payload.
inline constexpr std::size_t header_size = 9;

struct Frame {
  Kind kind;
  std::uint32_t stream;
  std::string_view payload;
};

template <class Unsigned>
void append_number(std::string& bytes, Unsigned number) {
  for (std::size_t index = 0; index < sizeof number; ++index) {
    bytes += static_cast<char>(number >> (8 * index));
  }
}

template <class Unsigned>
Unsigned number_at(std::string_view bytes, std::size_t offset) {
  Unsigned number = 0;
  for (std::size_t index = 0; index < sizeof number; ++index) {
    number |= Unsigned{static_cast<unsigned char>(bytes[offset + index])} << (8 * index);
  }
  return number;
}

inline void append_frame(std::string& bytes, const Frame& frame) {
  bytes += static_cast<char>(frame.kind);
  append_number(bytes, frame.stream);
  append_number(bytes, static_cast<std::uint32_t>(frame.payload.size()));
  bytes += frame.payload;
}

// Cuts a byte stream into frames.
class Decoder {
 public:
  explicit Decoder(std::size_t max_payload) : max_payload_{max_payload} {}

  void feed(std::string_view bytes) { buffer_ += bytes; }

  // The payload is valid until the next call of `next` or `feed`.
  std::optional<Frame> next() {
    if (broken() || missing() > 0) {
      buffer_.erase(0, start_);
      start_ = 0;
      if (buffer_.empty() && buffer_.capacity() > window) buffer_.shrink_to_fit();
      return std::nullopt;
    }
    const Frame frame{static_cast<Kind>(rest()[0]), number_at<std::uint32_t>(rest(), 1),
                      rest().substr(header_size, payload_size())};
    start_ += header_size + frame.payload.size();
    return frame;
  }

  // The next frame is of no known kind, or too large. There is no way past it.
  bool broken() const {
    if (rest().empty()) return false;
    return static_cast<Kind>(rest()[0]) > Kind::close || payload_size() > max_payload_;
  }

  // How many more bytes can be fed without passing the end of the next frame.
  std::size_t missing() const {
    const auto needed = header_size + payload_size();
    return needed > rest().size() ? needed - rest().size() : 0;
  }

 private:
  std::string_view rest() const { return std::string_view{buffer_}.substr(start_); }
  std::size_t payload_size() const {
    return rest().size() < header_size ? 0 : number_at<std::uint32_t>(rest(), 5);
  }

  std::size_t max_payload_;
  std::string buffer_;
  std::size_t start_ = 0;
};

}  // namespace superagent::wire
