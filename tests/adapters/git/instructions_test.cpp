#include "superagent/domain/instructions.hpp"

#include "instruction_formats.hpp"
#include "scene.hpp"
#include "support/property.hpp"

namespace superagent::git {
namespace {

using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;

class Instructions : public Scene {
 protected:
  void write(const std::string& path, const std::string& text) {
    testing::write_file(root / "person" / path, text);
  }

  void copy(const std::string& sample, const std::string& path) {
    write(path, testing::read_file(testing::shared_data / "instructions" / sample));
  }

  void publish_all() {
    person("git add -A; git commit -qm Instruct; git push -q origin trunk");
    files = checkout().value().instructions;
  }

  std::vector<std::string> given_for(const std::vector<std::string>& paths) const {
    std::vector<std::string> names;
    for (const auto& file : instructions_for(files, paths)) names.push_back(file.path);
    return names;
  }

  std::vector<InstructionFile> files;
};

TEST_F(Instructions, OfEachToolApplyWhereThatToolAppliesThem) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string claude = ".claude/rules/testing.md";
  const std::string cmake = ".github/instructions/cmake.instructions.md";
  const std::string testing = ".github/instructions/testing.instructions.md";
  const std::string always = ".cursor/rules/core.mdc";
  const std::string database = "web/.cursor/rules/database.mdc";
  const std::string game = ".cursor/rules/game.mdc";
  copy("claude/rules-testing.md", claude);
  copy("copilot/cmake-vcpkg.instructions.md", cmake);
  copy("copilot/testing-guidelines.instructions.md", testing);
  copy("cursor/core-mcp-objects.mdc", always);
  copy("cursor/database.mdc", database);
  copy("cursor/gamemaker-gml.mdc", game);
  publish_all();
  EXPECT_THAT(given_for({"README", "src/db/a.ts"}), ElementsAre(always));
  EXPECT_THAT(given_for({"a/b.test.ts"}), UnorderedElementsAre(always, claude, testing));
  EXPECT_THAT(given_for({"b.test.tsx"}), UnorderedElementsAre(always, claude));
  EXPECT_THAT(given_for({"src/e2e/a.spec.ts"}), UnorderedElementsAre(always, testing));
  EXPECT_THAT(given_for({"CMakeLists.txt", "a/b.yy"}), UnorderedElementsAre(always, cmake, game));
  EXPECT_THAT(given_for({"web/src/db/a.ts"}), UnorderedElementsAre(always, database));
  EXPECT_THAT(instructions_for(files, {}).at(0).text, StartsWith("There are four major"));
}

TEST_F(Instructions, ThatOnlyImportOrLinkToAnotherAreGivenOnce) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const std::string folder : {"", "a/", "b/"})
    write(folder + "AGENTS.md", "Rules of /" + folder);
  copy("claude/import-only.md", "CLAUDE.md");
  copy("claude/import-inline.md", "a/CLAUDE.md");
  person("ln -s AGENTS.md b/CLAUDE.md; ln -s AGENTS.md .cursorrules");
  publish_all();
  EXPECT_THAT(given_for({"a/x", "b/x"}),
              ElementsAre("AGENTS.md", "a/AGENTS.md", "b/AGENTS.md", "a/CLAUDE.md"));
}

TEST_F(Instructions, AreForTheirFolderAndSoIsWhatTheyImport) {
  write("app/[id]/AGENTS.md",
        "See @../../docs/style.md, and ask @maya. Not `@../../README`.\n\n"
        "```\n@../../README\n```\n@/etc/passwd @../../../up @../..\n");
  write("docs/style.md", "Tabs.");
  write("docs/agents.md", "A page about agents.");
  write("lib/.claude/CLAUDE.md", "Same.");
  write("other/AGENTS.md", "Same.");
  write(".github/copilot-instructions.md", "Everywhere.");
  publish_all();
  const std::string always = ".github/copilot-instructions.md";
  EXPECT_THAT(given_for({"docs/style.md", "library/a"}), ElementsAre(always));
  EXPECT_THAT(given_for({"app/[id]"}), ElementsAre(always, "app/[id]/AGENTS.md", "docs/style.md"));
  EXPECT_THAT(given_for({"lib/a/b"}), ElementsAre("other/AGENTS.md", always));
}

