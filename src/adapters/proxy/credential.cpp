#include <fmt/core.h>

#include <algorithm>
#include <boost/url/pct_string_view.hpp>

#include "route.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/tcp.hpp"

namespace superagent::proxy {
namespace {

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char each) { return each < 0x20 || each == 0x7f; });
}

// Many servers take these for the same header.
std::string plain_name(std::string_view name) {
  std::string plain = lowercase(name);
  std::ranges::replace(plain, '_', '-');
  return plain;
}

// Headers that make a server use another method, path or host, or cut or re-encode its answer.
bool defeats_guards(const std::string& name) {
  if (name.ends_with("range")) return name != "content-range";
  for (const char* start : {"x-http-method", "x-method-override", "x-original-", "x-rewrite-",
                            "x-forwarded-", "forwarded", "accept-encoding", "accept-charset"}) {
    if (name.starts_with(start)) return true;
  }
  return false;
}

// Encoded slashes themselves must pass: npm and GitLab put them in names.
bool could_climb(std::string_view path) {
  const auto encoded = boost::urls::make_pct_string_view(path);
  if (!encoded) return true;
  std::string decoded = encoded->decode();
  if (decoded.contains('%') || has_control_character(decoded) || valid_utf8(decoded) != decoded) {
    return true;
  }
  std::ranges::replace_if(
      decoded, [](char each) { return std::string_view{"\\;?#"}.contains(each); }, '/');
  return std::ranges::any_of(split(decoded, '/'), [](const std::string& segment) {
    return segment.find_first_not_of(". +") == std::string::npos;
  });
}

std::string without_final_slashes(const std::string& path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

}  // namespace

bool path_is_allowed(std::string_view target, const std::vector<std::string>& prefixes) {
  const std::string path{target.substr(0, target.find('?'))};
  if (!path.starts_with('/') || path.starts_with("//") || could_climb(path)) return false;
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
    return (path + "/").starts_with(without_final_slashes(prefix) + "/");
  });
}

Result<> check_credential(const Credential& credential) {
  const auto url = parse_url(trim(credential.upstream));
  if (!url || !url->login.empty() || url->target.find_first_of("?# ") != std::string::npos) {
    return refuse("`upstream` is not a plain URL.", "Write it like https://host/prefix.");
  }
  if (!url->tls && !os::is_loopback(url->host.name)) {
    return refuse("`upstream` would get the secret unencrypted.", "Use https.");
  }
  const std::string_view secret = trim(credential.secret);
  if (secret.empty() || has_control_character(secret) || has_control_character(credential.prefix)) {
    return refuse("The secret is empty, or it or `prefix` holds a control character.",
                  "Check the variable that `secret_env` names.");
  }
  const std::string header = plain_name(credential.header);
  if (header.empty() ||
      header.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    return refuse("`header` is not a header's name.", "Write it like X-Api-Key.");
  }
  if (!std::ranges::all_of(credential.paths, [](auto& path) { return path.starts_with('/'); })) {
    return refuse("An entry of `paths` does not start with a slash.", "Write it like /v1/items.");
  }
  return {};
}

Routed route_with_credential(const Credential& credential, os::HttpHead request) {
  if (const auto usable = check_credential(credential); !usable) {
    return std::unexpected{
        Refusal{502, "This credential is unusable: " + usable.error().message()}};
  }
  if (std::ranges::none_of(credential.methods, [&](const std::string& method) {
        return equal_ignoring_case(method, request.method);
      })) {
    return std::unexpected{Refusal{403, fmt::format("This credential's `methods` allow only {}.",
                                                    join(credential.methods, ", "))}};
  }
  if (!path_is_allowed(request.target, credential.paths)) {
    return std::unexpected{
        Refusal{403, fmt::format("This credential's `paths` allow only plain paths below {}.",
                                 join(credential.paths, ", "))}};
  }

  Url url = *parse_url(trim(credential.upstream));
  url.target = without_final_slashes(url.target) + request.target;
  std::erase_if(request.fields, [header = plain_name(credential.header)](const auto& field) {
    const std::string name = plain_name(field.first);
    return name == header || defeats_guards(name);
  });
  Route route = route_to(url, false, std::move(request));
  route.secret = trim(credential.secret);
  route.request.set("Accept-Encoding", "identity");
  route.request.set(credential.header, credential.prefix + route.secret);
  return route;
}

}  // namespace superagent::proxy
