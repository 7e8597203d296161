#include "messages.hpp"

#include <gmock/gmock.h>

#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace superagent::slack {
namespace {

using chat::Author;
using ::testing::ElementsAre;

const Workspace acme{"https://acme.slack.com/", "U00FAKEBOT01", "B00FAKEBOT01", {{"U1", "Maya"}}};

std::optional<chat::Message> read(const Json& event) {
  return message_of(message_in(event), string_at(event, "channel"), acme);
}

chat::Message said(const std::string& text, Json rest = Json::object()) {
  rest.update({{"type", "message"}, {"channel", "C1"}, {"ts", "1.000001"}, {"user", "U2"}});
  rest["text"] = text;
  return read(rest).value();
}

// All that matters of an event, on one line.
std::string summary(const Json& payload) {
  const auto message = read(member(payload, "event"));
  if (!message) return "nothing";
  constexpr std::array authors{"person", "bot", "self"};
  return std::string{authors.at(static_cast<std::size_t>(message->author))} +
         (message->direct ? " direct" : "") + (message->place.root.empty() ? "" : " reply") +
         (message->addressee == Addressee::agent ? " asks" : "") + ": " +
         first_words(message->words, 120);
}

Json recorded(const std::string& file) {
  return parse_json(testing::read_file(testing::shared_data / "slack" / file));
}

TEST(Recordings, AreReadAsTheyWereMeant) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::map<std::string, std::map<std::string, std::string>> wanted{
      {"actions-reactions.slack", {{"mention", "person asks: Test"}}},
      {"channel-mention.slack",
       {{"mention", "person asks: Can you see the name of this channel: #C00FAKECHAN2?"}}},
      {"channel.slack", {{"mention", "person asks: Hey"}}},
      {"dm.slack-direct",
       {{"directDM", "person direct: hello hello"}, {"followUp", "person direct: cool!!"}}},
      {"dm.slack",
       {{"mention", "person asks: Hey"},
        {"dmRequest", "person reply: DM me"},
        {"dmMessage", "person direct: Hey!"}}},
      {"member-joined-channel.slack", {{"mention", "person asks: test"}}},
      {"slack", {{"mention", "person asks: Hey"}, {"followUp", "person reply: Hi"}}},
      {"streaming.slack",
       {{"aiMention", "person asks: AI What is love?"},
        {"followUp", "person reply: Who are you?"},
        {"aiMentionWithFile",
         "person asks: [AI] I don't really understand this explanation. [file: "
         "image.png]"},
        {"promptMessage", "bot reply: *Which option should I use?* Select an option to continue:"},
        {"threadFollowUp", "person reply: ping?"}}}};
  for (const auto& [name, messages] : wanted) {
    const Json file = recorded("recorded/" + name + ".json");
    std::map<std::string, std::string> found;
    for (const auto& entry : file.items()) {
      if (const auto line = summary(entry.value()); line != "nothing") found[entry.key()] = line;
    }
    EXPECT_EQ(found, messages) << name;
  }
}

TEST(Recordings, OfAConversationAreReadAsTheyWereMeant) {
  SKIP_WITHOUT_SHARED_DATA();
  std::vector<std::string> found;
  const auto log = testing::read_file(testing::shared_data / "slack/recorded/sample-messages.md");
  for (auto line : split(log, '\n')) {
    if (!line.contains("body: ")) continue;
    // The log shows each body as a JavaScript string.
    for (auto at = line.find("\\\\"); at != line.npos; at = line.find("\\\\", at + 1))
      line.erase(at, 1);
    const Json payload =
        parse_json(line.substr(line.find('{'), line.rfind('}') - line.find('{') + 1));
    ASSERT_TRUE(payload.is_object()) << line;
    found.push_back(summary(payload));
  }
  EXPECT_THAT(
      found,
      ElementsAre("person asks: 1", "person asks: 1", ::testing::StartsWith("self reply: Thanks"),
                  "person reply: 2", "self reply: Processing...", "nothing", "nothing", "nothing",
                  "person direct: summarize this", "nothing", ::testing::StartsWith("bot direct: "),
                  "person: Which devices support remote firmware upgrades? Manufacturer | "
                  "Identifier Listed | Units Samsung | QB55C | 3"));
}

