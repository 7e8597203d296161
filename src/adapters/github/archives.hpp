#pragma once

#include <optional>
#include <string>

#include "downloads.hpp"

namespace superagent::github {

// A line for each file of a zip or tar archive, which may be gzipped. Nothing for any other file.
std::optional<std::string> list_archive(const DownloadedFile& file);
// The start of that file in it.
std::optional<std::string> read_from_archive(const DownloadedFile& file, const std::string& path);

}  // namespace superagent::github
