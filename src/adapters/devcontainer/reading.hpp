// What reading devcontainer.json and reading a Compose file have in common.
#pragma once

#include <set>

#include "superagent/adapters/devcontainer/devcontainer.hpp"
#include "superagent/base/json.hpp"

namespace superagent::devcontainer {

// Where the checkout is in a sandbox.
inline constexpr std::string_view checkout = "/workspace";

// Collects the first fault, and all that is left out.
class Reading {
 public:
  explicit Reading(const ReadFile& read) : read_{read} {}

  // Faults are about this file from now on. Gives an object, which is empty after a fault.
  Json open(const std::string& path, Result<Json> (*parse)(const std::string&));
  std::optional<std::string> read(const std::string& path);

  // `cause` follows the file's name.
  void fail(const std::string& cause);
  void leave_out(const std::string& what);
  // Each member of `object` that is not `known`.
  void leave_out_others(const Json& object, const std::set<std::string_view>& known,
                        const std::string& suffix = {});

  // With `name`, or with the Dockerfile if there is one. Its paths are from `folder`.
  Image image(const std::string& name, const std::string& folder, const std::string& dockerfile,
              const std::string& context);

  Result<Plan> finish(Plan plan);

 private:
  const ReadFile& read_;
  std::string file_;
  std::size_t files_ = 0;
  std::optional<Error> fault_;
  std::vector<std::string> unsupported_;
};

// Of a string, a number or a boolean. Else empty.
std::string text_of(const Json& value);
// A list's texts, or a lone text, or a table's keys.
std::vector<std::string> texts_of(const Json& value);

std::string folder_of(const std::string& path);
// From the repository's root. None if it leads outside.
std::optional<std::string> path_in(const std::string& folder, std::string path);

// Calls `change` on each string in `value`.
void change_strings(Json& value, const std::function<std::string(std::string_view)>& change);

}  // namespace superagent::devcontainer
