#include "held.hpp"

#include <fmt/core.h>

#include <vector>

#include "folder.hpp"

namespace superagent::git {
namespace {

namespace fs = std::filesystem;

// It has TICKET-COMMIT.pack, TICKET-COMMIT.base and perhaps TICKET-COMMIT.lfs.
fs::path held_folder(const fs::path& mirror) { return private_folder(mirror) / "held"; }

template <class Test>
std::vector<fs::path> files_whose_stem(const fs::path& mirror, Test test) {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const auto& file : fs::directory_iterator{held_folder(mirror), missing}) {
    if (test(file.path().stem().string())) files.push_back(file.path());
  }
  return files;
}

std::vector<fs::path> files_of(const fs::path& mirror, const std::string& commit) {
  return files_whose_stem(mirror, [&](const std::string& stem) { return stem.ends_with(commit); });
}

}  // namespace

fs::path held_pack(const fs::path& mirror, TicketId ticket, std::string_view commit) {
  return held_folder(mirror) / fmt::format("{}-{}.pack", ticket.str(), commit);
}

void hold(const fs::path& mirror, TicketId ticket, const std::string& commit, const fs::path& pack,
          const std::string& base_branch) {
  const auto target = held_pack(mirror, ticket, commit);
  write_whole(fs::path{target}.replace_extension(".base"), base_branch);
  fs::rename(pack, target);
  const auto is_earlier = [&](const std::string& stem) {
    return stem.starts_with(ticket.str() + "-") && !stem.ends_with(commit);
  };
  for (const auto& file : files_whose_stem(mirror, is_earlier)) fs::remove(file);
}

std::optional<Held> find_held(const fs::path& mirror, const std::string& commit) {
  for (const auto& file : files_of(mirror, commit)) {
    if (file.extension() != ".pack") continue;
    return Held{file, read_whole(fs::path{file}.replace_extension(".base")),
                fs::path{file}.replace_extension(".lfs")};
  }
  return std::nullopt;
}

void release(const fs::path& mirror, const std::string& commit) {
  for (const auto& file : files_of(mirror, commit)) fs::remove(file);
}

}  // namespace superagent::git
