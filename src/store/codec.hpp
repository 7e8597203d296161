#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "superagent/base/enum.hpp"

namespace superagent {

// JSON for the columns that hold a list or a struct. codec.cpp lists the types.
template <class T>
std::string encode(const T& value);
template <class T>
T decode(std::string_view text);

template <NamedEnum E>
E stored_enum(std::string_view name) {
  const auto value = parse_enum<E>(name);
  if (!value) throw std::logic_error{"the store holds the unknown name " + std::string{name}};
  return *value;
}

}  // namespace superagent
