#include "instructions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "instruction_formats.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::size_t max_files = 500;
constexpr std::size_t max_imports = 500;  // Of one round, whether or not they are files.
constexpr int max_import_depth = 5;
constexpr std::size_t max_file_bytes = 32 << 10;
constexpr std::size_t max_read_bytes = 16 << 20;
// Each ticket keeps a copy.
constexpr std::size_t max_total_bytes = 512 << 10;
constexpr std::size_t max_globs = 200;

using Paths = std::vector<std::string>;

// Every repository has it, so a diff against it lists files. Unlike ls-tree, a diff takes globs.
const char* empty_tree_like(const std::string& commit) {
  return commit.size() == 40 ? "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
                             : "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";
}

// Of two that are the same, AGENTS.md is likelier to be the file than the link.
auto rank_of(const std::string& path) {
  return std::tuple{std::ranges::count(path, '/'), !path.ends_with("AGENTS.md"), path};
}

class Search : public std::enable_shared_from_this<Search> {
 public:
  Search(RunGit run, std::string commit, std::function<void(std::vector<InstructionFile>)> done)
      : run_{std::move(run)}, commit_{std::move(commit)}, done_{std::move(done)} {}

  void start() {
    Arguments arguments{"diff-tree", "-r", "-z", "--name-only", empty_tree_like(commit_),
                        commit_,     "--"};
    std::ranges::copy(instruction_pathspecs(), std::back_inserter(arguments));
    run_(arguments, "", [self = shared_from_this()](const std::string& listing) {
      Paths paths = split(listing, '\0');
      std::erase_if(paths, [](const std::string& path) {
        return path.find_first_of("\r\n") != path.npos || valid_utf8(path) != path;
      });
      std::ranges::sort(paths, {}, rank_of);
      paths.resize(std::min(paths.size(), max_files));
      self->roots_ = paths;
      self->asked_ = {paths.begin(), paths.end()};
      self->measure(paths, 0);
    });
  }

 private:
  struct File {
    std::string text;  // Empty if it was not read.
    Imports imports;
  };

  void measure(const Paths& paths, int depth) {
    if (paths.empty() || depth > max_import_depth) return finish();
    std::string names;
    for (const std::string& path : paths) names += commit_ + ":" + path + "\n";
    run_({"cat-file", "--batch-check", "--follow-symlinks"}, names,
         [self = shared_from_this(), paths, depth](const std::string& output) {
           self->read(paths, objects_in(output, false), depth);
         });
  }

  void read(const Paths& paths, const std::vector<Object>& objects, int depth) {
    Paths wanted;
    std::string ids;
    for (std::size_t at = 0; at < paths.size(); ++at) {
      const Object& object = objects.at(at);
      if (object.type != "blob" || object.size == 0) continue;
      files_[paths[at]] = {};
      if (read_bytes_ + object.size > max_read_bytes) continue;
      read_bytes_ += object.size;
      wanted.push_back(paths[at]);
      ids += object.id + "\n";
    }
    if (wanted.empty()) return finish();
    run_({"cat-file", "--batch"}, ids,
         [self = shared_from_this(), wanted, depth](const std::string& output) {
           self->measure(self->take(wanted, objects_in(output, true)), depth + 1);
         });
  }

  // Gives what they import that is new.
  Paths take(const Paths& paths, const std::vector<Object>& objects) {
    Paths next;
    for (std::size_t at = 0; at < paths.size(); ++at) {
      File file{plain_text(objects.at(at).content, max_file_bytes)};
      if (file.text.contains('\0') || body_of(file.text).empty()) {
        files_.erase(paths[at]);
        continue;
      }
      file.imports = imports_of(paths[at], body_of(file.text));
      for (const std::string& path : file.imports.paths) {
        if (next.size() < max_imports && asked_.insert(path).second) next.push_back(path);
      }
      files_[paths[at]] = std::move(file);
    }
    return next;
  }

  void finish() {
    for (const std::string& path : roots_) {
      if (!files_.contains(path)) continue;
      const auto rule = read_rule(path, files_[path].text);
      if (!rule) continue;
      if (rule->occasion.empty()) {
        add_with_imports(path, rule->globs);
      } else {
        add(path, rule->globs,
            fmt::format("{} when this applies: {}", how_to_read(path), rule->occasion));
      }
    }
    done_(std::move(found_));
  }

  // An imported file is for the same paths as the one that imports it.
  void add_with_imports(const std::string& root, const Paths& globs) {
    Paths queue{root};
    std::set<std::string> seen{root};
    for (std::size_t at = 0; at < queue.size(); ++at) {
      const File& file = files_.at(queue[at]);
      if (file.text.empty() || !file.imports.is_all) add(queue[at], globs, body_of(file.text));
      for (const std::string& path : file.imports.paths) {
        if (files_.contains(path) && seen.insert(path).second) queue.push_back(path);
      }
    }
  }

  void add(const std::string& path, const Paths& globs, std::string_view text) {
    const auto same = std::ranges::find_if(found_, [&](const InstructionFile& other) {
      return other.path == path || other.text == text;
    });
    if (same == found_.end()) {
      if (found_.size() == max_files) return;
      const bool fits = !text.empty() && total_bytes_ + text.size() <= max_total_bytes;
      found_.push_back({path, globs, fits ? std::string{text} : how_to_read(path) + "."});
      total_bytes_ += found_.back().text.size();
    } else if (globs.empty() || same->globs.size() + globs.size() > max_globs) {
      same->globs.clear();
    } else if (!same->globs.empty()) {
      for (const std::string& glob : globs) {
        if (std::ranges::count(same->globs, glob) == 0) same->globs.push_back(glob);
      }
    }
  }

  std::string how_to_read(const std::string& path) const {
    return fmt::format("Read it with `git show {}:{}`", head(commit_, 12), path);
  }

  const RunGit run_;
  const std::string commit_;
  const std::function<void(std::vector<InstructionFile>)> done_;
  Paths roots_;  // Those that a tool reads without being told to.
  std::set<std::string> asked_;
  std::map<std::string, File> files_;
  std::size_t read_bytes_ = 0;
  std::vector<InstructionFile> found_;
  std::size_t total_bytes_ = 0;
};

}  // namespace

void find_instructions(RunGit run, const std::string& commit,
                       std::function<void(std::vector<InstructionFile>)> done) {
  std::make_shared<Search>(std::move(run), commit, std::move(done))->start();
}

}  // namespace superagent::git
