#include "migrate.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace superagent {

namespace embedded {
extern const std::string_view migration_1, migration_2, migration_3, migration_4;
}

namespace {

std::size_t number_from(Database& database, std::string_view sql) {
  Statement statement = database.prepare(sql);
  statement.step();
  return static_cast<std::size_t>(statement.next_integer());
}

}  // namespace

std::span<const std::string_view> migrations() {
  static const std::array scripts{embedded::migration_1, embedded::migration_2,
                                  embedded::migration_3, embedded::migration_4};
  return scripts;
}

Result<std::size_t> version_of(Database& database, const std::filesystem::path& file,
                               std::size_t latest) {
  const std::size_t version = number_from(database, "PRAGMA user_version");
  if (version > latest) {
    return fail(ErrorKind::needs_operator,
                fmt::format("{} is from a newer superagent: it has format {}, and this one knows "
                            "up to {}. It was left untouched.",
                            file.string(), version, latest),
                "Run the newer superagent, or restore a backup from before the upgrade.");
  }
  // The version is read again because a starting daemon may have just created the tables.
  if (version == 0 && number_from(database,
                                  "SELECT count(*) FROM sqlite_schema, pragma_user_version "
                                  "WHERE user_version = 0") > 0) {
    return fail(ErrorKind::needs_operator, file.string() + " is another program's database.",
                "Choose another state_dir.");
  }
  return version;
}

Result<> migrate(Database& database, const std::filesystem::path& file,
                 std::span<const std::string_view> scripts) {
  const auto version = version_of(database, file, scripts.size());
  if (!version) return std::unexpected{version.error()};
  database.run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;"
      "PRAGMA journal_size_limit = 16777216");
  if (*version == scripts.size()) return {};

  if (*version > 0) copy_database(database, fmt::format("{}.format-{}", file.string(), *version));
  std::string script = "BEGIN;";
  for (const auto step : scripts.subspan(*version)) script.append(step).append(";");
  database.run_script(script + fmt::format("PRAGMA user_version = {}; COMMIT", scripts.size()));
  return {};
}

void copy_database(Database& database, const std::filesystem::path& target) {
  std::string partial = target.string() + ".XXXXXX";
  const int descriptor = mkostemp(partial.data(), O_CLOEXEC);
  if (descriptor < 0) throw std::system_error{errno, std::generic_category()};
  try {
    Statement statement = database.prepare("VACUUM INTO ?");
    statement.bind_text(partial);
    statement.step();
    if (fsync(descriptor) != 0) throw std::system_error{errno, std::generic_category()};
    std::filesystem::rename(partial, target);
  } catch (...) {
    unlink(partial.c_str());
    close(descriptor);
    throw;
  }
  close(descriptor);
}

}  // namespace superagent
