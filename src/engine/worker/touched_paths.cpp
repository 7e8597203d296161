#include "worker/touched_paths.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "present/instructions.hpp"
#include "superagent/base/text.hpp"

namespace superagent::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_paths = 200;
constexpr std::size_t max_path_bytes = 500;
constexpr std::string_view workspace_root = "/workspace/";

class Paths {
 public:
  void add(std::string_view path) {
    if (path.empty() || path.size() > max_path_bytes || paths_.size() == max_paths) return;
    const std::string full = (folder_ / path).lexically_normal();
    if (full.starts_with(workspace_root)) paths_.insert(full.substr(workspace_root.size()));
  }

  // A line of a patch.
  void add_header(std::string_view line) {
    if (line.starts_with("*** ") && line.contains(':')) add(trim(line.substr(line.find(':') + 1)));
  }

  // In quotes or a here-document most words are prose, so they count only if they look like paths.
  void add_command(std::string_view command) {
    const auto document = command.find("<<");
    std::string_view previous;
    char quote = 0;
    for (std::size_t start = 0, end = 0; start < command.size(); start = end + 1) {
      end = std::min(command.find_first_of(" \t\n;&|<>()`'\"=:,", start), command.size());
      const auto word = command.substr(start, end - start);
      if ((quote == 0 && start < document) || word.find_first_of("/.") != word.npos) add(word);
      if (previous == "cd" && start < document && !word.empty() &&
          folder_.native().size() + word.size() < max_path_bytes) {
        folder_ = (folder_ / word).lexically_normal();
      }
      if (!word.empty()) previous = word;
      const char next = end < command.size() ? command[end] : ' ';
      if (next == '\'' || next == '"') quote = quote == 0 ? next : quote == next ? '\0' : quote;
    }
  }

  std::vector<std::string> all() const { return {paths_.begin(), paths_.end()}; }

 private:
  fs::path folder_ = workspace_root;
  std::set<std::string> paths_;
};

}  // namespace

void note_touched_paths(Context& context, const Call& call) {
  if (!call.text("machine").empty()) return;
  Paths paths;
  paths.add(call.text("path"));
  for (const std::string& line : split(call.text("input"), '\n')) paths.add_header(line);
  paths.add_command(call.text("command"));
  note_paths(context, call.session.id, paths.all());
}

}  // namespace superagent::engine
