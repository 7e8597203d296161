#include "json_tree.hpp"

#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <utility>

namespace superagent::llm {
namespace {

using Kind = JsonTree::Kind;
using rapidjson::SizeType;

constexpr std::size_t max_depth = 100;
constexpr std::size_t max_values = 500'000;

// The methods' names are RapidJSON's.
struct Builder : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Builder> {
  std::vector<JsonTree> open = std::vector<JsonTree>(1);  // The first holds the result.
  std::string key;
  std::size_t values = 0;

  bool add(JsonTree tree) {
    open.back().children.push_back(std::move(tree));
    return ++values <= max_values;
  }
  JsonTree named(Kind kind, std::string value = {}) {
    return {kind, std::move(value), std::exchange(key, {})};
  }
  bool begin(Kind kind) {
    open.push_back(named(kind));
    return open.size() <= max_depth;
  }
  bool end() {
    JsonTree tree = std::move(open.back());
    open.pop_back();
    return add(std::move(tree));
  }

  bool Null() { return add(named(Kind::literal, "null")); }
  bool Bool(bool truth) { return add(named(Kind::literal, truth ? "true" : "false")); }
  bool RawNumber(const char* text, SizeType size, bool) {
    return add(named(Kind::literal, {text, size}));
  }
  bool String(const char* text, SizeType size, bool) {
    return add(named(Kind::text, {text, size}));
  }
  bool Key(const char* text, SizeType size, bool) {
    key.assign(text, size);
    return true;
  }
  bool StartObject() { return begin(Kind::object); }
  bool StartArray() { return begin(Kind::array); }
  bool EndObject(SizeType) { return end(); }
  bool EndArray(SizeType) { return end(); }
};

void write(rapidjson::Writer<rapidjson::StringBuffer>& writer, const JsonTree& tree) {
  const auto size = [](const std::string& text) { return static_cast<SizeType>(text.size()); };
  if (tree.kind == Kind::literal) {
    writer.RawValue(tree.value.data(), tree.value.size(), rapidjson::kNumberType);
  } else if (tree.kind == Kind::text) {
    writer.String(tree.value.data(), size(tree.value));
  } else {
    const bool is_object = tree.kind == Kind::object;
    is_object ? writer.StartObject() : writer.StartArray();
    for (const JsonTree& child : tree.children) {
      if (is_object) writer.Key(child.name.data(), size(child.name));
      write(writer, child);
    }
    is_object ? writer.EndObject() : writer.EndArray();
  }
}

}  // namespace

Result<JsonTree> JsonTree::parse(std::string_view text) {
  constexpr unsigned flags =
      rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNumbersAsStringsFlag;
  Builder builder;
  rapidjson::MemoryStream stream{text.data(), text.size()};
  const auto result = rapidjson::Reader{}.Parse<flags>(stream, builder);
  if (result.Code() == rapidjson::kParseErrorTermination) {
    return refuse("The request nests too deeply, or has too many values.");
  }
  if (result.IsError()) return refuse("The request is not JSON.");
  return std::move(builder.open.front().children.front());
}

std::string JsonTree::dump() const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer{buffer};
  write(writer, *this);
  return {buffer.GetString(), buffer.GetSize()};
}

const JsonTree* JsonTree::find(std::string_view member) const {
  const auto found = std::ranges::find(children, member, &JsonTree::name);
  return found == children.end() ? nullptr : &*found;
}

void JsonTree::erase(std::string_view member) {
  std::erase_if(children, [&](const JsonTree& child) { return child.name == member; });
}

void JsonTree::set(std::string member, JsonTree tree) {
  erase(member);
  tree.name = std::move(member);
  children.push_back(std::move(tree));
}

}  // namespace superagent::llm
