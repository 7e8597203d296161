// Any bytes from a provider, read as each API's reply.
#include "decoder.hpp"
#include "fuzz.hpp"

namespace superagent::fuzz {
namespace {

using namespace llm;

void check_events(std::string_view input) {
  SseReader reader;
  std::vector<SseEvent> events;
  in_pieces(input, [&](std::string_view piece) {
    for (auto& event : reader.feed(piece)) events.push_back(std::move(event));
  });
  require(events == SseReader{}.feed(input), "events do not depend on where the bytes are cut");
}

void check_reply(std::string_view input, Api api, int status) {
  const Options options{.api = api};
  Decoder decoder{options, Replay::as_given};
  in_pieces(input, [&](std::string_view piece) {
    if (!decoder.settled()) decoder.feed(status, piece);
  });
  const auto reply = decoder.finish(status, {ErrorKind::uncertain, "It broke off."});
  if (!reply) return require(!reply.error().cause.empty(), "an error names its cause");
  require(status == 200, "a refusal is no reply");
  require(!reply->cut_off || reply->message.calls.empty(), "a reply that was cut off has no calls");
  const Usage& usage = reply->usage;
  require(usage.input >= 0 && usage.cached >= 0 && usage.output >= 0, "no usage is negative");
}

}  // namespace

void try_input(std::string_view input) {
  check_events(input);
  for (const Api api : {Api::openai_chat, Api::openai_responses, Api::anthropic}) {
    check_reply(input, api, 200);
  }
  check_reply(input, Api::openai_chat, 400);
}

}  // namespace superagent::fuzz
