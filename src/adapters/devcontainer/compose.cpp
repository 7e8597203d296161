#include "compose.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "interpolation.hpp"
#include "superagent/adapters/devcontainer/documents.hpp"
#include "superagent/base/text.hpp"

namespace superagent::devcontainer {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t max_entries = 16;  // Of a service's ports, its volumes or its names.

// These are applied, or make no difference in a sandbox.
// clang-format off
const std::set<std::string_view> service_keys{
    "build", "command", "container_name", "depends_on", "entrypoint", "env_file", "environment",
    "expose", "healthcheck", "hostname", "image", "init", "labels", "links", "logging",
    "network_mode", "networks", "ports", "profiles", "pull_policy", "restart", "shm_size",
    "stdin_open", "stop_grace_period", "stop_signal", "tmpfs", "tty", "user", "volumes",
    "working_dir"};
// clang-format on

bool is_host_name(const std::string& name) {
  return !name.empty() && name.size() <= 63 && std::ranges::all_of(name, [](char letter) {
    return g_ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
  });
}

std::string of_service(const std::string& name) { return " of the service " + name; }

// "A=1" in a list becomes a member, so that a later file can override it.
void make_table(Json& variables) {
  if (!variables.is_array()) return;
  Json table = Json::object();
  for (const auto& line : texts_of(variables)) {
    const auto equals = line.find('=');
    table[line.substr(0, equals)] = equals == line.npos ? Json{} : Json(line.substr(equals + 1));
  }
  variables = std::move(table);
}

// Tables are merged and lists are joined, except for commands.
void merge(Json& earlier, Json later, const std::string& key) {
  if (key == "environment" || key == "args") make_table(later);
  if (key == "build" && later.is_string()) later = Json{{"context", later}};
  if (later.is_object()) {
    if (!earlier.is_object()) earlier = Json::object();
    for (auto& [name, value] : later.items()) merge(earlier[name], std::move(value), name);
  } else if (earlier.is_array() && later.is_array() && key != "command" && key != "entrypoint" &&
             key != "test") {
    earlier.insert(earlier.end(), later.begin(), later.end());
  } else {
    earlier = std::move(later);
  }
}

class Compose {
 public:
  Compose(Reading& reading, const std::string& folder, const Json& files) : reading_{reading} {
    for (const auto& name : texts_of(files)) {
      const auto path = path_in(folder, name);
      if (!path) {
        reading.fail(fmt::format("names \"{}\", which is outside the repository", name));
        return;
      }
      if (project_.is_null()) {
        folder_ = folder_of(*path);
        known_ = variables_in(reading.read(*path_in(folder_, ".env")).value_or(""));
      }
      auto document = reading.open(*path, parse_yaml);
      interpolate(reading, document, known_);
      merge(project_, std::move(document), {});
    }
  }

  Plan plan(const std::string& own_name, const Json& wanted) {
    const Json& own = service(own_name);
    if (!own.is_object()) reading_.fail(fmt::format("has no service \"{}\"", own_name));
    reading_.leave_out_others(project_, {"name", "networks", "services", "version", "volumes"});
    check_keys(own_name);
    Plan plan{.image = image(own), .env = environment(own_name)};
    // The checkout is there anyway, and other volumes only keep caches.
    for (const Json& volume : member(own, "volumes")) {
      const auto source = source_and_target(volume).first;
      if (source.starts_with('/') || source.starts_with('~')) leave_out_mount(source, own_name);
    }
    seen_ = {own_name};
    add_needs(own);
    for (const auto& name : texts_of(wanted.is_array() ? wanted : member(project_, "services"))) {
      if (wanted.is_array() || member(service(name), "profiles").empty()) add(name);
    }
    for (const auto& name : order_) {
      plan.containers.push_back(container(name));
      plan.containers.back().on_localhost = network_of(name) == network_of(own_name);
    }
    return plan;
  }

 private:
  const Json& service(const std::string& name) const {
    return member(member(project_, "services"), name);
  }

  // The service whose network it uses.
  std::string network_of(const std::string& name) const {
    const auto mode = string_at(service(name), "network_mode");
    return mode.starts_with("service:") ? mode.substr(mode.find(':') + 1) : name;
  }

  void add_needs(const Json& settings) {
    for (const auto& name : texts_of(member(settings, "depends_on"))) add(name);
  }

  void add(const std::string& name) {
    if (!seen_.insert(name).second) return;
    if (seen_.size() > max_containers + 1) {
      return reading_.fail(fmt::format(
          "has more than {} side services; `runServices` can choose among them", max_containers));
    }
    if (!service(name).is_object() || !is_host_name(name)) {
      return reading_.fail(fmt::format("has no service \"{}\", or that is no host's name", name));
    }
    add_needs(service(name));
    order_.push_back(name);
  }

  void check_keys(const std::string& name) {
    reading_.leave_out_others(service(name), service_keys, of_service(name));
    reading_.leave_out_others(member(service(name), "build"),
                              {"args", "cache_from", "context", "dockerfile", "labels", "target"},
                              " in the build" + of_service(name));
    const auto mode = string_at(service(name), "network_mode");
    if (mode == "host" || mode.starts_with("container:")) {
      reading_.leave_out("`network_mode: " + mode + "`" + of_service(name));
    }
  }

  void leave_out_mount(const std::string& source, const std::string& name) {
    reading_.leave_out("the host's " + source + " in the service " + name);
  }

  Variables variables(const Json& table) {
    Variables result;
    if (!table.is_object()) return result;
    for (const auto& [name, value] : table.items()) {
      if (!value.is_null() || known_.contains(name)) {
        result[name] = value.is_null() ? known_.at(name) : text_of(value);
      } else {
        reading_.leave_out("the host's variable " + name);
      }
    }
    return result;
  }

