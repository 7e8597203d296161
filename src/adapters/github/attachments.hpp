#pragma once

#include <optional>
#include <string>
#include <vector>

#include "writings.hpp"

namespace superagent::github {

// Whether `url` is where this server keeps the files that people attach.
bool is_attachment(const std::string& url, const std::string& api_url);
// Those of an issue, a comment or a review.
std::vector<AttachmentLink> attachments_in(const Json& json, const std::string& api_url);
bool has_attachments(const std::string& text, const std::string& api_url);

// So that `view` knows where a model has seen their addresses.
void remember_attachments(Services& services, const Repo& repo, std::int64_t number,
                          const Writing& writing);
// `role` is that of whoever wrote the link. May call `done` at once.
void download_attachment(Services& services, const Repo& repo, const AttachmentLink& link,
                         Role role, const Done<FilePtr>& done);
// For a model, from the error of that download.
std::string why_unread(const Error& error);
// The start and end of a text, or an archive's listing. Nothing for any other file.
std::optional<std::string> text_of_attachment(const DownloadedFile& file, std::size_t max_bytes);

}  // namespace superagent::github
