#include "reading.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <filesystem>

#include "superagent/base/text.hpp"

namespace superagent::devcontainer {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_files = 40;
constexpr std::size_t max_named = 40;

}  // namespace

Json Reading::open(const std::string& path, Result<Json> (*parse)(const std::string&)) {
  const auto text = read(path);
  file_ = path;
  auto document = text ? parse(*text) : Json::object();
  if (!text) fail("is not on the default branch");
  if (!document) fail("does not parse: " + document.error().cause);
  if (document && document->is_object()) return std::move(*document);
  fail("holds no table of settings");
  return Json::object();
}

std::optional<std::string> Reading::read(const std::string& path) {
  if (++files_ > max_files) fail("leads to more than 40 files");
  if (fault_) return {};
  auto text = read_(path);
  if (!text || text->size() <= max_file_bytes) return text;
  file_ = path;
  fail("is larger than 256 kB");
  return {};
}

void Reading::fail(const std::string& cause) {
  if (fault_) return;
  fault_ = Error{.cause = first_words(valid_utf8(file_ + " " + cause), 500) + ".",
                 .remedy =
                     "Correct it on the default branch, or change `devcontainer` in the "
                     "repository's settings."};
}

void Reading::leave_out(const std::string& what) {
  const auto text = unsupported_.size() < max_named ? first_words(valid_utf8(what), 150) : "more";
  if (std::ranges::count(unsupported_, text) == 0) unsupported_.push_back(text);
}

void Reading::leave_out_others(const Json& object, const std::set<std::string_view>& known,
                               const std::string& suffix) {
  if (!object.is_object()) return;
  for (const auto& [key, value] : object.items()) {
    if (!known.contains(key) && !key.starts_with("x-") && !value.empty()) {
      leave_out("`" + key + "`" + suffix);
    }
  }
}

Image Reading::image(const std::string& name, const std::string& folder,
                     const std::string& dockerfile, const std::string& context) {
  if (dockerfile.empty()) {
    if (!is_registry_name(name)) {
      fail(name.empty() ? "names no image and no Dockerfile"
                        : fmt::format("names \"{}\", which is no image in a registry", name));
    }
    return {.name = name};
  }
  const auto file = path_in(folder, dockerfile);
  const auto files = path_in(folder, context);
  if (!file || !files || context.contains("://")) {
    fail(fmt::format("builds from \"{}\", which is outside the repository",
                     file ? context : dockerfile));
  }
  return {.dockerfile = file.value_or(""), .context = files.value_or("")};
}

Result<Plan> Reading::finish(Plan plan) {
  if (fault_) return std::unexpected{*fault_};
  plan.unsupported = unsupported_;
  return plan;
}

std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() || value.is_boolean() ? dump_json(value) : "";
}

std::vector<std::string> texts_of(const Json& value) {
  std::vector<std::string> texts;
  for (const auto& [key, item] : value.items()) {
    texts.push_back(value.is_object() ? key : text_of(item));
  }
  return texts;
}

std::string folder_of(const std::string& path) { return fs::path{path}.parent_path(); }

std::optional<std::string> path_in(const std::string& folder, std::string path) {
  const bool from_root = (path + "/").starts_with(std::string{checkout} + "/");
  path = from_root ? "." + path.substr(checkout.size()) : (fs::path{folder} / path).string();
  path = fs::path{path}.lexically_normal();
  if (path.starts_with('/') || (path + "/").starts_with("../") || path.contains('\n')) return {};
  if (path.ends_with('/')) path.pop_back();
  return path.empty() ? "." : path;
}

void change_strings(Json& value, const std::function<std::string(std::string_view)>& change) {
  if (value.is_string()) value = change(value.get_ref<const std::string&>());
  if (!value.is_structured()) return;
  for (Json& item : value) change_strings(item, change);
}

bool is_registry_name(std::string_view name) {
  const auto fits = [](char letter) {
    return g_ascii_isalnum(letter) || std::string_view{"._-/:@"}.contains(letter);
  };
  return !name.empty() && name.size() <= 500 && g_ascii_isalnum(name.front()) &&
         std::ranges::all_of(name, fits) && !name.starts_with("oci:") && !name.contains(":/");
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  for (const auto& word : words) {
    g_autofree const char* text = g_shell_quote(word.c_str());
    quoted.emplace_back(text);
  }
  return join(quoted, " ");
}

}  // namespace superagent::devcontainer
