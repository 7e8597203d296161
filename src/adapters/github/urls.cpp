#include "urls.hpp"

#include <curl/curl.h>

#include <charconv>
#include <memory>

#include "superagent/base/text.hpp"

namespace superagent::github {
namespace {

std::string take(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owned{text, curl_free};
  return text == nullptr ? "" : text;
}

class CurlUrl {
 public:
  bool set(CURLUPart part, const std::string& text) {
    return curl_url_set(handle_.get(), part, text.c_str(), 0) == CURLUE_OK;
  }
  std::string get(CURLUPart part) const {
    char* text = nullptr;
    curl_url_get(handle_.get(), part, &text, CURLU_NO_DEFAULT_PORT);
    return take(text);
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace

Url parse_url(const std::string& url) {
  CurlUrl parsed;
  if (!parsed.set(CURLUPART_URL, url)) return {};
  const auto port = parsed.get(CURLUPART_PORT);
  return {.scheme = parsed.get(CURLUPART_SCHEME),
          .host = lowercase(parsed.get(CURLUPART_HOST)) + (port.empty() ? "" : ":" + port),
          .path = parsed.get(CURLUPART_PATH)};
}

bool same_origin(const std::string& left, const std::string& right) {
  const Url one = parse_url(left);
  const Url other = parse_url(right);
  return !one.host.empty() && one.scheme == other.scheme && one.host == other.host;
}

std::string resolve_url(const std::string& base, const std::string& reference) {
  CurlUrl url;
  if (!url.set(CURLUPART_URL, base) || !url.set(CURLUPART_URL, reference)) return {};
  return url.get(CURLUPART_URL);
}

std::string url_encoded(std::string_view text) {
  if (text.empty()) return {};
  return take(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
}

std::string url_decoded(std::string_view text) {
  if (text.empty()) return {};
  return take(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), nullptr));
}

std::string with_query(const std::string& url, std::string_view parameters) {
  return (url + (url.contains('?') ? '&' : '?')).append(parameters);
}

std::string link_to(std::string_view header, std::string_view relation) {
  const auto named = header.find("rel=\"" + std::string{relation} + '"');
  if (named == std::string_view::npos) return {};
  const auto open = header.rfind('<', named);
  const auto close = header.find('>', open);
  if (close > named) return {};
  return std::string{header.substr(open + 1, close - open - 1)};
}

std::int64_t page_of(const std::string& url) {
  return std::max<std::int64_t>(1, number_after(url, "&page=") + number_after(url, "?page="));
}

std::string with_page(const std::string& url, std::int64_t page) {
  const auto question = url.find('?');
  auto parameters = split(question == std::string::npos ? "" : url.substr(question + 1), '&');
  std::erase_if(parameters, [](const auto& parameter) { return parameter.starts_with("page="); });
  parameters.push_back("page=" + std::to_string(page));
  return url.substr(0, question) + "?" + join(parameters, "&");
}

std::int64_t leading_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::int64_t number_after(std::string_view text, std::string_view prefix) {
  const auto found = text.rfind(prefix);
  return found == std::string_view::npos ? 0 : leading_number(text.substr(found + prefix.size()));
}

std::string owner_of(std::string_view repository) {
  return std::string{repository.substr(0, repository.find('/'))};
}

std::string web_host(const std::string& api_url) {
  const auto host = parse_url(api_url).host;
  const bool hosted = host == "api.github.com" || host.ends_with(".ghe.com");
  return hosted && host.starts_with("api.") ? host.substr(4) : host;
}

}  // namespace superagent::github
