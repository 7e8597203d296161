#include "skills.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>
#include <span>

#include "superagent/adapters/skills/skills.hpp"
#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

constexpr std::array places{".agents/skills", ".claude/skills", ".github/skills"};
constexpr std::array file_names{"SKILL.md", "skill.md", "Skill.md", "SKILL.MD"};
constexpr std::size_t max_entries = 1000;
constexpr std::size_t max_warnings = 5;

// Links are followed, since one folder of skills often serves several tools that way.
class Search : public std::enable_shared_from_this<Search> {
 public:
  Search(RunGit run, std::string commit, std::function<void(FoundSkills)> done)
      : run_{std::move(run)}, commit_{std::move(commit)}, done_{std::move(done)} {}

  void start() {
    std::vector<std::string> names;
    for (const char* place : places) names.push_back(commit_ + ":" + place);
    look_up("--batch-check", names, &Search::take_places);
  }

 private:
  struct Folder {
    std::string path;
    std::string id;
  };

  void look_up(const std::string& mode, const std::vector<std::string>& names,
               void (Search::*next)(const std::vector<Object>&)) {
    if (names.empty()) return done_(std::move(found_));
    run_({"cat-file", mode, "--follow-symlinks"}, join(names, "\n") + "\n",
         [self = shared_from_this(), mode, next](const std::string& output) {
           (*self.*next)(objects_in(output, mode == "--batch"));
         });
  }

  void take_places(const std::vector<Object>& objects) {
    for (std::size_t at = 0; at < places.size(); ++at) {
      if (is_new_tree(objects.at(at))) folders_.push_back({places.at(at), objects[at].id});
    }
    list_places();
  }

  void list_places() {
    if (folders_.empty()) return find_folders();
    const Folder place = folders_.front();
    folders_.erase(folders_.begin());
    run_({"ls-tree", "-z", "--name-only", place.id}, "",
         [self = shared_from_this(), place](const std::string& listing) {
           for (const std::string& name : split(listing, '\0')) {
             if (name.find_first_of("\r\n") == name.npos && self->entries_.size() < max_entries)
               self->entries_.push_back(place.path + "/" + name);
           }
           self->list_places();
         });
  }

  void find_folders() {
    std::vector<std::string> names;
    for (const std::string& path : entries_) names.push_back(commit_ + ":" + path);
    look_up("--batch-check", names, &Search::take_folders);
  }

  void take_folders(const std::vector<Object>& objects) {
    std::vector<std::string> names;
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      if (objects.at(at).type.empty())
        warn(entries_[at], "It leads to nothing in this repository.");
      if (!is_new_tree(objects[at])) continue;
      if (folders_.size() == skills::max_skills) {
        warn(entries_[at], fmt::format("Only the first {} skills are read.", skills::max_skills));
        break;
      }
      folders_.push_back({entries_[at], objects[at].id});
      for (const char* file : file_names) names.push_back(objects[at].id + ":" + file);
    }
    look_up("--batch-check", names, &Search::take_sizes);
  }

  void take_sizes(const std::vector<Object>& objects) {
    std::vector<std::string> names;
    std::vector<Folder> readable;
    for (std::size_t at = 0; at < folders_.size(); ++at) {
      const auto choices = std::span{objects}.subspan(at * file_names.size(), file_names.size());
      const auto file = std::ranges::find(choices, "blob", &Object::type);
      if (file == choices.end()) {
        warn(folders_[at].path, "It has no SKILL.md of its own.");
      } else if (const auto fits = skills::check_size(file->size); !fits) {
        warn(folders_[at].path + "/SKILL.md", fits.error().message());
      } else {
        names.push_back(file->id);
        readable.push_back(folders_[at]);
      }
    }
    folders_ = std::move(readable);
    look_up("--batch", names, &Search::take_files);
  }

  void take_files(const std::vector<Object>& objects) {
    for (std::size_t at = 0; at < folders_.size(); ++at) {
      const auto& [path, id] = folders_[at];
      const auto skill =
          skills::read_skill(objects.at(at).content, valid_utf8(path.substr(path.rfind('/') + 1)));
      if (!skill) warn(path + "/SKILL.md", skill.error().message());
      if (!skill || !*skill) continue;
      found_.skills.push_back({(*skill)->name, (*skill)->description, id});
    }
    done_(std::move(found_));
  }

  bool is_new_tree(const Object& object) {
    return object.type == "tree" && seen_.insert(object.id).second;
  }

  void warn(const std::string& path, const std::string& why) {
    if (found_.warnings.size() == max_warnings) return;
    found_.warnings.push_back(
        fmt::format("The skill at {} is left out. {}", first_words(valid_utf8(path), 200), why));
  }

  const RunGit run_;
  const std::string commit_;
  const std::function<void(FoundSkills)> done_;
  std::vector<Folder> folders_;  // First the places, then the skills in them.
  std::vector<std::string> entries_;
  std::set<std::string> seen_;
  FoundSkills found_;
};

}  // namespace

void find_skills(RunGit run, const std::string& commit, const std::vector<std::string>& paths,
                 std::function<void(FoundSkills)> done) {
  const auto leads_to_skills = [](const std::string& path) {
    return path == ".agents" || path == ".claude" || path == ".github/skills";
  };
  if (std::ranges::none_of(paths, leads_to_skills)) return done({});
  std::make_shared<Search>(std::move(run), commit, std::move(done))->start();
}

}  // namespace superagent::git
