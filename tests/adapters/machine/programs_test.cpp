// The host's own programs, which need more of it than /usr.
#include "rig.hpp"

namespace superagent::machine {
namespace {

class HostPrograms : public Rig {
 protected:
  static bool lacks(const std::string& name) {
    return !std::filesystem::exists("/usr/bin/" + name);
  }
};

TEST_F(HostPrograms, ChromiumRendersAPageAndReadFileShowsIt) {
  if (lacks("chromium")) GTEST_SKIP() << "Chromium is not installed.";
  EXPECT_THAT(output_of("chromium --version"), StartsWith("Chromium "));
  // Without a font, the two texts would look alike.
  const auto output = output_of(R"(set -e
    for text in one two; do
      echo "<body><script>document.write('$text')</script>" >page.html
      chromium --headless --screenshot=/tmp/$text.png page.html
    done
    ! cmp -s /tmp/one.png /tmp/two.png)");
  EXPECT_LT(output.size(), 1000) << output;
  const auto reply = testing::await<FileReply>(loop, [&](auto done) {
    machine().file(workspace, ReadFile{.path = "/tmp/one.png", .max_bytes = 8000}, done);
  });
  EXPECT_EQ(reply.value().image.value().media_type, "image/png");
}

TEST_F(HostPrograms, MavenStartsWithoutTheHostsSettings) {
  if (lacks("mvn")) GTEST_SKIP() << "Maven is not installed.";
  EXPECT_THAT(output_of("[ ! -e /etc/maven/settings.xml ] && mvn --version"),
              HasSubstr("Java version"));
}

TEST_F(HostPrograms, RubyFindsTheHostsGems) {
  if (lacks("gem")) GTEST_SKIP() << "Ruby is not installed.";
  EXPECT_EQ(output_of("/usr/bin/gem list"), host("HOME=$PWD /usr/bin/gem list") + "\n");
}

}  // namespace
}  // namespace superagent::machine
