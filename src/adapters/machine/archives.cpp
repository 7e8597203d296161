#include "archives.hpp"

#include <fstream>

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;

constexpr const char* store_script = R"(
sync -- "$1"/* "$1"
if [ -d "$2" ]; then mv -- "$1"/* "$2"; else mv -T -- "$1" "$2"; fi
sync -- "$2" "${2%/*}")";

std::string user_of(const Workspace& workspace) {
  return workspace.owner + "\n" + workspace.machine + "\n";
}

}  // namespace

fs::path Archives::folder(const Workspace& workspace) const {
  return storage_.root() / "kept" / workspace.ticket.str();
}

std::optional<KeptWork> Archives::find(const Workspace& workspace) const {
  const auto place = folder(workspace);
  if (!is_there(place / tarball_name) || content_of(place / "owner") != workspace.owner) return {};
  KeptWork kept{KeptAs::archive};
  std::ifstream{place / "counts"} >> kept.commits >> kept.files;
  return kept;
}

void Archives::store(const Workspace& workspace, const fs::path& draft, const KeptWork& kept,
                     Done<> done) {
  if (!(std::ofstream{draft / "owner"} << workspace.owner << std::flush) ||
      !(std::ofstream{draft / "counts"} << kept.commits << ' ' << kept.files << std::flush)) {
    return done(fail(ErrorKind::needs_operator, "Cannot write in " + draft.string() + "."));
  }
  // Our own is replaced file by file, since it may be the only copy.
  if (!find(workspace) && is_there(folder(workspace))) {
    if (const auto moved = storage_.set_aside(folder(workspace)); !moved) return done(moved);
  }
  storage_.run_script(store_script, {draft, folder(workspace)}, std::move(done));
}

void Archives::discard(const Workspace& workspace) {
  if (find(workspace)) storage_.discard_or_warn(folder(workspace));
}

fs::path Archives::use_file(const Workspace& workspace) const {
  return storage_.root() / "in-use" / workspace.ticket.str();
}

fs::path Archives::loss_file(const Workspace& workspace) const {
  return use_file(workspace).concat(".lost");
}

bool Archives::is_in_use(const Workspace& workspace) const {
  return content_of(use_file(workspace)) == user_of(workspace);
}

void Archives::set_in_use(const Workspace& workspace, bool in_use) {
  if (is_in_use(workspace) == in_use) return;
  if (in_use) {
    std::ofstream{use_file(workspace)} << user_of(workspace);
  } else {
    std::error_code ignored;
    fs::remove(use_file(workspace), ignored);
  }
}

void Archives::record_loss(const Workspace& workspace) {
  std::error_code ignored;
  fs::rename(use_file(workspace), loss_file(workspace), ignored);
}

bool Archives::take_loss(const Workspace& workspace) {
  std::error_code ignored;
  return content_of(loss_file(workspace)) == user_of(workspace) &&
         fs::remove(loss_file(workspace), ignored);
}

}  // namespace superagent::machine
