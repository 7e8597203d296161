#include "runtimes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host.hpp"
#include "superagent/base/text.hpp"
#include "workflows.hpp"

namespace superagent::survey {
namespace {

namespace fs = std::filesystem;

using Version = std::vector<int>;

struct Runtime {
  const char* title;
  const char* image;
  std::size_t parts;      // Of a version, the leading numbers that matter.
  Words question;         // Its program in an installation's `bin`, and how to ask for the version.
  Words names;            // For asdf, mise and SDKMAN.
  Words files;            // That hold only a version.
  const char* input;      // Of its set-up action.
  bool keeps_compatible;  // So what CI uses is a minimum.
  Words manifests;
  const char* minimum;  // In those.
  Words installations;  // Folders of them. A relative one is in the home.
};

// clang-format off
const std::array<Runtime, 6> runtimes{{
    {"Node", "node:{}", 1, {"node", "--version"}, {"node", "nodejs"}, {".nvmrc", ".node-version"},
     "node-version", false, {"package.json"}, R"("node"\s*:\s*"[>=^~v ]*(\d+))",
     {".nvm/versions/node", ".volta/tools/image/node", ".nodenv/versions"}},
    {"Python", "python:{}", 2, {"python3", "--version"}, {"python"}, {".python-version"},
     "python-version", false, {"pyproject.toml"}, R"(^requires-python\s*=.*?[>~=]=\s*([\d.]+))",
     {".pyenv/versions", ".local/share/uv/python"}},
    {"Rust", "rust:{}", 2, {"rustc", "--version"}, {"rust"}, {"rust-toolchain.toml", "rust-toolchain"},
     "toolchain", true, {"Cargo.toml"}, R"(^rust-version\s*=\s*"([\d.]+))",
     {".rustup/toolchains"}},
    {"Go", "golang:{}", 2, {"go", "version"}, {"go", "golang"}, {".go-version"},
     "go-version", true, {"go.mod", "go.work"}, R"(^go\s+([\d.]+))",
     {"sdk"}},
    {"Java", "eclipse-temurin:{}", 1, {"javac", "-version"}, {"java"}, {".java-version"},
     "java-version", false, {"pom.xml", "build.gradle", "build.gradle.kts"},
     R"((?:[<.]release>|<java\.version>|JavaLanguageVersion\.of\(|jvmToolchain\()\s*([\d.]+))",
     {"/usr/lib/jvm", ".sdkman/candidates/java"}},
    {"Ruby", "ruby:{}", 2, {"ruby", "--version"}, {"ruby"}, {".ruby-version"},
     "ruby-version", false, {"Gemfile"}, R"(^ruby\s+["'][>~= ]*([\d.]+))",
     {".rbenv/versions", ".rubies", ".rvm/rubies"}},
}};
// clang-format on

// Empty for a moving name, such as "lts/*".
Version version_in(const std::string& text, const Runtime& runtime) {
  Version version;
  for (const auto& number : split(find_first(text, R"((\d{1,3}(?:\.\d{1,4})*)(?!\d))"), '.')) {
    version.push_back(std::stoi(number));
  }
  // Java 8 also goes by 1.8.
  if (runtime.parts == 1 && version.size() > 1 && version[0] == 1) version.erase(version.begin());
  version.resize(std::min(version.size(), runtime.parts));
  return version;
}

struct Pin {
  std::string source;
  // The oldest is first. Any will do, and so will one between, since CI often tries only the ends.
  std::vector<Version> versions;
  bool or_newer = false;

  bool accepts(const Version& installed) const {
    return std::ranges::any_of(versions, [&](const Version& wanted) {
      return std::ranges::mismatch(wanted, installed).in1 == wanted.end() ||
             (installed > wanted && (or_newer || installed < versions.back()));
    });
  }
};

