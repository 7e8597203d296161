#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace superagent::log {

enum class Level { debug, info, warning, error };

// Starts logging to standard error and to `file`, which is rotated. Before this, nothing is logged.
void open(const std::filesystem::path& file, Level least);

// From now on `secret` is masked in logs and by `redact`.
void add_secret(std::string secret);
std::string redact(std::string text);

void write(Level level, std::string message);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::debug, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace superagent::log
