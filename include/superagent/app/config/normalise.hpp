#pragma once

#include <string>
#include <string_view>

#include "superagent/base/error.hpp"

// Each takes a value as people type or paste it, and gives its canonical form.
namespace superagent::app::normalise {

Result<std::string> any_case(std::string_view typed);
// Lower-case letters, digits, "-" and "_".
Result<std::string> name(std::string_view typed);
// "owner/name" or "owner/*", also from a web or clone address.
Result<std::string> forge_repository(std::string_view typed);
// That, or a local repository's name.
Result<std::string> repository(std::string_view typed);
// A path inside a repository, from its root.
Result<std::string> repository_path(std::string_view typed);
Result<std::string> branch(std::string_view typed);
Result<std::string> branch_prefix(std::string_view typed);
Result<std::string> login(std::string_view typed);
// http or https, with no slash at its end. Errors never repeat it, since it may hold a password.
Result<std::string> url(std::string_view typed);
// "host:port". A lone port means loopback.
Result<std::string> listen_address(std::string_view typed);
// An entry of `network`.
Result<std::string> host(std::string_view typed);
Result<std::string> variable(std::string_view typed);
// A variable's name where a secret is easily pasted instead. Errors never repeat it.
Result<std::string> secret_variable(std::string_view typed);

}  // namespace superagent::app::normalise
