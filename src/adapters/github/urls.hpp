#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace superagent::github {

// As libcurl reads an address, so that what we check is what it connects to. Empty if it cannot.
struct Url {
  std::string scheme;
  std::string host;  // In lower case, with its port unless that is the scheme's own.
  std::string path;
};

Url parse_url(const std::string& url);
bool same_origin(const std::string& left, const std::string& right);
std::string resolve_url(const std::string& base, const std::string& reference);
std::string url_encoded(std::string_view text);
std::string url_decoded(std::string_view text);
std::string with_query(const std::string& url, std::string_view parameters);

// The target of `relation` in a Link header, or "".
std::string link_to(std::string_view header, std::string_view relation);
// The `page` parameter; 1 if there is none.
std::int64_t page_of(const std::string& url);
std::string with_page(const std::string& url, std::int64_t page);

// The digits that `text` starts with, or that follow the last `prefix`; 0 if there are none.
std::int64_t leading_number(std::string_view text);
std::int64_t number_after(std::string_view text, std::string_view prefix);

// "acme" of "acme/widgets".
std::string owner_of(std::string_view repository);
// The name by which gh and browsers know the server: "github.com" for "https://api.github.com".
std::string web_host(const std::string& api_url);

}  // namespace superagent::github
