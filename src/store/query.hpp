#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec.hpp"
#include "database.hpp"
#include "shapes.hpp"

// Typed parameters and rows.
namespace superagent {

template <class T>
void bind_value(Statement& statement, const T& value) {
  if constexpr (std::convertible_to<T, std::string_view>) {
    statement.bind_text(value);
  } else if constexpr (std::integral<T>) {
    statement.bind_integer(value);
  } else if constexpr (std::floating_point<T>) {
    statement.bind_real(value);
  } else if constexpr (NamedEnum<T>) {
    statement.bind_text(name_of(value));
  } else if constexpr (std::same_as<T, Time>) {
    statement.bind_integer(value.time_since_epoch().count());
  } else if constexpr (std::same_as<T, Duration>) {
    statement.bind_integer(value.count());
  } else if constexpr (requires { value.has_value(); }) {
    value ? bind_value(statement, *value) : statement.bind_null();
  } else if constexpr (requires { value.str(); }) {
    statement.bind_integer(value.value());
  } else if constexpr (requires { value.empty(); }) {
    value.empty() ? statement.bind_null() : statement.bind_text(encode(value), true);
  } else {
    statement.bind_text(encode(value), true);
  }
}

template <class T>
void read_value(Statement& statement, T& value) {
  if (statement.skip_if_null()) return;
  if constexpr (std::same_as<T, std::string>) {
    value = statement.next_text();
  } else if constexpr (std::integral<T>) {
    value = static_cast<T>(statement.next_integer());
  } else if constexpr (std::floating_point<T>) {
    value = statement.next_real();
  } else if constexpr (NamedEnum<T>) {
    value = stored_enum<T>(statement.next_text());
  } else if constexpr (std::same_as<T, Time>) {
    value = Time{Duration{statement.next_integer()}};
  } else if constexpr (requires { value.has_value(); }) {
    read_value(statement, value.emplace());
  } else if constexpr (std::same_as<T, Duration> || requires { value.str(); }) {
    value = T{statement.next_integer()};
  } else {
    value = decode<T>(statement.next_text());
  }
}

template <class Record>
Record read_record(Statement& statement) {
  Record record;
  for_each_field<Record>([&](auto field) { read_value(statement, record.*field.pointer); });
  return record;
}

// `"a", "b"`, each between `before` and `after`.
template <class Record>
std::string column_list(const char* before = "", const char* after = "") {
  std::string list;
  for_each_field<Record>([&](auto field) {
    list.append(list.empty() ? "" : ", ").append(before);
    list.append("\"").append(field.name).append("\"").append(after);
  });
  return list;
}

template <class... Arguments>
void execute(Database& database, std::string_view sql, const Arguments&... arguments) {
  Statement statement = database.prepare(sql);
  (bind_value(statement, arguments), ...);
  statement.step();
}

// The first column of the first row, or T{} if there is none.
template <class T, class... Arguments>
T scalar(Database& database, std::string_view sql, const Arguments&... arguments) {
  Statement statement = database.prepare(sql);
  (bind_value(statement, arguments), ...);
  T value{};
  if (statement.step()) read_value(statement, value);
  return value;
}

// `clauses` follow the record's table, which is called `r`.
template <class Record, class... Arguments>
std::vector<Record> select(Database& database, std::string_view clauses,
                           const Arguments&... arguments) {
  static const std::string start =
      "SELECT " + column_list<Record>("r.") + " FROM " + table_of<Record> + " r ";
  Statement statement = database.prepare(std::string{start}.append(clauses));
  (bind_value(statement, arguments), ...);
  std::vector<Record> records;
  while (statement.step()) records.push_back(read_record<Record>(statement));
  return records;
}

template <class Record>
std::optional<Record> only(std::vector<Record> records) {
  if (records.empty()) return std::nullopt;
  return std::move(records.front());
}

template <class Record>
std::vector<Record> reversed(std::vector<Record> records) {
  return {std::move_iterator{records.rbegin()}, std::move_iterator{records.rend()}};
}

// The columns that `read_record<Spend>` takes.
inline constexpr std::string_view spend_sums =
    "sum(requests), sum(input_tokens), sum(cached_tokens), sum(output_tokens), sum(usd), "
    "sum(model_ms), sum(estimated), sum(weighted_tokens)";

// An upper bound for ids, where none means no bound.
template <class Id>
std::int64_t bound(Id before) {
  return before ? before.value() : INT64_MAX;
}

}  // namespace superagent
