#include "scene.hpp"

namespace superagent::git {
namespace {

class Skills : public Scene {
 protected:
  // Scripts have `skill FOLDER [FILE]`.
  Checkout after(const std::string& script) {
    person(R"sh(skill() {
      mkdir -p "$1"; printf -- '---\r\ndescription: From %s\r\n---\r\n' "$1" > "$1/${2:-SKILL.md}"
    }
    )sh" + script +
           "\ngit add -A; git commit -qm Skills; git push -q origin trunk");
    return checkout().value();
  }

  static std::vector<std::string> listed(const Checkout& found) {
    std::vector<std::string> lines;
    for (const Skill& skill : found.skills) lines.push_back(skill.name + ": " + skill.description);
    return lines;
  }
};

TEST_F(Skills, AreFoundInEachPlaceAndThroughLinks) {
  const auto found =
      after(R"(skill .agents/skills/a; skill ".github/skills/b c" skill.md; skill shared/d
    touch .agents/skills/README.md; ln -s ../../shared/d .agents/skills/d
    mkdir .claude; ln -s ../.agents/skills .claude/skills)");
  EXPECT_THAT(listed(found), ElementsAre("a: From .agents/skills/a", "d: From shared/d",
                                         "b c: From .github/skills/b c"));
  EXPECT_THAT(found.warnings, IsEmpty());
  EXPECT_EQ(found.skills.at(1).folder, person("git rev-parse trunk:shared/d"));
}

TEST_F(Skills, ComeFromTheDefaultBranchOnly) {
  const auto before = after("skill .claude/skills/a");
  const auto found = checkout(fork_pushes(".claude/skills/a/SKILL.md")).value();
  EXPECT_EQ(found.skills.at(0).folder, before.skills.at(0).folder);
}

TEST_F(Skills, ABadOneIsNamedAndCostsTheOthersNothing) {
  const auto found = after(
      R"(mkdir -p .claude/skills; cd .claude/skills; skill fine; skill huge; seq 100000 >> huge/SKILL.md
    skill empty notes.md; mkdir plain; echo Words > plain/SKILL.md; ln -s /nowhere away)");
  EXPECT_THAT(listed(found), ElementsAre("fine: From fine"));
  EXPECT_THAT(found.warnings,
              ElementsAre(HasSubstr("skills/away is left out. It leads to nothing"),
                          HasSubstr("skills/empty is left out. It has no SKILL.md"),
                          HasSubstr("huge/SKILL.md is left out. It is over 256 KB"),
                          HasSubstr("plain/SKILL.md is left out. It has no front matter")));
}

TEST_F(Skills, AreCounted) {
  const auto found = after("for n in $(seq 105); do skill .agents/skills/$n; done");
  EXPECT_EQ(found.skills.size(), 100U);
  EXPECT_THAT(found.warnings, ElementsAre(HasSubstr("Only the first 100")));
}

}  // namespace
}  // namespace superagent::git
