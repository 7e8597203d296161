#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace superagent {

// One use of a prepared statement. Parameters and columns are taken in order.
class Statement {
 public:
  explicit Statement(sqlite3_stmt* handle) : handle_{handle} {}
  Statement(const Statement&) = delete;
  ~Statement();

  void bind_null();
  void bind_integer(std::int64_t value);
  void bind_real(double value);
  // `text` must outlive the statement, unless it is `temporary`.
  void bind_text(std::string_view text, bool temporary = false);

  // False when there are no more rows.
  bool step();

  bool skip_if_null();
  std::int64_t next_integer();
  double next_real();
  std::string_view next_text();

 private:
  sqlite3_stmt* handle_;
  int parameter_ = 0;
  int column_ = 0;
};

// A connection. Throws StorageFailure for the disk's faults and std::logic_error for ours.
class Database {
 public:
  enum class Access { read, write };

  Database(const std::filesystem::path& file, Access access);
  Database(const Database&) = delete;
  ~Database();

  // Prepared once and kept.
  Statement prepare(std::string_view sql);
  // Any number of statements.
  void run_script(const std::string& sql);

  std::int64_t last_insert_id();
  bool in_transaction();

 private:
  void checkpoint(int log_pages);

  sqlite3* handle_ = nullptr;
  int insisted_at_ = 0;  // The log's size when readers last kept it from starting over.
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
};

}  // namespace superagent