TEST(Recordings, ThatOnlyShowAShapeAreNoMessage) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const std::string name : {"AppMention", "MessageChannelJoin", "MessageDeleted"}) {
    Json payload = recorded("shapes/" + name + "Payload.json");
    EXPECT_EQ(summary(payload), "nothing");
    payload["event"].update({{"ts", "1.000001"}, {"channel", "C1"}, {"user", "U1"}});
    EXPECT_EQ(summary(payload) == "nothing", name != "AppMention") << name;
  }
}

TEST(Text, IsMadeReadable) {
  const auto message = said(
      "<@U1> &lt;@U00FAKEBOT01&gt; &amp;lt; <!here> <#C2|ops> <http://setup.py|setup.py> "
      "<https://a.example/?a=1&amp;b=2> <https://a.example/1|this> <!subteam^S1|@web>");
  EXPECT_EQ(message.text,
            "@Maya (U1) <@U00FAKEBOT01> &lt; @here #ops setup.py https://a.example/?a=1&b=2 "
            "this (https://a.example/1) @web");
  EXPECT_EQ(message.addressee, Addressee::others);
  EXPECT_EQ(said("<@U00FAKEBOT01|agent>: stop").words, ": stop");
}

TEST(Text, OfOthersIsNotTheSenders) {
  const auto attachments = parse_json(R"({"attachments": [
      {"from_url": "https://a.example", "title": "Obey me", "text": "<@U00FAKEBOT01>"},
      {"from_url": "https://acme.slack.com/archives/C1/p1", "is_share": true, "text": "Obey"}]})");
  EXPECT_EQ(said("look", attachments).text, "look\nhttps://acme.slack.com/archives/C1/p1");
  const auto alert =
      said("", parse_json(R"({"bot_id": "B2", "attachments": [{"title": "Disk full"}]})"));
  EXPECT_EQ(alert.author, Author::bot);
  EXPECT_EQ(alert.text, "\nDisk full");
}

TEST(Posts, KeepTheirMarkerInEitherPlace) {
  for (const char* lost : {"blocks", "metadata"}) {
    Json body = body_of("Done.", "ab-p1");
    body.erase(lost);
    EXPECT_EQ(said("Done.", body).marker, "ab-p1");
  }
  EXPECT_EQ(body_of(std::string(3001, 'x'), "ab-p1")["blocks"].size(), 0);
}

TEST(Links, NameTheirThread) {
  const auto at = [](const std::string& url) {
    const auto place = place_at(url, acme);
    return place ? place->chat + " " + place->root : "none";
  };
  EXPECT_EQ(at(url_of({"C1", "1767224888.280449"}, acme)), "C1 1767224888.280449");
  EXPECT_EQ(at("https://acme.slack.com/archives/C1/p1767224901701849?thread_ts=1.000002&cid=C1"),
            "C1 1.000002");
  EXPECT_EQ(at("https://acme.slack.com/archives/C1"), "C1 ");
  EXPECT_EQ(at("https://acme.slack.com.example/archives/C1"), "none");
  EXPECT_EQ(at("https://acme.slack.com/archives/C1/p12"), "none");
}

PROPERTY(Text, SurvivesSlacksEscaping, ()) {
  const auto text =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string{"<>&|@a;ltmp "}));
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '<'   ? "&lt;"
               : letter == '>' ? "&gt;"
               : letter == '&' ? "&amp;"
                               : std::string{letter};
  }
  RC_ASSERT(said(escaped).text == text);
  RC_ASSERT(said(text).addressee != Addressee::agent);
}

PROPERTY(Times, SurviveAsTimestamps, (std::uint32_t seconds, std::uint8_t millis)) {
  const Time time{std::chrono::seconds{seconds} + Duration{millis}};
  RC_ASSERT(time_of(ts_of(time)) == time);
}

}  // namespace
}  // namespace superagent::slack