TEST_F(Instructions, WithOnlyADescriptionAreNamedAndThoseForPeopleAreNot) {
  write(".cursor/rules/asked.mdc", "---\ndescription: >\n  How to\n  release\nglobs:\n---\nLong.");
  write(".cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\nBy hand.");
  write(".github/instructions/review.instructions.md",
        "---\napplyTo: '**'\nexcludeAgent: [\"coding-agent\"]\n---\nReview.");
  publish_all();
  ASSERT_EQ(files.size(), 1);
  EXPECT_THAT(files[0].text, AllOf(HasSubstr("git show"), HasSubstr(": How to release")));
}

TEST_F(Instructions, InALoopOrByTheMegabyteAreBounded) {
  write("CLAUDE.md", "One. @a.md");
  write("a.md", "Two. @CLAUDE.md @a.md @1.md");
  for (int link = 1; link < 20; ++link)
    write(fmt::format("{}.md", link), fmt::format("On to @{}.md", link + 1));
  for (int folder = 0; folder < 40; ++folder)
    write(fmt::format("{}/AGENTS.md", folder), std::to_string(folder) + std::string(500'000, 'x'));
  publish_all();
  EXPECT_THAT(given_for({}), ElementsAre("CLAUDE.md", "a.md", "1.md", "2.md", "3.md", "4.md"));
  std::size_t bytes = 0;
  for (const auto& file : files) bytes += file.text.size();
  EXPECT_LT(bytes, 600'000);
  EXPECT_THAT(instructions_for(files, {"9/a"}).back().text, HasSubstr(":9/AGENTS.md`"));
}

TEST_F(Instructions, NeverComeFromAPullRequest) {
  write("AGENTS.md", "The team's.");
  publish_all();
  fork_pushes("AGENTS.md");
  files = checkout(fork_pushes("src/AGENTS.md")).value().instructions;
  ASSERT_EQ(files.size(), 1);
  EXPECT_EQ(files[0].text, "The team's.");
}

std::vector<std::string> globs(const std::string& value) {
  return read_rule(".cursor/rules/a.mdc", "---\nglobs: " + value + "\n---\nText.").value().globs;
}

TEST(Globs, AreReadAsPeopleWriteThem) {
  EXPECT_THAT(globs("*.ts,./src/*.{c,h} # Why."), ElementsAre("**/*.ts", "src/*.c", "src/*.h"));
  EXPECT_THAT(globs("[\n  \"docs/\",\n  '!docs/old', \"/top\"\n]"), ElementsAre("**/docs/", "top"));
  EXPECT_THAT(globs("\n- a/b\n- \"{c/d,e/f}\""), ElementsAre("a/b", "c/d", "e/f"));
  EXPECT_THAT(globs("**/*"), IsEmpty());
  std::string bomb;
  while (bomb.size() < 250) bomb += "{a,b}";
  EXPECT_LE(globs(bomb).size(), 100);
}

// By the definition, in exponential time.
bool matches(std::string_view glob, std::string_view path) {
  if (glob.empty()) return true;
  if (glob[0] == '*' && matches(glob.substr(1), path)) return true;
  if (path.empty()) return false;
  if (glob[0] == '*') return matches(glob, path.substr(1));
  return glob[0] == path[0] && matches(glob.substr(1), path.substr(1));
}

PROPERTY(Globs, MatchAsTheirDefinitionSays, ()) {
  const auto glob =
      *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::element('a', 'b', '*')));
  const auto path =
      *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::element('a', 'b')));
  const auto spelt = [](const std::string& names) {
    std::string text;
    for (const char name : names) text += name == '*' ? "**/" : std::string{name, '/'};
    return text;
  };
  RC_ASSERT(instructions_for({{"a", {spelt(glob)}}}, {spelt(path)}).empty() != matches(glob, path));
}

}  // namespace
}  // namespace superagent::git
