#include "patch.hpp"

#include <gmock/gmock.h>

#include "support/property.hpp"

namespace superagent::hand {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string whole(const std::string& body) {
  return "*** Begin Patch\n" + body + "*** End Patch\n";
}

// The new content, or "error: " and the cause.
std::string patched(const std::string& content, const std::string& hunks) {
  const auto files = parse_patch(whole("*** Update File: a\n" + hunks));
  if (!files) return "error: " + files.error();
  const auto result = apply_hunks(content, files->at(0).hunks);
  return result ? *result : "error: " + result.error();
}

TEST(PatchParser, TakesWhatModelsWrapAPatchIn) {
  const std::string patch = whole("*** Add File: a b\n+1\n\n+2\n\n");
  for (const std::string& text :
       {patch, "\n  " + patch + "\n", "<<'EOF'\n" + patch + "EOF\n",
        "apply_patch <<\"X\"\n" + patch + "X",
        std::string{
            "*** Begin Patch \r\n  *** Add File: a b \r\n+1\r\n+\r\n+2\r\n *** End Patch"}}) {
    const auto file = parse_patch(text).value().at(0);
    EXPECT_EQ(file.path, "a b");
    EXPECT_EQ(file.content, "1\n\n2\n");
  }
}

TEST(PatchParser, SaysWhatIsWrongAndWhere) {
  const auto fault = [](const std::string& text) { return parse_patch(text).error(); };
  EXPECT_THAT(fault(""), HasSubstr("must start"));
  EXPECT_THAT(fault("--- a/x\n+++ b/x\n"), HasSubstr("must start"));
  EXPECT_THAT(fault("*** Begin Patch"), HasSubstr("must end"));
  EXPECT_THAT(fault("*** Begin Patch\n*** Add File: a\n+cut sho"), HasSubstr("must end"));
  EXPECT_THAT(fault(whole("")), HasSubstr("no file"));
  EXPECT_THAT(fault(whole("*** Rename File: a\n")), HasSubstr("Line 2 "));
  EXPECT_THAT(fault(whole("*** Add File: a\nplain\n")), HasSubstr("Line 3 "));
  EXPECT_THAT(fault(whole("*** Update File: a\n@@\nplain\n")), HasSubstr("Line 4 "));
  EXPECT_THAT(fault(whole("*** Update File: a\n@@\n")), HasSubstr("no lines"));
  EXPECT_THAT(fault(whole("*** Update File: a\n")), HasSubstr("no lines"));
}

const std::string classes =
    "class A:\n  def f():\n    x\nclass B(A):\n  def g():\n    x\n  def f():\n    x\n";

TEST(Patch, AnchorsChooseThePlace) {
  const auto changed = [](std::size_t place) {
    return std::string{classes}.replace(place, 1, "y");
  };
  EXPECT_EQ(patched(classes, "-    x\n+    y\n"), changed(classes.find('x')));
  EXPECT_EQ(patched(classes, "@@ -7,1 +7,1 @@ junk\n-    x\n+    y\n"), changed(classes.find('x')));
  EXPECT_EQ(patched(classes, "@@ class B\n@@ def f():\n-    x\n+    y\n"),
            changed(classes.rfind('x')));
  EXPECT_EQ(patched(classes, "-    x\n+    y\n*** End of File\n"), changed(classes.rfind('x')));
  EXPECT_EQ(patched("f\n1\n2\n", "@@ f\n f\n-1\n@@ f\n-2\n"), "f\n");
}

TEST(Patch, LinesThatAreOnlyAddedFollowTheirAnchorOrTheFile) {
  EXPECT_EQ(patched("a\nb\n", "@@ a\n+new\n"), "a\nnew\nb\n");
  EXPECT_EQ(patched("a\nb\n", "@@\n+new\n"), "a\nb\nnew\n");
  EXPECT_EQ(patched("", "+new\n"), "new\n");
}

TEST(Patch, ToleratesWhiteSpaceAndPunctuationButKeepsTheFilesOwn) {
  EXPECT_EQ(patched("\tkeep \n“a” – b\nold  \n", "   keep\n \"a\" - b\n-old\n+new\n"),
            "\tkeep \n“a” – b\nnew\n");
  EXPECT_EQ(patched("  x\nx\n", "-x\n+y\n"), "  x\ny\n");
  EXPECT_EQ(patched("a\n\nb\nc\n", "\n@@\n a\n\n-b\n\n@@\n-c\n\n"), "a\n\n");
  EXPECT_EQ(patched("*** End Patch\nx\n", " *** End Patch\n-x\n"), "*** End Patch\n");
}

TEST(Patch, KeepsEncodingsAndLineEnds) {
  EXPECT_EQ(patched("\uFEFFa\r\nb\nc", "-a\n+1\n b\n+2\n c\n+3\n"), "\uFEFF1\r\nb\n2\nc\n3");
  EXPECT_EQ(patched("a\r\nb", " b\n+c\n"), "a\r\nb\r\nc");
  EXPECT_EQ(patched("caf\xe9\nx\n", "-x\n+y\n"), "caf\xe9\ny\n");
  EXPECT_THAT(patched("caf\xe9\nx\n", "-x\n+é\n"), HasSubstr("iconv"));
  EXPECT_THAT(patched("\xff\xfex", "+y\n"), HasSubstr("UTF-16"));
}

TEST(Patch, SaysWhichHunkFailsAndWhatIsThere) {
  EXPECT_THAT(patched(classes, "-class A:\n@@\n-class B(A, C):\n"),
              AllOf(HasSubstr("hunk at line 4 of the patch"), HasSubstr("\n4\tclass B(A):\n")));
  EXPECT_THAT(patched(classes, "@@ class C\n-    x\n"), HasSubstr("@@ line that was not found"));
  EXPECT_THAT(patched("a\nb\n", "-b\n@@\n-a\n"), HasSubstr("fits at line 1"));
}

PROPERTY(Patch, TurnsAFileIntoTheOneThatItWasMadeFor, ()) {
  const std::string end = *rc::gen::element<std::string>("\n", "\r\n");
  std::string before = "top" + end;
  std::string after = before;
  std::string hunks = "@@\n top\n";
  bool is_in_hunk = true;
  int number = 0;
  // A dot is a line that no hunk names.
  for (const char mark : *rc::gen::container<std::string>(rc::gen::element(' ', '-', '+', '.'))) {
    const auto line =
        *rc::gen::element<std::string>("", "@@ ", "*** ", "+", " ") + std::to_string(++number);
    if (mark == '+' && !is_in_hunk) continue;
    if (mark != '+') before += line + end;
    if (mark != '-') after += line + end;
    if (mark != '.') hunks += (is_in_hunk ? "" : "@@\n") + (mark + line) + "\n";
    is_in_hunk = mark != '.';
  }
  RC_ASSERT(patched(before, hunks) == after);
}

PROPERTY(Patch, OfAnyLinesIsRefusedOrKeepsTheLinesThatItDoesNotRemove, ()) {
  const auto lines = *rc::gen::resize(
      8, rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
             "@@", "@@ a", " a", " keep", "-a", "-b", "+c", "", " ", "-", "*** End of File",
             "*** Move to: b", "*** Delete File: b", "\xff", "+\r")));
  std::string hunks;
  for (const std::string& line : lines) hunks += line + "\n";
  const auto result = patched("a\nb\n\nkeep\na", hunks);
  RC_ASSERT(result.starts_with("error: ") || result.contains("keep"));
}

}  // namespace
}  // namespace superagent::hand
