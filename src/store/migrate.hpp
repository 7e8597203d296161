#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "database.hpp"
#include "superagent/base/error.hpp"

namespace superagent {

// Script N takes a store from version N - 1 to version N. A released one never changes.
std::span<const std::string_view> migrations();

// Fails if the store is from a newer version than `latest`, or from another program.
Result<std::size_t> version_of(Database& database, const std::filesystem::path& file,
                               std::size_t latest);

// Runs the missing scripts in one transaction, after a backup beside `file`.
Result<> migrate(Database& database, const std::filesystem::path& file,
                 std::span<const std::string_view> scripts);

// Appears whole or not at all, and only its owner can read it.
void copy_database(Database& database, const std::filesystem::path& target);

}  // namespace superagent
