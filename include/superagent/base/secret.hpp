#pragma once

#include <string>
#include <string_view>

namespace superagent {

// In lower-case hex digits.
std::string hmac_sha256(std::string_view key, std::string_view message);
// Takes as long wherever they differ.
bool same_secret(std::string_view left, std::string_view right);

}  // namespace superagent
