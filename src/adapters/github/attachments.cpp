#include "attachments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "archives.hpp"
#include "markdown.hpp"
#include "responses.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/attachments.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr std::size_t max_links = 20;  // Of one text.
constexpr std::size_t max_remembered = 2000;

bool has_attachment_path(const std::string& path) {
  const auto parts = split(path, '/');
  // Older ones lie below their repository.
  const bool is_older = parts.size() > 3 &&
                        (parts[2] == "files" || parts[2] == "assets" || parts[2] == "attachments");
  return (is_older && parts[0] != "api" && parts[0] != "repos" && parts[0] != "repositories") ||
         path.starts_with("/user-attachments/") || path.starts_with("/attachments/") ||
         path.starts_with("/storage/user/");
}

// A private image's signed address holds the id that ends the written one.
std::string source_of(const std::string& url, const std::vector<std::string>& rendered) {
  const auto path = parse_url(url).path;
  const auto id = path.substr(path.rfind('/') + 1);
  const auto found = std::ranges::find_if(
      rendered, [&](const std::string& one) { return parse_url(one).path.contains(id); });
  return found == rendered.end() ? url : *found;
}

std::vector<std::string> own_urls(const std::vector<std::string>& links,
                                  const std::string& api_url) {
  std::vector<std::string> urls;
  for (const std::string& link : links) {
    if (urls.size() == max_links) break;
    auto url = resolve_url(api_url, link.substr(0, link.find('#')));
    if (is_attachment(url, api_url) && std::ranges::count(urls, url) == 0)
      urls.push_back(std::move(url));
  }
  return urls;
}

std::vector<std::string> written_urls(const std::string& text, const std::string& api_url) {
  // Most texts have none, and need not be parsed.
  return text.contains('/') ? own_urls(linked_urls(text), api_url) : std::vector<std::string>{};
}

}  // namespace

bool is_attachment(const std::string& url, const std::string& api_url) {
  const Url parts = parse_url(url);
  const auto web = web_host(api_url);
  if (parts.host.empty() || parts.scheme != parse_url(api_url).scheme) return false;
  if (parts.host == web) return has_attachment_path(parts.path);
  if (web == "github.com") {
    return parts.host == "user-images.githubusercontent.com" ||
           parts.host == "private-user-images.githubusercontent.com";
  }
  return parts.host == "media." + web ||
         (web.ends_with(".ghe.com") && parts.host.ends_with("." + web) &&
          !same_origin(url, api_url));
}

std::vector<AttachmentLink> attachments_in(const Json& json, const std::string& api_url) {
  auto urls = written_urls(string_at(json, "body"), api_url);
  // Gitea keeps files beside the text too.
  for (const Json& asset : member(json, "assets")) {
    auto url = resolve_url(api_url, "/attachments/" + url_encoded(string_at(asset, "uuid")));
    if (urls.size() < max_links && std::ranges::count(urls, url) == 0)
      urls.push_back(std::move(url));
  }
  if (urls.empty()) return {};
  const auto rendered = own_urls(image_urls(string_at(json, "body_html")), api_url);
  std::vector<AttachmentLink> links;
  for (const std::string& url : urls) links.push_back({url, source_of(url, rendered)});
  return links;
}

bool has_attachments(const std::string& text, const std::string& api_url) {
  return !written_urls(text, api_url).empty();
}

void remember_attachments(Services& services, const Repo& repo, std::int64_t number,
                          const Writing& writing) {
  auto& known = services.attachments;
  if (known.size() >= max_remembered) known.clear();
  for (const AttachmentLink& link : writing.files) {
    // A stranger who repeats an address does not make the file theirs.
    if (writing.note.role != Role::allowed && known.contains(link.url)) continue;
    known[link.url] = {repo.name, static_cast<int>(number), writing.note.item, link.url};
  }
}

void download_attachment(Services& services, const Repo& repo, const AttachmentLink& link,
                         Role role, const Done<FilePtr>& done) {
  // With the token, an address could open a file of a repository that its author may not read.
  const std::string scope = role == Role::allowed && !repo.is_public ? repo.name : "";
  const auto fill = [&services, scope, link](const Downloads::Take& take, const Done<>& filled) {
    services.api.download({scope, link.source, max_attachment_bytes, 1min, take}, filled);
  };
  services.downloads.get(repo.name + " " + scope + " " + link.url, fill, done);
}

std::string why_unread(const Error& error) {
  return is_missing(error) ? "the forge does not give this file to the agent." : error.cause;
}

std::optional<std::string> text_of_attachment(const DownloadedFile& file, std::size_t max_bytes) {
  const std::string start = file.read(0, max_bytes);
  if (!is_text(start)) {
    const auto list = list_archive(file);
    if (!list) return std::nullopt;
    return "(An archive. View its address with #PATH added for one of these.)\n" +
           valid_utf8(clip(*list, max_bytes));
  }
  if (std::ssize(start) == file.size) return valid_utf8(start);
  const auto half = static_cast<std::int64_t>(max_bytes / 2);
  return valid_utf8(fmt::format("{}\n[… {} bytes …]\n{}", head(start, max_bytes / 2),
                                file.size - 2 * half, file.read(file.size - half, max_bytes)));
}

}  // namespace superagent::github
