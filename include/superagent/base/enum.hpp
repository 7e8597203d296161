#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace superagent {

// An enum declared with BOOST_DEFINE_ENUM_CLASS. Its names are what users, models and the store
// see, less the trailing underscore that a keyword needs.
template <class E>
concept NamedEnum = boost::describe::has_describe_enumerators<E>::value;

template <NamedEnum E, class Visitor>
void for_each_enumerator(Visitor visit) {
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<E>>([&](auto enumerator) {
    std::string_view name = enumerator.name;
    if (name.ends_with('_')) name.remove_suffix(1);
    visit(name, enumerator.value);
  });
}

template <NamedEnum E>
std::string_view name_of(E wanted) {
  std::string_view found;
  for_each_enumerator<E>([&](std::string_view name, E value) {
    if (value == wanted) found = name;
  });
  return found;
}

template <NamedEnum E>
std::optional<E> parse_enum(std::string_view wanted) {
  std::optional<E> found;
  for_each_enumerator<E>([&](std::string_view name, E value) {
    if (name == wanted) found = value;
  });
  return found;
}

// "a, b, c", for error messages.
template <NamedEnum E>
std::string names_of() {
  std::string names;
  for_each_enumerator<E>(
      [&](std::string_view name, E) { names.append(names.empty() ? "" : ", ").append(name); });
  return names;
}

}  // namespace superagent
