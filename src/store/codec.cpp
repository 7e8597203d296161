#include "codec.hpp"

#include "shapes.hpp"
#include "superagent/base/json.hpp"

namespace superagent {
namespace {

template <class T>
Json to_value(const T& value) {
  if constexpr (Shaped<T>) {
    Json object = Json::object();
    for_each_field<T>([&](auto field) { object[field.name] = to_value(value.*field.pointer); });
    return object;
  } else if constexpr (std::same_as<T, Effect>) {
    return std::visit([](const auto& one) { return Json::array({one.kind, to_value(one)}); },
                      value);
  } else if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (std::same_as<T, Time>) {
    return value.time_since_epoch().count();
  } else if constexpr (requires { value.has_value(); }) {
    return value ? to_value(*value) : Json{};
  } else if constexpr (requires { value.str(); }) {
    return value.value();
  } else if constexpr (requires(T list) { list.emplace_back(); }) {
    Json list = Json::array();
    for (const auto& element : value) list.push_back(to_value(element));
    return list;
  } else {
    return value;
  }
}

template <class T>
void from_value(const Json& json, T& value) {
  if constexpr (Shaped<T>) {
    // A field that an older version did not write keeps its default.
    for_each_field<T>([&](auto field) {
      if (const Json& part = member(json, field.name); !part.is_null()) {
        from_value(part, value.*field.pointer);
      }
    });
  } else if constexpr (std::same_as<T, Effect>) {
    const auto kind = json.at(0).get<std::string>();
    boost::mp11::mp_for_each<Effect>([&]<class One>(const One&) {
      if (One::kind == kind) from_value(json.at(1), value.template emplace<One>());
    });
    if (kind_of(value) != kind)
      throw std::logic_error{"the store holds the unknown effect " + kind};
  } else if constexpr (NamedEnum<T>) {
    value = stored_enum<T>(json.get<std::string>());
  } else if constexpr (std::same_as<T, Time>) {
    value = Time{Duration{json.get<std::int64_t>()}};
  } else if constexpr (requires { value.has_value(); }) {
    from_value(json, value.emplace());
  } else if constexpr (requires { value.str(); }) {
    value = T{json.get<std::int64_t>()};
  } else if constexpr (requires { value.emplace_back(); }) {
    for (const Json& element : json) from_value(element, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

}  // namespace

template <class T>
std::string encode(const T& value) {
  return dump_json(to_value(value));
}

template <class T>
T decode(std::string_view text) {
  T value{};
  from_value(Json::parse(text), value);
  return value;
}

#define JSON_COLUMN(type)                   \
  template std::string encode(const type&); \
  template type decode(std::string_view)

JSON_COLUMN(Brief);
JSON_COLUMN(Effect);
JSON_COLUMN(KeptWork);
JSON_COLUMN(Reviewing);
JSON_COLUMN(SecondLook);
JSON_COLUMN(Spend);
JSON_COLUMN(PlanWish);
JSON_COLUMN(Publication);
JSON_COLUMN(PullHead);
JSON_COLUMN(std::vector<Assignment>);
JSON_COLUMN(std::vector<Image>);
JSON_COLUMN(std::vector<InlineComment>);
JSON_COLUMN(std::vector<ToolCall>);
JSON_COLUMN(std::vector<std::string>);

}  // namespace superagent
