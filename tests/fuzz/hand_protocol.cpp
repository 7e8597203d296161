// Any bytes from a hand or to it: frames, the messages in them, and a job's output.
#include "fuzz.hpp"
#include "readable.hpp"
#include "superagent/base/text.hpp"
#include "superagent/wire/messages.hpp"

namespace superagent::fuzz {
namespace {

template <class Message>
void check_message(std::string_view payload) {
  const auto message = wire::decode<Message>(payload);
  require(!message || wire::encode(*message) == payload, "a message has one encoding");
}

void check_payload(std::string_view payload) {
  check_message<wire::Setup>(payload);
  check_message<wire::Run>(payload);
  check_message<wire::Ended>(payload);
  check_message<wire::FileCall>(payload);
  const auto text = machine::readable(payload);
  require(valid_utf8(text) == text && !text.contains('\x1b'), "output becomes plain text");
}

}  // namespace

void try_input(std::string_view input) {
  check_payload(input);
  wire::Decoder decoder{wire::max_data};
  std::string framed;
  in_pieces(input, [&](std::string_view piece) {
    decoder.feed(piece);
    while (const auto frame = decoder.next()) {
      check_payload(frame->payload);
      wire::append_frame(framed, *frame);
    }
  });
  require(input.starts_with(framed), "frames hold the bytes that came");
  require(decoder.broken() || decoder.missing() > 0, "no whole frame is held back");
}

}  // namespace superagent::fuzz
