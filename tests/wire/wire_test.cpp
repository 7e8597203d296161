#include "superagent/wire/messages.hpp"
#include "support/property.hpp"

namespace superagent::wire {
namespace {

using Strings = std::vector<std::string>;

PROPERTY(Frames, SurviveAnySplitting, (const Strings& payloads, std::uint32_t stream)) {
  std::string bytes;
  for (const auto& payload : payloads) append_frame(bytes, {Kind::data, stream, payload});
  const auto step = *rc::gen::inRange<std::size_t>(1, 40);
  Decoder decoder{max_data};
  Strings received;
  for (std::size_t place = 0; place < bytes.size(); place += step) {
    decoder.feed(std::string_view{bytes}.substr(place, step));
    while (const auto frame = decoder.next()) {
      RC_ASSERT(frame->stream == stream);
      received.emplace_back(frame->payload);
    }
  }
  RC_ASSERT(received == payloads);
}

TEST(Frames, TooLargeOrUnknownAreRefusedAtTheHeader) {
  std::string large;
  append_frame(large, {Kind::data, 1, "12345"});
  for (const std::string& start : {large.substr(0, header_size), std::string{"Welcome"}}) {
    Decoder decoder{4};
    decoder.feed(start);
    EXPECT_FALSE(decoder.next());
    EXPECT_TRUE(decoder.broken());
  }
}

PROPERTY(Messages, DecodeOnlyWhenWhole, (const Strings& arguments, const std::string& input)) {
  const auto bytes = encode(Run{.arguments = arguments, .input = input});
  const auto run = decode<Run>(bytes);
  RC_ASSERT(run->arguments == arguments);
  RC_ASSERT(run->input == input);
  RC_ASSERT(!decode<Run>(bytes.substr(0, *rc::gen::inRange<std::size_t>(0, bytes.size()))));
  RC_ASSERT(!decode<Run>(bytes + "x"));
}

TEST(Messages, NumbersMustFitTheirField) {
  EXPECT_EQ(decode<bool>(encode(1)), true);
  EXPECT_EQ(decode<bool>(encode(2)), std::nullopt);
}

TEST(Messages, ClaimedSizesAreNotBelieved) {
  EXPECT_FALSE(decode<Strings>(encode(SIZE_MAX)));
  EXPECT_FALSE(decode<std::string>(encode(SIZE_MAX)));
}

}  // namespace
}  // namespace superagent::wire
