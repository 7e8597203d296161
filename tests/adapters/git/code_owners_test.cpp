#include "code_owners.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"

namespace superagent::git {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<std::string> owners(const std::string& rules, const std::string& path) {
  return owners_of(rules, {{.path = path}});
}

TEST(CodeOwners, TheLastRuleThatMatchesCounts) {
  const std::string rules =
      "\xEF\xBB\xBF* @all\r\n\r\n*.js\t@js # Not @this.\r\ndocs/* @docs me@example.com\r\n"
      "apps/ @apps\r\n/apps/free\r\nmy\\ notes @notes";
  EXPECT_THAT(owners(rules, "a/b.c"), ElementsAre("all"));
  EXPECT_THAT(owners(rules, "a/b.js"), ElementsAre("js"));
  EXPECT_THAT(owners(rules, "docs/a.md"), ElementsAre("docs"));
  EXPECT_THAT(owners(rules, "docs/deep/a.md"), ElementsAre("all"));
  EXPECT_THAT(owners(rules, "x/apps/y/z"), ElementsAre("apps"));
  EXPECT_THAT(owners(rules, "apps/free/z"), IsEmpty());
  EXPECT_THAT(owners(rules, "my notes"), ElementsAre("notes"));
}

TEST(CodeOwners, OfPublicRepositories) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto in = [](const char* file, const char* path) {
    return owners(testing::read_file(testing::shared_data / "codeowners" / file), path);
  };
  EXPECT_THAT(in("astral-sh-ruff.txt", "crates/ty_test/src/lib.rs"),
              ElementsAre("astral-sh/ty_notified"));
  EXPECT_THAT(in("astral-sh-ruff.txt", "crates/ty_ide/Cargo.toml"), IsEmpty());
  EXPECT_THAT(in("nodejs-nodejs.org.txt", "apps/site/turbo.json"),
              ElementsAre("nodejs/nodejs-website", "nodejs/web-infra"));
  EXPECT_THAT(in("datadog-dd-trace-js.txt", "packages/dd-trace/src/appsec/index.js"),
              ElementsAre("DataDog/dd-trace-js", "DataDog/asm-js"));
}

}  // namespace
}  // namespace superagent::git
