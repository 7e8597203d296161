#include "superagent/app/config/normalise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/url/parse.hpp>

#include "superagent/adapters/proxy/proxy.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/branches.hpp"

namespace superagent::app::normalise {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }

// Not empty, and only letters, digits and `extras`.
bool is_word(std::string_view text, std::string_view extras) {
  return !text.empty() && std::ranges::all_of(text, [&](char letter) {
    return is_digit(letter) || is_lower(letter) || is_upper(letter) || extras.contains(letter);
  });
}

std::string_view without_end_slashes(std::string_view text) {
  while (text.ends_with('/')) text.remove_suffix(1);
  return text;
}

std::string_view without_scheme(std::string_view text) {
  const auto end = text.find("://");
  return end == text.npos ? text : text.substr(end + 3);
}

// Keys have a long random part; the words of a name are short, or all in one case.
bool looks_random(const std::string& word) {
  const auto has = [&](auto kind) { return std::ranges::any_of(word, kind); };
  return word.size() >= 32 ||
         (word.size() >= 16 && (has(is_digit) || (has(is_lower) && has(is_upper))));
}

}  // namespace

Result<std::string> any_case(std::string_view typed) { return lowercase(trim(typed)); }

Result<std::string> name(std::string_view typed) {
  if (is_word(trim(typed), "-_")) return any_case(typed);
  return refuse("This is not a name.", R"(Use letters, digits, "-" and "_".)");
}

Result<std::string> forge_repository(std::string_view typed) {
  auto text = lowercase(trim(typed));
  const bool has_scheme = text.contains("://");
  text = std::string{without_scheme(text)};
  if (!has_scheme) std::ranges::replace(text, ':', '/');  // git@host:owner/name
  auto parts = split(text.substr(0, text.find_first_of("?#")), '/');
  if (parts.size() > 2 && (has_scheme || parts[0].contains('.') || parts[0].contains('@'))) {
    parts = {parts[1], parts[2]};
  } else if (has_scheme) {
    parts.clear();
  }
  if (parts.size() == 2) {
    if (parts[0].starts_with('@')) parts[0].erase(0, 1);
    if (parts[1].ends_with(".git")) parts[1].resize(parts[1].size() - 4);
    const bool named = is_word(parts[1], "-_.") && parts[1] != "." && parts[1] != "..";
    if (is_word(parts[0], "-_") && (named || parts[1] == "*")) return join(parts, "/");
  }
  return refuse("This does not name a repository.",
                R"(Write "owner/name", "owner/*" or the repository's address.)");
}

Result<std::string> repository(std::string_view typed) {
  typed = without_end_slashes(trim(typed));
  return typed.contains('/') ? forge_repository(typed) : any_case(typed);
}

Result<std::string> repository_path(std::string_view typed) {
  std::string path{trim(typed)};
  std::ranges::replace(path, '\\', '/');
  while (path.starts_with('/') || path.starts_with("./")) path.erase(0, path.find('/') + 1);
  if (path.ends_with("/*") || path.ends_with("/**")) path.resize(path.rfind('/') + 1);
  if (!path.empty() && !path.contains('*')) return path;
  return refuse("This is empty or has a wildcard.", R"(Name a file, or a folder as "deploy/".)");
}

Result<std::string> branch(std::string_view typed) {
  typed = trim(typed);
  if (typed.starts_with("refs/heads/")) typed.remove_prefix(std::string_view{"refs/heads/"}.size());
  if (is_branch_name(typed)) return std::string{typed};
  return refuse("git allows no branch of this name.", R"(Write one like "develop".)");
}

Result<std::string> branch_prefix(std::string_view typed) {
  const std::string prefix{trim(typed)};
  if (!prefix.empty() && !prefix.starts_with('-') && is_branch_name(prefix + "x")) return prefix;
  return refuse("No branch's name can begin with this.", R"(Write one like "bot/" or "bot-".)");
}

Result<std::string> login(std::string_view typed) {
  typed = without_end_slashes(trim(typed));
  if (typed.contains("://")) typed.remove_prefix(typed.rfind('/') + 1);
  if (typed.starts_with('@')) typed.remove_prefix(1);
  if (is_word(typed, "-_.[]")) return any_case(typed);
  return refuse("This is not a login.", R"(Write one account to an entry: ["mona", "maya"].)");
}

Result<std::string> url(std::string_view typed) {
  const auto parsed = boost::urls::parse_uri(trim(typed));
  const auto scheme = parsed ? lowercase(parsed->scheme()) : "";
  if ((scheme != "http" && scheme != "https") || parsed->encoded_host().empty()) {
    return refuse("This is not a web address.", R"(Start it with "https://" or "http://".)");
  }
  if (parsed->has_userinfo() || parsed->has_query() || parsed->has_fragment()) {
    return refuse(R"(The address has a user, a password, a "?" or a "#".)",
                  "Leave that part out; secrets come from the environment.");
  }
  return scheme + "://" + lowercase(parsed->encoded_authority()) +
         std::string{without_end_slashes(parsed->encoded_path())};
}

Result<std::string> listen_address(std::string_view typed) {
  const auto text = lowercase(without_end_slashes(without_scheme(trim(typed))));
  const auto colon = text.rfind(':');
  const auto port = colon == text.npos ? text : text.substr(colon + 1);
  const auto host = colon == text.npos ? "" : text.substr(0, colon);
  if (port.empty() || port.size() > 5 || !std::ranges::all_of(port, is_digit) ||
      std::stoi(port) > 65535) {
    return refuse("The address has no valid port.", R"(Write it like "127.0.0.1:8470".)");
  }
  return (host.empty() || host == "localhost" ? "127.0.0.1" : host) + ":" + port;
}

Result<std::string> host(std::string_view typed) {
  auto entry = lowercase(without_end_slashes(without_scheme(trim(typed))));
  if (entry.contains('@')) return refuse("The host has a user or password.", "Leave that out.");
  if (auto checked = proxy::check_host_entry(entry); !checked) {
    return std::unexpected{checked.error()};
  }
  return entry;
}

Result<std::string> variable(std::string_view typed) {
  if (is_word(typed, "_") && !is_digit(typed.front())) return std::string{typed};
  return refuse("This is not the name of an environment variable.",
                R"(Use letters, digits and "_".)");
}

Result<std::string> secret_variable(std::string_view typed) {
  typed = trim(typed);
  if (typed.starts_with('$')) typed.remove_prefix(1);
  if (typed.starts_with('{') && typed.ends_with('}')) typed = typed.substr(1, typed.size() - 2);
  if (variable(typed) && std::ranges::none_of(split(typed, '_'), looks_random)) {
    return std::string{typed};
  }
  return refuse("This is not the name of an environment variable, and may be the secret itself.",
                R"(Export the secret as a variable and give its name, such as "MODEL_API_KEY".)");
}

}  // namespace superagent::app::normalise
