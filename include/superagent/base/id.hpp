#pragma once

#include <charconv>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace superagent {

// A row's number, typed by a two-letter prefix: Id<'t', 'k'>{12} is shown as "tk12".
// Zero, the default, means none.
template <char First, char Second>
class Id {
 public:
  constexpr Id() = default;
  explicit constexpr Id(std::int64_t value) : value_{value} {}

  static std::optional<Id> parse(std::string_view text) {
    if (text.size() < 3 || text[0] != First || text[1] != Second) return std::nullopt;
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin() + 2, text.end(), value);
    if (error != std::errc{} || end != text.end() || value <= 0) return std::nullopt;
    return Id{value};
  }

  constexpr std::int64_t value() const { return value_; }
  std::string str() const { return std::string{First, Second} + std::to_string(value_); }
  explicit constexpr operator bool() const { return value_ != 0; }
  auto operator<=>(const Id&) const = default;

 private:
  std::int64_t value_ = 0;
};

}  // namespace superagent
