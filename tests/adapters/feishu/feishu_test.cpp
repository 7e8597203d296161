#include <gmock/gmock.h>

#include "frames.hpp"
#include "messages.hpp"
#include "superagent/base/json.hpp"
#include "support/property.hpp"

namespace superagent::feishu {
namespace {

const Bot bot{"cli_1", "ou_bot", "applink.feishu.cn"};

chat::Message received(const std::string& type, const std::string& content) {
  Json event = parse_json(R"({"header": {"event_type": "im.message.receive_v1"}, "event": {
      "sender": {"sender_id": {"open_id": "ou_maya"}, "sender_type": "user"},
      "message": {"message_id": "om_2", "root_id": "om_1", "chat_id": "oc_1", "chat_type": "group",
                  "create_time": "1609073151345", "mentions": [
          {"key": "@_user_1", "id": {"open_id": "ou_sam"}, "name": "@_user_10"},
          {"key": "@_user_10", "id": {"open_id": "ou_bot"}, "name": "助手"}]}}})");
  event["event"]["message"].update({{"message_type", type}, {"content", content}});
  return message_of_event(event, bot).value();
}

TEST(Messages, HaveTheirPlaceholdersResolvedOnce) {
  const auto message = received("text", R"({"text": "@_user_10 停止 @_user_7"})");
  EXPECT_EQ(message.text, "@助手 停止 @_user_7");
  EXPECT_EQ(message.words, " 停止 @_user_7");
  EXPECT_EQ(message.addressee, Addressee::agent);
  EXPECT_EQ(message.place.root, "om_1");
  EXPECT_EQ(message.created_at, Time{1609073151345ms});

  const auto aside = received("text", R"({"text": "@_user_1 hi"})");
  EXPECT_EQ(aside.text, "@@_user_10 (ou_sam) hi");
  EXPECT_EQ(aside.addressee, Addressee::others);
  EXPECT_EQ(received("text", R"({"text": "@_all hi"})").addressee, Addressee::nobody);
}

TEST(Messages, OfOtherTypesAreReadable) {
  const auto post = received("post", R"({"title": "Bug", "content": [
      [{"tag": "at", "user_id": "@_user_10"}, {"tag": "text", "text": " see "},
       {"tag": "a", "text": "this", "href": "https://a.example"}],
      [{"tag": "img", "image_key": "img_1"}], [{"tag": "code_block", "text": "x = 1"}]]})");
  EXPECT_EQ(post.text, "Bug\n@助手 see this (https://a.example)\n[file: image]\n```\nx = 1\n```\n");
  EXPECT_EQ(post.addressee, Addressee::agent);
  EXPECT_EQ(received("file", R"({"file_name": "a.log"})").text, "[file: a.log]");
  for (const char* broken : {"{", "[]", "7", R"({"content": [7, [null]], "zh_cn": 1})"}) {
    EXPECT_EQ(received("post", broken).addressee, Addressee::nobody);
  }
}

TEST(Messages, AreComparedWithAPostByTheirWords) {
  const auto post = received("post", R"({"content": [[{"tag": "text", "text": "All done."}]]})");
  EXPECT_TRUE(shows(post, "All **done**."));
  EXPECT_FALSE(shows(post, "All done. Or not."));
}

using Headers = std::map<std::string, std::string>;

PROPERTY(Frames, SurviveEncoding,
         (std::uint64_t id, std::int32_t service, bool is_data, const Headers& headers,
          const std::string& payload)) {
  const Frame frame{id, id / 2, service, is_data, headers, payload};
  const auto bytes = encode(frame);
  RC_ASSERT(decode(bytes) == frame);
  RC_ASSERT(!decode(bytes.substr(0, bytes.size() - 1)));
  std::ignore = decode(payload);
}

Frame part(const std::string& id, std::size_t index, std::size_t count, std::string payload) {
  return {.headers = {{"message_id", id},
                      {"seq", std::to_string(index)},
                      {"sum", std::to_string(count)}},
          .payload = std::move(payload)};
}

PROPERTY(Frames, AreAssembledInAnyOrder,
         (const std::vector<std::string>& pieces, std::size_t start)) {
  Assembler assembler;
  std::string whole;
  for (const auto& piece : pieces) whole += piece;
  for (std::size_t sent = 1; sent <= pieces.size(); ++sent) {
    const auto index = (start % pieces.size() + sent) % pieces.size();
    RC_ASSERT(!assembler.add(part("other", 0, 2, "x")));
    const auto result = assembler.add(part("ours", index, pieces.size(), pieces[index]));
    RC_ASSERT((sent == pieces.size() ? result == whole : !result));
  }
}

TEST(Frames, ThatNeverCompleteAreDropped) {
  Assembler assembler;
  for (int id = 0; id < 20; ++id)
    assembler.add(part(std::to_string(id), 0, 2, std::string(1 << 20, 'x')));
  EXPECT_FALSE(assembler.add(part("0", 1, 2, "")));
  EXPECT_TRUE(assembler.add(part("19", 1, 2, "")));
}

}  // namespace
}  // namespace superagent::feishu
