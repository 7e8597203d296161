#include <fmt/core.h>
#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "superagent/app/config/sections.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "support/files.hpp"

// The manual and the example config, against the table of keys.
namespace superagent::app {
namespace {

using testing::read_file;
using testing::write_file;

std::string joined(const std::string& path, const std::string& name) {
  return path.empty() ? name : path + "." + name;
}

// Where the keys of `key` stand, if it has any.
std::string section_path(const std::string& path, const KeyInfo& key) {
  const auto own = joined(path, key.name);
  return key.shape.placeholder.empty() ? own : joined(own, key.shape.placeholder);
}

std::string row_for(const KeyInfo& key) {
  const bool literal = key.fallback != required && key.fallback != unset;
  return fmt::format("| `{}` | {} | {} | {}{} |\n", key.name, key.shape.name,
                     literal ? fmt::format("`{}`", key.fallback) : std::string{key.fallback},
                     key.doc, key.applies == Applies::on_restart ? " (restart)" : "");
}

std::string reference(const std::string& path, const Shape& shape) {
  std::string rows;
  std::string sections;
  for (const auto& key : shape.keys) {
    if (key.shape.keys.empty()) {
      rows += row_for(key);
      continue;
    }
    const auto inner = section_path(path, key);
    sections +=
        fmt::format("\n### `[{}]`{}\n\n{}\n{}", key.shape.is_list ? "[" + inner + "]" : inner,
                    key.applies == Applies::on_restart ? " (restart)" : "", key.doc,
                    reference(inner, key.shape));
  }
  return "\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n" + rows + sections;
}

TEST(Manual, ListsTheKeysAsTheCodeHasThem) {
  const auto page = read_file("docs/configuration.md");
  const auto marker = page.find("-->\n");
  ASSERT_NE(marker, std::string::npos);
  const auto wanted = page.substr(0, marker + 4) + reference("", config_keys().shape);
  if (page == wanted) return;
  const auto file =
      std::filesystem::temp_directory_path() / ("configuration-" + random_hex(6) + ".md");
  write_file(file, wanted);
  FAIL() << "The page is out of date: mv " << file << " docs/configuration.md";
}

void list_keys(const std::string& path, const Shape& shape, std::set<std::string>& keys) {
  for (const auto& key : shape.keys) {
    keys.insert(joined(path, key.name));
    list_keys(section_path(path, key), key.shape, keys);
  }
}

class Example : public ::testing::Test {
 protected:
  // Strikes each key that `node` shows from `unseen`, and compares it with its default.
  void visit(const std::string& path, const Shape& shape, const Node& node) {
    if (shape.is_list || !shape.placeholder.empty()) {
      for (const Node& each : node.children) visit(path, {.keys = shape.keys}, each);
      return;
    }
    for (const auto& key : shape.keys) {
      const Node* given = node.find(key.name);
      if (!given) continue;
      unseen.erase(joined(path, key.name));
      visit(section_path(path, key), key.shape, *given);
      const auto line = line_at(given->line);
      if (line.starts_with('[') || line.contains("# example") || !key.shape.keys.empty()) continue;
      const auto fallback = parse_toml(fmt::format("key = {}", key.fallback), "");
      ASSERT_TRUE(fallback) << line << " has no default, so it must be marked as an example";
      EXPECT_EQ(given->json(), fallback->children[0].json()) << line;
    }
  }

  std::string line_at(int number) const {
    std::istringstream lines{uncommented};
    std::string line;
    while (number-- > 0) std::getline(lines, line);
    return line;
  }

  const std::string text = read_file("config/superagent.example.toml");
  const std::string uncommented = std::regex_replace(text, std::regex{"\n# (\\[|\\w+ = )"}, "\n$1");
  std::set<std::string> unseen;
};

TEST_F(Example, IsValidAsItStands) {
  const auto config = parse_config(text, "/nowhere/config.toml");
  EXPECT_TRUE(config) << config.error().message();
}

TEST_F(Example, IsValidWithEveryLineTurnedOn) {
  const testing::TemporaryDirectory folder;
  for (const char* file : {"keys/signing", "keys/app.pem", "team.md", "policy.md", "style.md",
                           "pod.yaml", "toolchains/node/node", "projects/notes/README"}) {
    write_file(folder / file, "text");
  }
  // An App has no signing key, and a pool runs no image.
  for (const char* other : {"\n(signing_key|runs_on) = .*",
                            "\n(app_id = 12345|app_key_file =|image =|devcontainer =|env =).*"}) {
    const auto config = parse_config(std::regex_replace(uncommented, std::regex{other}, ""),
                                     folder / "config.toml");
    EXPECT_TRUE(config) << config.error().message();
  }
}

TEST_F(Example, ShowsEveryKeyAndItsDefault) {
  list_keys("", config_keys().shape, unseen);
  visit("", config_keys().shape, *parse_toml(uncommented, "example"));
  EXPECT_THAT(unseen, ::testing::IsEmpty());
}

}  // namespace
}  // namespace superagent::app
