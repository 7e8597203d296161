#include "changes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

std::string list_of_files(const Reply& files, std::size_t max_bytes) {
  std::string text;
  bool is_whole = files.next.empty();
  for (const Json& file : files.body) {
    const auto line =
        fmt::format("{} ({}, +{} -{})\n", string_at(file, "filename"), string_at(file, "status"),
                    integer_at(file, "additions"), integer_at(file, "deletions"));
    if (text.size() + line.size() > max_bytes) {
      is_whole = false;
      break;
    }
    text += line;
  }
  return fmt::format("The pull request's diff is long; view it if you need it. Its {}files:\n{}",
                     is_whole ? "" : "first ", text);
}

// GitHub leaves out a large file's patch.
bool lacks_patch(const Json& file) {
  return integer_at(file, "changes") > 0 && string_at(file, "patch").empty();
}

}  // namespace

std::string text_of_files(const Json& files) {
  std::string text;
  for (const Json& file : files) {
    const auto former = string_at(file, "previous_filename");
    const auto patch = string_at(file, "patch");
    text +=
        fmt::format("=== {} ({}{})\n{}{}", string_at(file, "filename"), string_at(file, "status"),
                    former.empty() ? "" : " from " + former, patch, patch.empty() ? "" : "\n");
  }
  return text;
}

void describe_changes(Api& api, const RepoPtr& repo, std::int64_t number, std::size_t max_bytes,
                      const Done<std::string>& done) {
  const auto path = fmt::format("/pulls/{}", number);
  api.get_page(
      repo->at(path + "/files"), then(done, [=, &api](const Reply& files) {
        const auto give = [=, list = list_of_files(files, max_bytes)](bool is_whole,
                                                                      const std::string& diff) {
          done(valid_utf8(is_whole && diff.size() <= max_bytes ? "The pull request's diff:\n" + diff
                                                               : list));
        };
        if (!files.next.empty()) return give(false, "");
        if (api.dialect().lists_patches) {
          return give(std::none_of(files.body.begin(), files.body.end(), lacks_patch),
                      text_of_files(files.body));
        }
        const Request request = repo->at(path + ".diff");
        const auto diff = std::make_shared<std::string>();
        const auto take = [diff](std::string_view piece) { diff->append(piece); };
        api.download({request.scope, request.url, max_bytes, 1min, take},
                     [=](const Result<>& read) { give(read.has_value(), *diff); });
      }));
}

}  // namespace superagent::github
