#include <fmt/core.h>

#include "draft.hpp"
#include "host.hpp"
#include "superagent/base/json.hpp"

namespace superagent::survey {
namespace {

// Where channels that have only a name are.
std::string channel_alias(bool has_micromamba) {
  if (has_micromamba) {
    const auto settings = ask({"micromamba", "config", "list", "channel_alias", "--all", "--json"});
    return string_at(parse_json(settings), "channel_alias");
  }
  return find_first(ask({"conda", "config", "--show", "channel_alias"}), R"((http\S+))");
}

}  // namespace

void add_conda_channels(Draft& draft) {
  const auto alias = draft.registry(channel_alias(!real_program("micromamba").empty()));
  if (!alias.empty()) draft.set("CONDA_CHANNEL_ALIAS", alias);
}

std::string conda_file(const Project& project) {
  for (const char* name : {"environment.yml", "environment.yaml"}) {
    if (member(read_yaml(project.path(name)), "dependencies").is_array()) return name;
  }
  return {};
}

std::string add_conda(const Project& project, Draft& draft) {
  const auto file = conda_file(project);
  if (file.empty() || draft.in_image) return {};
  std::string command;
  if (const auto micromamba = real_program("micromamba"); draft.mount(micromamba)) {
    draft.add_to_path(micromamba.parent_path());
    command = fmt::format(
        "micromamba $(test -d ~/.conda-env && echo install || echo create) -q -y -p ~/.conda-env "
        "-f {}",
        file);
  } else if (const std::filesystem::path base = ask({"conda", "info", "--base"});
             draft.add_toolchain(base / "bin/conda", {"bin", "lib", "ssl"})) {
    command = "conda env update -q -p ~/.conda-env -f " + file;
  } else {
    draft.note(file + " is not used, since neither micromamba nor conda is in PATH.");
    return {};
  }
  add_conda_channels(draft);
  draft.allow(find_all(project.read(file), R"(^\s*-\s*["']?((?:git\+)?http[^\s"']+))"));
  draft.add_to_path("${HOME}/.conda-env/bin");
  draft.set("CONDA_PREFIX", "${HOME}/.conda-env");
  return command;
}

}  // namespace superagent::survey
