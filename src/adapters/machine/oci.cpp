#include "oci.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "superagent/adapters/machine/images.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/tcp.hpp"
#include "superagent/os/url.hpp"

namespace superagent::machine {
namespace {

#ifdef __aarch64__
constexpr std::string_view our_platform = "linux/arm64";
#else
constexpr std::string_view our_platform = "linux/amd64";
#endif

// Of an image's ports and of its volumes.
constexpr std::size_t max_entries = 16;

std::string platform_of(const Json& object) {
  return first_words(string_at(object, "os") + "/" + string_at(object, "architecture"), 40);
}

std::unexpected<Error> other_platform(const std::string& platforms) {
  return refuse(fmt::format("is for {}, and this machine is {}.", platforms, our_platform),
                fmt::format("Name an image that is built for {}.", our_platform));
}

std::vector<std::string> strings_in(const Json& list) {
  std::vector<std::string> strings;
  for (const auto& [key, item] : list.items()) {
    if (list.is_object() || item.is_string()) {
      strings.push_back(list.is_object() ? key : item.get<std::string>());
    }
  }
  return strings;
}

}  // namespace

std::optional<std::string> loopback_registry(std::string_view image) {
  const auto registry = image.substr(0, image.find('/'));
  const auto host = os::parse_host(registry);
  if (!image.contains('/') || !host || !os::is_loopback(host->name)) return {};
  return std::string{registry};
}

ImageName::ImageName(std::string_view text) : is_local{text.starts_with("oci:")}, repository{text} {
  if (is_local) return;
  const auto at = text.find('@');
  const auto end = std::min(at, text.find(':', text.rfind('/') + 1));
  repository = text.substr(0, end);
  // A digest outranks a tag, and skopeo does not take both.
  if (end != text.npos) version = text.substr(at != text.npos ? at : end);
  is_on_loopback = loopback_registry(text).has_value();
}

std::string ImageName::address(const std::string& digest) const {
  if (is_local) return repository;
  return "docker://" + repository + (digest.empty() ? version : "@" + digest);
}

Result<Manifest> read_manifest(std::string_view json) {
  const auto document = parse_json(json);
  Manifest manifest;
  std::vector<std::string> others;
  for (const Json& entry : member(document, "manifests")) {
    const auto platform = platform_of(member(entry, "platform"));
    if (platform == our_platform && is_digest(string_at(entry, "digest"))) {
      return Manifest{.ours = string_at(entry, "digest")};
    }
    others.push_back(platform);
  }
  if (!others.empty()) return other_platform(clip(join(others, ", "), 200));
  if (!member(document, "layers").is_array()) {
    return refuse("has no manifest of the OCI's or Docker's second format.", "Name another image.");
  }
  for (const Json& layer : member(document, "layers")) {
    manifest.bytes += std::clamp<std::int64_t>(integer_at(layer, "size"), 0, std::int64_t{1} << 44);
  }
  return manifest;
}

Result<ImageSettings> read_settings(std::string_view json) {
  const auto document = parse_json(json);
  if (platform_of(document) != our_platform) return other_platform(platform_of(document));
  const Json& config = member(document, "config");
  ImageSettings settings{.entrypoint = strings_in(member(config, "Entrypoint")),
                         .command = strings_in(member(config, "Cmd")),
                         .directory = string_at(config, "WorkingDir"),
                         .volumes = strings_in(member(config, "Volumes"))};
  for (const auto& line : strings_in(member(config, "Env"))) {
    const auto equals = line.find('=');
    if (equals != line.npos) settings.env[line.substr(0, equals)] = line.substr(equals + 1);
  }
  for (const auto& text : strings_in(member(config, "ExposedPorts"))) {
    const auto port = std::strtol(text.c_str(), nullptr, 10);
    const bool is_tcp = text.ends_with("/tcp") || !text.contains('/');
    if (is_tcp && port > 0 && port < 65536) settings.ports.push_back(static_cast<int>(port));
  }
  settings.ports.resize(std::min(settings.ports.size(), max_entries));
  settings.volumes.resize(std::min(settings.volumes.size(), max_entries));
  return settings;
}

bool is_digest(std::string_view text) {
  return text.size() == 71 && text.starts_with("sha256:") &&
         text.find_first_not_of("0123456789abcdef", 7) == text.npos;
}

}  // namespace superagent::machine
