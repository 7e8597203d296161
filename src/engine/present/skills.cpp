#include "present/skills.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "present/room.hpp"
#include "superagent/base/json.hpp"

namespace superagent::engine {
namespace {

// A repository's skill is unpacked from the tree that the default branch had, whatever the
// workspace holds at its path.
std::string load_command(const std::string& folder) {
  const std::string place =
      folder.starts_with('/')
          ? fmt::format("d='{}'", boost::replace_all_copy(folder, "'", "'\\''"))
          : fmt::format("d=$(mktemp -d) && git archive {} | tar -xC $d", folder);
  return place + R"( && echo "Folder: $d" && cat "$d"/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd])";
}

}  // namespace

void add_skills(Context& context, const Ticket& ticket, const Checkout& checkout, Json& mandate) {
  if (ticket.repository.empty()) return;
  std::vector<Skill> skills = checkout.skills;
  // The operator's folders are on the daemon's own machine only.
  if (ticket.machine.empty()) {
    skills.insert(skills.end(), context.settings.skills.begin(), context.settings.skills.end());
  }
  std::set<std::string> names;
  std::size_t room = inline_bytes(context, SessionRole::worker);
  int left_out = 0;
  for (const Skill& skill : skills) {
    if (!names.insert(skill.name).second) continue;
    const Json entry{{"name", skill.name},
                     {"description", skill.description},
                     {"load", load_command(skill.folder)}};
    const std::size_t bytes = dump_json(entry).size();
    if (bytes > room) {
      ++left_out;
      continue;
    }
    room -= bytes;
    mandate["skills"].push_back(entry);
  }
  if (mandate.contains("skills")) {
    mandate["using_skills"] =
        "When one fits your task, first run its `load` command as it is, and follow what it "
        "prints. "
        "Use the files of the folder that it prints, not copies in the working tree.";
  }
  if (left_out > 0) {
    mandate["workspace"]["warnings"].push_back(
        fmt::format("There was no room to list {} of the skills.", left_out));
  }
}

}  // namespace superagent::engine
