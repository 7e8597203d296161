#include <array>

#include "rig.hpp"

namespace superagent::machine {
namespace {

class FileTool : public Rig {
 protected:
  Result<FileReply> call(const FileRequest& request) {
    return testing::await<FileReply>(loop,
                                     [&](auto done) { machine().file(workspace, request, done); });
  }

  // The reply's text, or the verdict on its failure.
  std::string text(const FileRequest& request) {
    const auto reply = call(request);
    return reply ? reply->text : verdict(reply);
  }

  std::string patch(const std::string& body) {
    return text(ApplyPatch{"*** Begin Patch\n" + body + "*** End Patch"});
  }

  // Every name, mode and byte.
  std::string tree() {
    return output_of(
        "find . -name .git -prune -o -printf '%p %m %l\\n' -type f -exec cat -v {} \\; | sort");
  }
};

TEST_F(FileTool, WritesIntoNewFoldersAndReadsBack) {
  const std::string content = "token = \"ghp_0123456789abcdefghijklmnopqrstuvwxyz\"\nport = 1\n";
  EXPECT_THAT(text(WriteFile{"a/b/修复 c", content}), StartsWith("Wrote 60 bytes"));
  EXPECT_EQ(text(ReadFile{"/workspace/a/b/修复 c"}),
            "1\t" + content.substr(0, 51) + "2\tport = 1\n");
  EXPECT_THAT(text(EditFile{"a/b/修复 c", {{"port = 1", "port = 2"}}}), StartsWith("Edited"));
  EXPECT_EQ(output_of("cat a/b/*; ls -A a/b | wc -l"), content.substr(0, 58) + "2\n1\n");
}

TEST_F(FileTool, LargeContentArrivesWhole) {
  const std::string content(3'000'000, 'x');
  EXPECT_EQ(verdict(call(WriteFile{"big", content})), "ok");
  EXPECT_TRUE(text(ReadFile{"big"}) == "1\t" + content);
  EXPECT_THAT(text(WriteFile{"big", std::string(17'000'000, 'x')}), HasSubstr("larger than 16 MB"));
}

TEST_F(FileTool, PagesByLinesWithinTheByteLimit) {
  output_of("seq 1000 >lines; : >empty");
  EXPECT_EQ(text(ReadFile{"lines", 3, 2, 1000}),
            "3\t3\n4\t4\n[Lines 3-4 of a file of 3893 bytes. Read on with offset 5.]");
  EXPECT_EQ(text(ReadFile{"lines", 999, 2, 1000}), "999\t999\n1000\t1000\n");
  const auto page = text(ReadFile{"lines", 100, 0, 600});
  EXPECT_LE(page.size(), 600);
  EXPECT_THAT(page, AllOf(HasSubstr("\t149\n["), EndsWith("offset 150.]")));
  EXPECT_THAT(text(ReadFile{"lines", 2000, 0, 600}), HasSubstr("has only 1000 lines"));
  EXPECT_EQ(text(ReadFile{"empty"}), "[The file is empty.]");
}

TEST_F(FileTool, CutsOneHugeLineAndGoesOnAfterIt) {
  output_of(R"((yes é | head -n 500000 | tr -d '\n'; printf '\nna\357ve\n') >wide)");
  const auto page = text(ReadFile{"wide", 1, 0, 1001});
  EXPECT_LE(page.size(), 1001);
  EXPECT_THAT(page, AllOf(HasSubstr("é\n[Line 1 is too long"), EndsWith("offset 2.]")));
  EXPECT_THAT(text(ReadFile{"wide", 2, 0, 1001}), EndsWith("]\n2\tna\uFFFDve\n"));
}

TEST_F(FileTool, TellsImagesFromOtherBinaries) {
  output_of(R"(printf 'GIF89a\0\1' >a.txt; printf 'ELF\0' >b; cp a.txt c; truncate -s 6M c)");
  const auto image = call(ReadFile{"a.txt"}).value().image.value();
  EXPECT_EQ(image.media_type, "image/gif");
  EXPECT_EQ(image.base64, "R0lGODlhAAE=");
  EXPECT_EQ(text(ReadFile{"b"}), "[b is a binary file of 4 bytes.]");
  EXPECT_THAT(text(ReadFile{"c"}), AllOf(StartsWith("permanent"), HasSubstr("5 MB")));
}

TEST_F(FileTool, RefusesWhatIsNotARegularFile) {
  output_of("mkfifo fifo; mkdir folder");
  for (const std::string path : {"fifo", "folder", "/dev/zero", "/dev/stdout", ""}) {
    EXPECT_THAT(text(ReadFile{path}), StartsWith("permanent")) << path;
    EXPECT_THAT(text(WriteFile{path, "x"}), StartsWith("permanent")) << path;
    EXPECT_THAT(text(EditFile{path, {{"x", "y"}}}), StartsWith("permanent")) << path;
  }
}

TEST_F(FileTool, ReachesNothingOutside) {
  const auto outside = directory / "outside";
  testing::write_file(outside, "private");
  output_of("ln -s " + outside.string() + " link");
  for (const std::string path : {"link", "../../../../../outside", outside.c_str()}) {
    EXPECT_THAT(text(ReadFile{path}), HasSubstr("No such file")) << path;
    text(WriteFile{path, "changed"});
  }
  EXPECT_EQ(testing::read_file(outside), "private");
}

TEST_F(FileTool, EditNeedsExactlyOneMatch) {
  output_of(R"(printf 'a\nb\na\n' >twice)");
  EXPECT_THAT(text(EditFile{"twice", {{"a", "c"}}}), HasSubstr("more than once, at lines 1 and 3"));
  EXPECT_THAT(text(EditFile{"twice", {{"z", "c"}}}), HasSubstr("not found"));
  EXPECT_THAT(text(EditFile{"twice", {{"", "c"}}}), HasSubstr("empty"));
  EXPECT_EQ(output_of("cat twice"), "a\nb\na\n");
}

TEST_F(FileTool, EditKeepsLineEndsModeAndLinks) {
  output_of(R"(printf 'a\r\nb\r\nc\r\n' >dos; chmod 750 dos; ln -s dos link)");
  EXPECT_EQ(verdict(call(EditFile{"link", {{"a\nb", "x\ny\nz"}}})), "ok");
  EXPECT_EQ(text(ReadFile{"dos"}), "1\tx\r\n2\ty\r\n3\tz\r\n4\tc\r\n");
  EXPECT_EQ(output_of("stat -c %a dos; readlink link"), "750\ndos\n");
}

TEST_F(FileTool, ALatin1FileKeepsItsAccents) {
  output_of(R"(printf 'caf\351 = 1\n' >old; printf '\377\376a\0' >wide)");
  EXPECT_THAT(text(ReadFile{"old"}), StartsWith("[Not UTF-8"));
  EXPECT_THAT(text(WriteFile{"old", "caf\uFFFD = 2\n"}), HasSubstr("Use `edit_file`"));
  EXPECT_THAT(text(EditFile{"old", {{"caf\uFFFD = 1", "caf\uFFFD = 2"}}}), HasSubstr("iconv"));
  EXPECT_EQ(verdict(call(EditFile{"old", {{"= 1", "= 2"}}})), "ok");
  EXPECT_EQ(output_of(R"(printf 'caf\351 = 2\n' | cmp - old && echo same)"), "same\n");
  EXPECT_THAT(text(ReadFile{"wide"}), HasSubstr("UTF-16"));
}

TEST_F(FileTool, WriteKeepsTheMarkLineEndsAndMode) {
  output_of(R"(printf '\357\273\277a\r\n' >dos; chmod 750 dos)");
  EXPECT_THAT(text(WriteFile{"dos", "b\nc\n"}), HasSubstr("keeping the CRLF"));
  EXPECT_EQ(text(ReadFile{"dos"}), "1\t\uFEFFb\r\n2\tc\r\n");
  EXPECT_EQ(output_of("stat -c %a dos"), "750\n");
}

TEST_F(FileTool, SeveralEditsAreAllMadeOrNone) {
  output_of("echo a b a >words");
  EXPECT_THAT(text(EditFile{"words", {{"b", "c"}, {"z", "y"}}}), HasSubstr("in edit 2"));
  EXPECT_EQ(text(EditFile{"words", {{"b", "c"}, {"a", "d", true}}}), "Edited words in 3 places.");
  EXPECT_EQ(output_of("cat words"), "d c d\n");
}

TEST_F(FileTool, WarnsOfWhatParsedAndNowDoesNot) {
  const std::vector<std::array<std::string, 3>> files{{"a.py", "x = (1)\n", ")"},
                                                      {"a.json", "{} // Empty.\n", "}"},
                                                      {"a.toml", "x = [1]\n", "]"},
                                                      {"a.sh", "if :; then :; fi\n", "fi"},
                                                      {"a.js", "import a from 'a'; a();\n", ")"},
                                                      {"b.js", "with (a) { a(); }\n", "}"}};
  for (const auto& [path, content, end] : files) {
    EXPECT_THAT(text(WriteFile{path, content}), EndsWith(path + "."));
    EXPECT_THAT(text(EditFile{path, {{end, ""}}}),
                HasSubstr("Warning: " + path + " does not parse"));
    EXPECT_THAT(text(WriteFile{path, "still ( broken"}), Not(HasSubstr("Warning")));
  }
  EXPECT_THAT(text(WriteFile{"new.py", "\ndef f(:\n"}), HasSubstr("line 2"));
  EXPECT_THAT(patch("*** Add File: new.json\n+[1,\n"), HasSubstr("new.json does not parse"));
}

TEST_F(FileTool, AParserThatHangsOrFailsOnAllStopsNoEdit) {
  workspace.recipe.env["PATH"] = "/tmp:$PATH";
  output_of(
      "cd /tmp; printf '#!/bin/sh\\nsleep 999' >python3; printf '#!/bin/sh\\necho no; exit 1' "
      ">node; chmod +x *");
  EXPECT_EQ(text(WriteFile{"a.py", "("}), "Wrote 1 bytes to a.py.");
  EXPECT_EQ(text(WriteFile{"a.js", "("}), "Wrote 1 bytes to a.js.");
}

TEST_F(FileTool, APatchAddsDeletesUpdatesAndMoves) {
  output_of(
      R"(printf 'a\r\nb\r\n' | tee dos >again; chmod 750 dos again; ln -s file link; echo x >gone)");
  EXPECT_EQ(patch("*** Add File: new/one\n+1\n*** Update File: new/one\n+2\n"
                  "*** Delete File: gone\n*** Delete File: link\n"
                  "*** Delete File: again\n*** Add File: again\n+z\n"
                  "*** Update File: dos\n*** Move to: far/dos\n@@\n a\n-b\n+c\n"),
            "Success. Updated the following files:\nA new/one\nM new/one\nD gone\nD link\n"
            "D again\nA again\nM far/dos");
  EXPECT_EQ(
      output_of("cat -v new/one far/dos again; stat -c %a far/dos again; echo $(ls -A . far)"),
      "1\n2\na^M\nc^M\nz^M\n750\n750\n.: .git .gitignore again far file new far: dos\n");
}

TEST_F(FileTool, APatchThatFailsAnywhereChangesNothing) {
  output_of("echo x | tee a z >gone; mkdir locked; echo x >locked/in; chmod 555 locked");
  const std::string before = tree();
  const std::map<std::string, std::string> faults{
      {"*** Update File: z\n-nope\n",
       "In z, the hunk at line 9 of the patch has lines that were not"},
      {"*** Update File: absent\n-x\n", "There is no file absent"},
      {"*** Delete File: gone\n", "There is no file gone"},
      {"*** Delete File: locked\n", "is a folder"},
      {"*** Update File: z\n*** Move to: file\n", "file exists"},
      {"*** Delete File: locked/in\n", "Cannot write locked/in"},
      {"*** Add File: locked/new\n+x\n", "Cannot write locked/new"},
      {"*** Add File: n\n+x\n*** Add File: n/below\n+x\n", "Cannot write n"},
      {"stray\n", "Line 8 of the patch is `stray`"}};
  for (const auto& [fault, cause] : faults) {
    EXPECT_THAT(
        patch("*** Add File: b/c\n+1\n*** Update File: a\n-x\n+y\n*** Delete File: gone\n" + fault),
        AllOf(StartsWith("permanent: Nothing was changed."), HasSubstr(cause)));
    EXPECT_EQ(tree(), before) << fault;
  }
}

TEST_F(FileTool, APatchIsAlsoAShellCommand) {
  EXPECT_EQ(output_of("mkdir in && cd in && apply_patch <<'EOF' && cat ../in/a\n"
                      "*** Begin Patch\n*** Add File: a\n+$x\n*** End Patch\nEOF"),
            "Success. Updated the following files:\nA a\n$x\n");
  EXPECT_EQ(run("apply_patch 'no patch'").exit_code, 1);
}

TEST_F(FileTool, SimultaneousEditsOfOneFileAllLast) {
  output_of("seq 10 19 >numbers");
  int done = 0;
  for (int number = 10; number < 20; ++number) {
    machine().file(workspace, EditFile{"numbers", {{std::to_string(number), "x"}}},
                   [&](const auto&) { ++done; });
  }
  testing::run_until(loop, [&] { return done == 10; });
  EXPECT_EQ(output_of("sort -u numbers"), "x\n");
}

}  // namespace
}  // namespace superagent::machine
