#include "superagent/adapters/skills/skills.hpp"

#include <gmock/gmock.h>

#include "superagent/base/text.hpp"
#include "support/property.hpp"

namespace superagent::skills {
namespace {

using ::testing::HasSubstr;

std::string read(const std::string& file) {
  const auto skill = read_skill(file, "folder");
  if (!skill) return skill.error().message();
  return *skill ? (*skill)->name + "|" + (*skill)->description : "hidden";
}

TEST(Skill, IsReadAsPeopleSaveIt) {
  for (const char* file : {
           "---\nname: release\ndescription: Cut a release.\n---\nSteps\n---\n",
           "\xEF\xBB\xBF---\r\nname: release\r\ndescription: Cut a release.\r\n---\r\n",
           "\n--- \nName: 'release'\nDescription: >\n  Cut a\n  release.\nmetadata: {a: [1]}\n---",
           "---\nwords: &w \"Cut a release.\"\ndescription: *w\nname: release # short\n---\n",
       }) {
    EXPECT_EQ(read(file), "release|Cut a release.") << file;
  }
  EXPECT_EQ(read("---\ndescription: |\n  One\n  ---\n  two\n---\n"), "folder|One --- two");
  EXPECT_EQ(read("---\ndescription: Deploy.\ndisable-model-invocation: true\n---\n"), "hidden");
}

TEST(Skill, ABadFileSaysWhatIsWrong) {
  EXPECT_THAT(read(""), HasSubstr("no front matter"));
  EXPECT_THAT(read("# Release\n---\n"), HasSubstr("no front matter"));
  EXPECT_THAT(read("---\nname: a\n"), HasSubstr("does not end"));
  EXPECT_THAT(read("---\nname: a\ndescription: Use when: asked\n---\n"),
              HasSubstr("not YAML at line 3"));
  for (const char* matter : {"", "- a\n", "description: [a]\n", "description:\n"}) {
    EXPECT_THAT(read(std::string{"---\n"} + matter + "---\n"), HasSubstr("no `description`"))
        << matter;
  }
}

TEST(Skill, IsBounded) {
  EXPECT_LT(read("---\ndescription: " + std::string(5000, 'x') + "\n---\n").size(), 1040U);
  EXPECT_THAT(read("---\na: " + std::string(4000, '[') + "\n---\n"), HasSubstr("not YAML"));
  EXPECT_THAT(read("---\na: " + std::string(100'000, '[') + "\n---\n"),
              HasSubstr("within 8192 bytes"));
}

PROPERTY(Skill, AnyFrontMatterGivesValidTextOrAnError, (const std::string& description)) {
  const std::string text = read("---\ndescription: " + description + "\n---\n");
  RC_ASSERT(valid_utf8(text) == text && !text.contains('\n'));
}

}  // namespace
}  // namespace superagent::skills