// From the strongest source that names a version.
Pin pin_of(const Runtime& runtime, const Project& project) {
  std::vector<Pin> pins;
  const auto add = [&](const std::string& source, const Words& texts, bool or_newer) {
    Pin pin{source, {}, or_newer};
    for (const auto& text : texts) {
      if (auto version = version_in(text, runtime); !version.empty())
        pin.versions.push_back(version);
    }
    std::ranges::sort(pin.versions);
    if (!pin.versions.empty()) pins.push_back(pin);
  };
  const auto listed = fmt::format(R"(^\s*(?:{})[\s=]+([^#]+))", join(runtime.names, "|"));
  for (const Project& place : {project, Project{project.checkout, ""}}) {
    for (const auto& file : runtime.files) {
      add(file,
          find_all(place.read(file),
                   R"(^\s*(?:channel\s*=\s*["'])?(?:[a-z]+-|v)?(\d+(?:\.[\d.x]+|\s*$)))"),
          false);
    }
    for (const char* file : {".tool-versions", "mise.toml", ".mise.toml", ".sdkmanrc"}) {
      add(file, find_all(place.read(file), listed.c_str()), false);
    }
  }
  auto tested = action_inputs(project, "", runtime.input);
  std::erase_if(tested, [](const auto& text) { return find_first(text, R"(^\s*v?(\d))").empty(); });
  add("its CI workflow", tested, runtime.keeps_compatible);
  for (const auto& file : runtime.manifests) {
    add(file, find_all(project.read(file), runtime.minimum), true);
  }
  return pins.empty() ? Pin{} : pins.front();
}

Version installed_version(const fs::path& program, const Runtime& runtime) {
  return version_in(ask_all({program, runtime.question.back()}), runtime);
}

std::vector<fs::path> installed_programs(const Runtime& runtime) {
  auto folders = runtime.installations;
  for (const auto& name : runtime.names) {
    folders.push_back(".asdf/installs/" + name);
    folders.push_back(".local/share/mise/installs/" + name);
  }
  std::vector<fs::path> prefixes{"/usr"};
  for (const auto& folder : folders) {
    for (const auto& name : names_in(home() / folder)) prefixes.push_back(home() / folder / name);
  }
  std::vector<fs::path> programs;
  for (const auto& prefix : prefixes) {
    std::error_code missing;
    const auto program = fs::canonical(prefix / "bin" / runtime.question.front(), missing);
    if (!missing) programs.push_back(program);
  }
  return programs;
}

std::string text_of(const Version& version) { return fmt::format("{}", fmt::join(version, ".")); }

}  // namespace

fs::path choose_runtime(Language language, const fs::path& usual, const Project& project,
                        Draft& draft, const char* image) {
  if (draft.in_image) return usual;
  const Runtime& runtime = runtimes.at(static_cast<std::size_t>(language));
  draft.languages.insert(runtime.title);
  const Pin pin = pin_of(runtime, project);
  const Version present = usual.is_absolute() ? installed_version(usual, runtime) : Version{};
  if (!present.empty() && (pin.versions.empty() || pin.accepts(present))) return usual;

  std::pair<Version, fs::path> newest;
  for (const auto& program : installed_programs(runtime)) {
    const auto version = installed_version(program, runtime);
    if (pin.accepts(version)) newest = std::max(newest, {version, program});
  }
  if (!newest.second.empty()) return newest.second;

  if (pin.versions.empty()) {
    draft.note(fmt::format("It needs {}, which is not in PATH.", runtime.title));
    return usual;
  }
  Words wanted;
  std::ranges::transform(pin.versions, std::back_inserter(wanted), text_of);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  const auto note = fmt::format("It wants {} {}{}, says {}, and this machine has {}.",
                                runtime.title, pin.or_newer ? wanted.front() : join(wanted, " or "),
                                pin.or_newer ? " or newer" : "", pin.source,
                                present.empty() ? "none" : text_of(present));
  draft.note(note);
  if (draft.wanted_image.empty()) {
    draft.missing_version = note;
    draft.wanted_image = fmt::format(fmt::runtime(image ? image : runtime.image), wanted.back());
  }
  return usual;
}

}  // namespace superagent::survey
