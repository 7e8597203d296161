#include "folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

#include "superagent/base/text.hpp"

namespace superagent::git {
namespace {

namespace fs = std::filesystem;

// Workspaces borrow objects that no ref of ours may reach, so nothing is ever pruned.
constexpr std::string_view mirror_config = R"([core]
	repositoryformatversion = 0
	bare = true
	sharedRepository = 0644
[gc]
	auto = 0
	pruneExpire = never
[maintenance]
	auto = false
)";

void replace_file(const fs::path& file, std::string_view content) {
  const fs::path draft = file.string() + ".lock";
  std::ofstream stream{draft};
  if (!(stream << content << std::flush)) {
    throw fs::filesystem_error{"cannot write", draft, {errno, std::generic_category()}};
  }
  fs::permissions(draft, fs::perms{0644});
  fs::rename(draft, file);
}

void point_head(const fs::path& mirror, const std::string& branch) {
  const std::string wanted = "ref: refs/heads/" + branch;
  std::string present;
  std::getline(std::ifstream{mirror / "HEAD"}, present);
  if (present != wanted) replace_file(mirror / "HEAD", wanted + "\n");
}

bool is_debris(const fs::path& mirror, const fs::path& file) {
  const std::string name = file.filename();
  if (name.ends_with(".lock")) return true;
  if (file.parent_path() == mirror) return name == "packed-refs.new";
  if (file.parent_path() != mirror / "objects/pack") return false;
  return name.starts_with("tmp_") || name.starts_with(".tmp-") || name.ends_with(".keep");
}

}  // namespace

void make_folder(const fs::path& folder) {
  if (fs::create_directories(folder)) fs::permissions(folder, fs::perms{0755});
}

std::string folder_name(std::string_view repository) {
  std::string name;
  for (const unsigned char c : repository) {
    if (c == '/') {
      name += '+';
    } else if (std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.') {
      name += static_cast<char>(c);
    } else {
      name += fmt::format("={:02x}", c);
    }
  }
  return name + ".git";
}

std::string repository_of(const fs::path& mirror) {
  const std::string name = mirror.stem();
  std::string repository;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '=') {
      repository += static_cast<char>(std::strtol(name.substr(at + 1, 2).c_str(), nullptr, 16));
      at += 2;
    } else {
      repository += name[at] == '+' ? '/' : name[at];
    }
  }
  return repository;
}

void ensure_mirror(const fs::path& mirror, const std::string& default_branch) {
  make_folder(mirror.parent_path());
  fs::create_directories(private_folder(mirror));
  fs::permissions(private_folder(mirror).parent_path(), fs::perms::owner_all);
  if (fs::exists(mirror)) return point_head(mirror, default_branch);
  const fs::path draft = mirror.string() + ".new";
  fs::remove_all(draft);
  make_folder(draft);
  for (const char* part : {"objects", "objects/info", "objects/pack", "refs", "refs/heads"}) {
    make_folder(draft / part);
  }
  replace_file(draft / "config", mirror_config);
  point_head(draft, default_branch);
  fs::rename(draft, mirror);
}

void sweep(const fs::path& mirror) {
  fs::remove_all(quarantine_of(mirror));
  std::vector<fs::path> debris;
  for (const auto& entry : fs::recursive_directory_iterator{mirror}) {
    if (is_debris(mirror, entry.path())) debris.push_back(entry.path());
  }
  for (const auto& file : debris) fs::remove_all(file);
}

void drop_ticket_refs(const fs::path& mirror) {
  for (const char* part : {"refs/tickets", "refs/signed", "quarantine"}) {
    fs::remove_all(mirror / part);
  }
  auto lines = split(read_whole(mirror / "packed-refs"), '\n');
  const auto is_ours = [](const std::string& line) {
    return line.contains(" refs/tickets/") || line.contains(" refs/signed/");
  };
  if (std::erase_if(lines, is_ours) > 0) {
    replace_file(mirror / "packed-refs", join(lines, "\n") + "\n");
  }
}

fs::path private_folder(const fs::path& mirror) {
  return mirror.parent_path() / "private" / mirror.filename();
}

std::string read_whole(const fs::path& file) {
  std::ostringstream content;
  content << std::ifstream{file, std::ios::binary}.rdbuf();
  return std::move(content).str();
}

void write_whole(const fs::path& file, std::string_view content) {
  fs::create_directories(file.parent_path());
  replace_file(file, content);
}

fs::path quarantine_of(const fs::path& mirror) { return private_folder(mirror) / "quarantine"; }

void open_quarantine(const fs::path& mirror) {
  const auto folder = quarantine_of(mirror);
  fs::remove_all(folder);
  fs::create_directories(folder / "pack");
  write_whole(folder / "info/alternates", (mirror / "objects").string() + "\n");
}

std::ptrdiff_t count_packs(const fs::path& mirror) {
  return std::ranges::count_if(fs::directory_iterator{mirror / "objects/pack"},
                               [](const auto& file) { return file.path().extension() == ".pack"; });
}

}  // namespace superagent::git
