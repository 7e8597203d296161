#include "contents.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "lfs.hpp"
#include "rules.hpp"
#include "superagent/base/secret.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_named_leaks = 10;

// Takes "ID TYPE SIZE\nCONTENT\n" from the start of `batch`.
std::string_view take_content(std::string_view& batch) {
  const auto header = batch.substr(0, batch.find('\n'));
  const auto digits = header.substr(header.rfind(' ') + 1);
  std::size_t size = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), size);
  batch.remove_prefix(std::min(batch.size(), header.size() + 1));
  const auto content = batch.substr(0, size);
  batch.remove_prefix(std::min(batch.size(), size + 1));
  return content;
}

bool is_fixture(const std::string& path, const std::vector<std::string>& fixtures) {
  return !path.empty() && std::ranges::any_of(fixtures, [&](const std::string& fixture) {
    return (path + "/").starts_with(fixture.ends_with('/') ? fixture : fixture + "/");
  });
}

// Servers that want no key are often given one such as "ollama" or "not-needed".
bool is_mere_word(std::string_view value) {
  return value.size() < 12 && value.find_first_of("0123456789") == value.npos;
}

// Keys of one type begin alike, and their last lines may be short.
std::string middle_line(std::string_view value) {
  const auto lines = split(value, '\n');
  return std::string{trim(lines[(lines.size() - 1) / 2])};
}

std::string place_of(const NewObject& object, std::ptrdiff_t line) {
  const auto commit = object.commit.substr(0, 12);
  if (object.path.empty()) return fmt::format("the message of commit {}, line {}", commit, line);
  return fmt::format("{}, line {}, in commit {}", shown(object.path), line, commit);
}

}  // namespace

std::vector<NewObject> commits_and_files(std::string_view ids, std::string_view objects) {
  const auto names = split(ids, '\n');
  const auto types = split(objects, '\n');
  std::vector<NewObject> found;
  std::string commit;
  for (std::size_t index = 0; index < std::min(names.size(), types.size()); ++index) {
    const auto id = names[index].substr(0, names[index].find(' '));
    if (types[index].starts_with("commit ")) {
      commit = id;
      found.push_back({id, commit, ""});
    } else if (types[index].starts_with("blob ")) {
      found.push_back(
          {id, commit, names[index].substr(std::min(names[index].size(), id.size() + 1))});
    }
  }
  return found;
}

std::string batch_request(const std::vector<NewObject>& objects) {
  std::string request;
  for (const auto& object : objects) request += object.id + "\n";
  return request;
}

std::vector<Leak> find_leaks(const std::vector<NewObject>& objects, std::string_view batch,
                             const std::vector<std::string>& fixtures) {
  std::vector<Leak> leaks;
  std::set<std::string> lines;
  for (const auto& object : objects) {
    const auto content = take_content(batch);
    const bool is_allowed = is_fixture(object.path, fixtures);
    // A message's lines count from the end of the commit's header.
    std::size_t counted = object.id == object.commit ? content.find("\n\n") + 2 : 0;
    std::ptrdiff_t line = 1;
    for (const auto& secret : find_secrets(content)) {
      const auto value = content.substr(secret.begin, secret.end - secret.begin);
      if (secret.is_ours ? is_mere_word(value) : is_allowed) continue;
      if (secret.begin > counted) {
        line += std::ranges::count(content.substr(counted, secret.begin - counted), '\n');
        counted = secret.begin;
      }
      auto known_by = middle_line(value);
      if (!lines.insert(known_by).second) continue;
      leaks.push_back(
          {fmt::format("{} in {}", secret.kind, place_of(object, line)), std::move(known_by)});
    }
  }
  return leaks;
}

Result<> check_leaks(const std::vector<Leak>& leaks, const std::set<std::string>& known) {
  std::vector<std::string> places;
  for (const auto& leak : leaks) {
    if (places.size() < max_named_leaks && !known.contains(leak.line)) places.push_back(leak.place);
  }
  if (places.empty()) return {};
  return refuse(
      fmt::format("Nothing was pushed, since your commits hold what looks like a secret: {}.",
                  join(places, "; ")),
      "Take it out of the history; deleting it in a later commit is not enough. Run `git reset "
      "--soft` to the last published commit, remove the value (or `git rm --cached` the file and "
      "ignore it), commit again and publish again. A test can make its key when it runs. If it "
      "must be committed, report `blocked` and ask for its path to be added to `secret_fixtures` "
      "in superagent's config.");
}

std::vector<NewObject> lfs_files(const std::vector<NewObject>& files, std::string_view attributes) {
  std::set<std::string_view> paths;
  const auto take = [&] {
    const auto field = attributes.substr(0, attributes.find('\0'));
    attributes.remove_prefix(std::min(attributes.size(), field.size() + 1));
    return field;
  };
  while (!attributes.empty()) {
    const auto path = take();
    take();
    if (take() == "lfs") paths.insert(path);
  }
  std::vector<NewObject> found;
  std::ranges::copy_if(files, std::back_inserter(found),
                       [&](const NewObject& file) { return paths.contains(file.path); });
  return found;
}

Result<std::vector<NewObject>> lfs_targets(const std::vector<NewObject>& files,
                                           std::string_view batch) {
  std::vector<NewObject> targets;
  for (const auto& file : files) {
    const auto content = take_content(batch);
    if (content.empty()) continue;
    targets.push_back({lfs_id(content), file.commit, file.path});
    if (!targets.back().id.empty()) continue;
    return refuse(
        fmt::format(".gitattributes gives {} to Git LFS, but your commits have it as a plain file.",
                    shown(file.path)),
        "Run `git reset --soft` to the last published commit and `git add --renormalize` that "
        "file, commit, and publish again. If `git lfs` is not installed, report `blocked`.");
  }
  return targets;
}

}  // namespace superagent::git
