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
};

TEST_F(FileTool, WritesIntoNewFoldersAndReadsBack) {
  const std::string content = "token = \"ghp_0123456789abcdefghijklmnopqrstuvwxyz\"\nport = 1\n";
  EXPECT_THAT(text(WriteFile{"a/b/修复 c", content}), StartsWith("Wrote 60 bytes"));
  EXPECT_EQ(text(ReadFile{"/workspace/a/b/修复 c"}), content);
  EXPECT_THAT(text(EditFile{"a/b/修复 c", {{"port = 1", "port = 2"}}}), StartsWith("Edited"));
  EXPECT_EQ(output_of("cat a/b/*; ls -A a/b | wc -l"), content.substr(0, 58) + "2\n1\n");
}

TEST_F(FileTool, LargeContentArrivesWhole) {
  const std::string content(3'000'000, 'x');
  EXPECT_EQ(verdict(call(WriteFile{"big", content})), "ok");
  EXPECT_TRUE(text(ReadFile{"big"}) == content);
  EXPECT_THAT(text(WriteFile{"big", std::string(17'000'000, 'x')}), HasSubstr("larger than 16 MB"));
}

TEST_F(FileTool, PagesByLinesWithinTheByteLimit) {
  output_of("seq 1000 >lines; : >empty");
  EXPECT_EQ(text(ReadFile{"lines", 3, 2, 1000}),
            "3\n4\n[Lines 3-4 of a file of 3893 bytes. Read on with offset 5.]");
  EXPECT_EQ(text(ReadFile{"lines", 999, 2, 1000}), "999\n1000\n");
  const auto page = text(ReadFile{"lines", 100, 0, 600});
  EXPECT_LE(page.size(), 600);
  EXPECT_THAT(page, AllOf(HasSubstr("\n199\n["), EndsWith("offset 200.]")));
  EXPECT_THAT(text(ReadFile{"lines", 2000, 0, 600}), HasSubstr("has only 1000 lines"));
  EXPECT_EQ(text(ReadFile{"empty"}), "[The file is empty.]");
}

TEST_F(FileTool, CutsOneHugeLineAndGoesOnAfterIt) {
  output_of(R"((yes é | head -n 500000 | tr -d '\n'; printf '\nna\357ve\n') >wide)");
  const auto page = text(ReadFile{"wide", 1, 0, 1001});
  EXPECT_LE(page.size(), 1001);
  EXPECT_THAT(page, AllOf(HasSubstr("é\n[Line 1 is too long"), EndsWith("offset 2.]")));
  EXPECT_THAT(text(ReadFile{"wide", 2, 0, 1001}), EndsWith("]\nna\uFFFDve\n"));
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
  EXPECT_EQ(text(ReadFile{"dos"}), "x\r\ny\r\nz\r\nc\r\n");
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
  EXPECT_EQ(text(ReadFile{"dos"}), "\uFEFFb\r\nc\r\n");
  EXPECT_EQ(output_of("stat -c %a dos"), "750\n");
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