  Variables environment(const std::string& name) {
    auto result = variables(member(service(name), "environment"));
    Variables from_files;
    for (const Json& entry : member(service(name), "env_file")) {
      const auto file = entry.is_object() ? string_at(entry, "path") : text_of(entry);
      const auto path = path_in(folder_, file);
      const auto text = path ? reading_.read(*path) : std::nullopt;
      if (!text) reading_.leave_out(file + ", which is not in the repository");
      for (const auto& [key, value] : variables_in(text.value_or(""))) from_files[key] = value;
    }
    result.merge(from_files);
    return result;
  }

  Image image(const Json& settings) {
    const Json& build = member(settings, "build");
    if (!build.is_object()) return reading_.image(string_at(settings, "image"), {}, {}, {});
    const auto context = string_at(build, "context");
    const auto file = string_at(build, "dockerfile");
    auto result = reading_.image(
        {}, folder_, std::filesystem::path{context} / (file.empty() ? "Dockerfile" : file),
        context);
    result.target = string_at(build, "target");
    result.arguments = variables(member(build, "args"));
    return result;
  }

  std::optional<Words> words(const Json& command) {
    if (command.is_null()) return {};
    if (!command.is_string()) return texts_of(command);
    const auto line = text_of(command);
    g_auto(GStrv) parts = nullptr;
    int count = 0;
    if (!trim(line).empty() && g_shell_parse_argv(line.c_str(), &count, &parts, nullptr) == 0) {
      reading_.fail("has a command with an unclosed quote: " + line);
    }
    return Words(parts, parts + count);
  }

  static Words healthcheck(const Json& settings) {
    const Json& test = member(settings, "test");
    auto words = texts_of(test);
    if (test.is_string()) words.insert(words.begin(), "CMD-SHELL");
    if (words.size() < 2 || string_at(settings, "disable") == "true") return {};
    if (words[0] == "CMD-SHELL") return {"/bin/sh", "-c", words[1]};
    return {words.begin() + 1, words.end()};
  }

  static std::pair<std::string, std::string> source_and_target(const Json& volume) {
    if (volume.is_object()) return {string_at(volume, "source"), string_at(volume, "target")};
    const auto parts = split(text_of(volume), ':');
    if (parts.size() < 2) return {"", text_of(volume)};
    return {parts[0], parts[1]};
  }

  void add_volume(const Json& volume, Container& container) {
    const auto [source, target] = source_and_target(volume);
    if (source.empty() || g_ascii_isalnum(source.front())) {
      return container.volumes.push_back(target);
    }
    const auto path = source.starts_with('.') ? path_in(folder_, source) : std::nullopt;
    if (!path) return leave_out_mount(source, container.name);
    container.files[target] = *path;
  }

  // From "5432", "127.0.0.1:15432:5432/tcp" or a table.
  void add_port(const Json& entry, Container& container) {
    auto text = entry.is_object() ? string_at(entry, "target") : text_of(entry);
    if (text.ends_with("/tcp")) text.resize(text.size() - 4);
    int port = 0;
    const auto* end = text.data() + text.size();
    const auto read = std::from_chars(text.data() + (text.rfind(':') + 1), end, port);
    if (read.ptr != end || port < 1 || port > 65535) {
      return reading_.leave_out("the port " + text + of_service(container.name));
    }
    if (std::ranges::count(container.ports, port) == 0) container.ports.push_back(port);
  }

  Words aliases(const std::string& name) const {
    const Json& settings = service(name);
    Words names{string_at(settings, "hostname"), string_at(settings, "container_name")};
    for (const Json& network : member(settings, "networks")) {
      std::ranges::copy(texts_of(member(network, "aliases")), std::back_inserter(names));
    }
    std::erase_if(names, [&](const auto& alias) { return alias == name || !is_host_name(alias); });
    return names;
  }

  Container container(const std::string& name) {
    const Json& settings = service(name);
    check_keys(name);
    Container result{.name = name,
                     .image = image(settings),
                     .aliases = aliases(name),
                     .env = environment(name),
                     .entrypoint = words(member(settings, "entrypoint")),
                     .command = words(member(settings, "command")),
                     .directory = string_at(settings, "working_dir"),
                     .healthcheck = healthcheck(member(settings, "healthcheck"))};
    for (const Json& volume : member(settings, "volumes")) add_volume(volume, result);
    for (const auto& folder : texts_of(member(settings, "tmpfs"))) {
      result.volumes.push_back(folder.substr(0, folder.find(':')));
    }
    for (const char* key : {"expose", "ports"}) {
      for (const Json& port : member(settings, key)) add_port(port, result);
    }
    if (std::max({result.ports.size(), result.volumes.size() + result.files.size(),
                  result.aliases.size()}) > max_entries) {
      reading_.fail(fmt::format("gives the service {} more than {} ports, volumes or names", name,
                                max_entries));
    }
    return result;
  }

  Reading& reading_;
  std::string folder_;  // Of the first file, from which all paths lead.
  Variables known_;     // Of the .env file there.
  Json project_;
  std::set<std::string> seen_;
  Words order_;
};

}  // namespace

Plan read_compose(Reading& reading, const std::string& folder, const Json& settings) {
  if (string_at(settings, "service").empty()) reading.fail("lacks `service`");
  return Compose{reading, folder, member(settings, "dockerComposeFile")}.plan(
      string_at(settings, "service"), member(settings, "runServices"));
}

}  // namespace superagent::devcontainer
