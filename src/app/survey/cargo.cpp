#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "host.hpp"
#include "runtimes.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "workflows.hpp"

namespace superagent::survey {
namespace {

namespace fs = std::filesystem;

constexpr auto default_source = "crates-io";
constexpr int max_replacements = 8;

fs::path cargo_home() {
  const auto chosen = variable("CARGO_HOME");
  return chosen.empty() ? home() / ".cargo" : fs::path{chosen};
}

Json read_settings(const fs::path& folder) {
  auto settings = read_toml(folder / "config.toml");
  return settings.empty() ? read_toml(folder / "config") : settings;
}

// The sysroot, since rustup's proxies need rustup's own home.
fs::path add_compiler(const Project& project, Draft& draft) {
  const auto pinned =
      find_first(project.read("rust-toolchain.toml") + project.read("rust-toolchain"),
                 R"(^\s*(?:channel\s*=\s*["'])?(\w[\w.-]*)["']?\s*(?:#.*)?$)");
  const Words question{"rustc", "--print", "sysroot"};
  fs::path sysroot;
  if (!pinned.empty()) {
    sysroot = ask(question, {{"RUSTUP_TOOLCHAIN", pinned}, {"RUSTUP_AUTO_INSTALL", "0"}});
  }
  if (sysroot.empty()) sysroot = ask(question);
  const auto rustc = choose_runtime(Language::rust, sysroot / "bin/rustc", project, draft);
  draft.add_toolchain(rustc);
  return rustc;
}

// An index says where its crates are downloaded from.
std::string add_index(const std::string& index, Draft& draft) {
  const auto address = draft.registry(index);
  if (const auto url = find_first(address, R"(^sparse\+(.*?)/?$)"); !url.empty()) {
    draft.allow(string_at(parse_json(download(url + "/config.json")), "dl"));
  }
  return address;
}

// cargo keeps each index that it has used in a folder named HOST-HASH.
bool add_cached_index(Draft& draft) {
  bool found = false;
  const auto indexes = cargo_home() / "registry/index";
  for (const auto& name : names_in(indexes)) {
    auto dashed = name;
    std::ranges::replace(dashed, '.', '-');
    if (!dashed.contains(default_source)) continue;
    draft.allow("https://" + name.substr(0, name.rfind('-')));
    const auto downloads = string_at(parse_json(read_text(indexes / name / "config.json")), "dl");
    draft.allow(downloads);
    found |= !downloads.empty();
  }
  return found;
}

// Given a proxy of no known kind, and no way round it, cargo names the address that it would ask.
void add_default_index(Draft& draft) {
  const auto complaint = ask_all({"cargo", "--config", "http.proxy='none://none'", "--config",
                                  "net.retry=0", "search", "absent"},
                                 {{"no_proxy", ""}, {"NO_PROXY", ""}});
  const auto url = find_first(complaint, R"(`(http\S+)/config\.json`)");
  if (!url.empty()) add_index("sparse+" + url, draft);
}

// The TOML line that names what stands in for the default source. Empty if nothing does.
std::string add_replacement(const Json& settings, const fs::path& base, Draft& draft) {
  const auto& sources = member(settings, "source");
  std::string name = default_source;
  for (int step = 0; step < max_replacements; ++step) {
    const auto next = string_at(member(sources, name), "replace-with");
    if (!next.empty()) name = next;
  }
  auto index = string_at(member(sources, name), "registry");
  if (index.empty()) index = string_at(member(member(settings, "registries"), name), "index");
  if (!index.empty()) return "registry = " + dump_json(add_index(index, draft));
  for (const char* kind : {"directory", "local-registry"}) {
    const auto folder = string_at(member(sources, name), kind);
    if (folder.empty() || base.empty() || !draft.mount(base / folder)) continue;
    return fmt::format("{} = {}", kind, dump_json((base / folder).string()));
  }
  return {};
}

void add_registries(const Project& project, Draft& draft) {
  const auto own = read_settings(project.path(".cargo"));
  const auto operators = read_settings(cargo_home());
  for (const auto& registry : member(own, "registries"))
    add_index(string_at(registry, "index"), draft);
  for (const auto& [name, registry] : member(operators, "registries").items()) {
    auto key = boost::to_upper_copy(name);
    std::ranges::replace(key, '-', '_');
    const auto index = string_at(registry, "index");
    if (!index.empty()) draft.set("CARGO_REGISTRIES_" + key + "_INDEX", add_index(index, draft));
  }
  // A "registry+" source is only a name: that of the default one is not where cargo goes.
  draft.allow(find_all(project.read("Cargo.lock"), R"(^source = "((?:git|sparse)\+[^"]+))"));

  if (member(own, "source").contains(default_source)) {
    add_replacement(own, {}, draft);
    return;
  }
  const auto line = add_replacement(operators, cargo_home().parent_path(), draft);
  if (line.empty()) {
    if (!add_cached_index(draft) && project.has("Cargo.toml")) add_default_index(draft);
    return;
  }
  // cargo takes a source replacement from no variable.
  draft.set_up(
      fmt::format(R"(mkdir -p ~/.cargo && printf '%s\n' '[source.{}]' 'replace-with = "mirror"')"
                  " '[source.mirror]' {} > ~/.cargo/config.toml",
                  default_source, shell_word(line)));
}

}  // namespace

void add_cargo_registries(Draft& draft) { add_registries(no_project, draft); }

bool survey_cargo(const Project& project, Draft& draft) {
  if (!project.has("Cargo.toml")) return false;
  const auto rustc = add_compiler(project, draft);
  add_registries(project, draft);
  draft.set("CARGO_TARGET_DIR", "${HOME}/target");
  if (!project.has("Cargo.lock")) draft.ignore(project, {"Cargo.lock"});
  // Nothing is compiled here, so that a worker can be asked to mend a broken build.
  draft.prepare(project, {project.has("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch"});
  draft.test(project, {"cargo test --workspace"});
  Words lint;
  for (const auto& [tool, command] :
       {std::pair<std::string, std::string>{"fmt", "cargo fmt --all --check"},
        {"clippy", "cargo clippy --workspace"}}) {
    if (!draft.in_image && Project{rustc.parent_path(), ""}.has("cargo-" + tool) &&
        workflows_mention(project, ("cargo (" + tool + ")").c_str())) {
      lint.push_back(command);
    }
  }
  draft.lint(project, lint);
  draft.wants_postgres |=
      !find_first(project.read("Cargo.toml"), R"(^[^#]*\b(postgres)\b)").empty();
  return true;
}

}  // namespace superagent::survey
