#include "superagent/adapters/git/changes.hpp"

#include <charconv>

#include "commands.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_listing_bytes = std::size_t{8} << 20;

void read_mirror(os::Loop& loop, const Published& published, Arguments arguments,
                 std::size_t max_bytes, const Done<os::Exit>& done) {
  os::run(loop, mirror_command(published.mirror, std::move(arguments)), {.max_output = max_bytes},
          then(done, [done](os::Exit exit) {
            if (exit.ok() || exit.truncated) return done(std::move(exit));
            done(refuse("Cannot read the change from the mirror: " + complaint(exit)));
          }));
}

void find_fork(os::Loop& loop, const Published& published, const Done<std::string>& done) {
  const auto common_with = [&loop, published](const std::string& other,
                                              const Done<std::string>& found) {
    read_mirror(
        loop, published, {"merge-base", published.commit, other}, 4096,
        then(found, [found](const os::Exit& exit) { found(std::string{trim(exit.output)}); }));
  };
  common_with("refs/heads/" + published.base_branch, [=](const Result<std::string>& fork) {
    if (fork && *fork != published.commit) return done(fork);
    // The branch has been merged, or its base deleted.
    common_with(published.start, done);
  });
}

void compare(os::Loop& loop, const Published& published, const Arguments& options,
             const Arguments& paths, std::size_t max_bytes, const Done<os::Exit>& done) {
  find_fork(loop, published, then(done, [=, &loop](const std::string& fork) {
              Arguments arguments{"--literal-pathspecs", "diff-tree", "-r", "-M"};
              arguments.insert(arguments.end(), options.begin(), options.end());
              arguments.insert(arguments.end(), {fork, published.commit, "--"});
              arguments.insert(arguments.end(), paths.begin(), paths.end());
              read_mirror(loop, published, std::move(arguments), max_bytes, done);
            }));
}

// Takes the start of `rest` up to `end`. A field that was cut off is none.
std::optional<std::string> take(std::string_view& rest, char end) {
  const auto length = rest.find(end);
  if (length == std::string_view::npos) return std::nullopt;
  std::string field{rest.substr(0, length)};
  rest.remove_prefix(length + 1);
  return field;
}

// "ADDED\tREMOVED\tPATH\0", where a rename has "\0OLD\0NEW" for PATH and a binary file has dashes.
std::optional<ChangedFile> take_file(std::string_view& rest) {
  const auto added = take(rest, '\t');
  const auto removed = take(rest, '\t');
  auto path = take(rest, '\0');
  if (!added || !removed || !path) return std::nullopt;
  ChangedFile file{.binary = *added == "-"};
  std::from_chars(added->data(), added->data() + added->size(), file.added);
  std::from_chars(removed->data(), removed->data() + removed->size(), file.removed);
  if (path->empty()) {
    file.old_path = take(rest, '\0').value_or("");
    path = take(rest, '\0');
  }
  if (!path) return std::nullopt;
  file.path = *path;
  return file;
}

}  // namespace

void changed_files(os::Loop& loop, const Published& published, Done<ChangedFiles> done) {
  compare(loop, published, {"--numstat", "-z"}, {}, max_listing_bytes,
          then(done, [done](const os::Exit& exit) {
            ChangedFiles changed{.whole = !exit.truncated};
            std::string_view rest = exit.output;
            while (auto file = take_file(rest)) changed.files.push_back(std::move(*file));
            done(std::move(changed));
          }));
}

void patch_of(os::Loop& loop, const Published& published, const ChangedFile& file,
              std::size_t max_bytes, Done<Patch> done) {
  Arguments paths{file.path};
  if (!file.old_path.empty()) paths.push_back(file.old_path);
  compare(loop, published, {"--patch"}, paths, max_bytes,
          then(done, [done, max_bytes](const os::Exit& exit) {
            done(Patch{valid_utf8(head(exit.output, max_bytes)), !exit.truncated});
          }));
}

}  // namespace superagent::git
