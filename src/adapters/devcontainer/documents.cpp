#include "superagent/adapters/devcontainer/documents.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <yaml.h>

#include <algorithm>
#include <map>

namespace superagent::devcontainer {
namespace {

// Of a document with its aliases written out.
constexpr std::size_t max_expanded_bytes = std::size_t{1} << 20;

std::string string_of(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

class YamlReader {
 public:
  explicit YamlReader(const std::string& text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  YamlReader(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Result<Json> read() {
    // The starts of the stream and of the document come first.
    Json document = advance() && advance() && advance() ? value(0) : Json{};
    if (!fault_.empty()) return refuse(fault_);
    return document;
  }

 private:
  bool stop(std::string_view cause, const yaml_mark_t& place) {
    if (fault_.empty()) fault_ = fmt::format("line {}: {}", place.line + 1, cause);
    return false;
  }

  bool advance() {
    if (!fault_.empty()) return false;
    yaml_event_delete(&event_);
    return yaml_parser_parse(&parser_, &event_) != 0 ||
           stop(parser_.problem != nullptr ? parser_.problem : "not YAML", parser_.problem_mark);
  }

  bool charge(std::size_t bytes) {
    bytes_ += bytes + 1;
    return bytes_ <= max_expanded_bytes || stop("its aliases expand past 1 MB", event_.start_mark);
  }

  // The one that starts at the current event.
  Json value(int depth) {
    if (depth > max_json_depth) stop("it is nested too deeply", event_.start_mark);
    if (!fault_.empty()) return {};
    std::string anchor;
    Json result;
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(string_of(event_.data.alias.anchor));
      if (found == anchors_.end()) stop("an alias has no anchor", event_.start_mark);
      // Parsed again, so that the limit on depth holds for the copy too.
      if (fault_.empty() && charge(found->second.size())) result = parse_json(found->second);
      if (result.is_discarded()) stop("it is nested too deeply", event_.start_mark);
    } else if (event_.type == YAML_SCALAR_EVENT) {
      anchor = string_of(event_.data.scalar.anchor);
      result = scalar();
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = string_of(event_.data.sequence_start.anchor);
      result = Json::array();
      while (advance() && event_.type != YAML_SEQUENCE_END_EVENT) result += value(depth + 1);
    } else if (event_.type == YAML_MAPPING_START_EVENT) {
      anchor = string_of(event_.data.mapping_start.anchor);
      result = mapping(depth);
    }
    if (!anchor.empty() && fault_.empty()) charge((anchors_[anchor] = dump_json(result)).size());
    return result;
  }

  Json scalar() const {
    const auto text = string_of(event_.data.scalar.value);
    const bool is_null = event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                         (text.empty() || text == "~" || text == "null");
    return is_null ? Json{} : Json(text);
  }

  Json mapping(int depth) {
    Json result = Json::object();
    while (advance() && event_.type != YAML_MAPPING_END_EVENT) {
      const Json key = value(depth + 1);
      if (!key.is_string()) stop("a key is not text", event_.start_mark);
      if (!advance()) break;
      Json item = value(depth + 1);
      if (key != "<<") {
        result[key.get<std::string>()] = std::move(item);
        continue;
      }
      if (!item.is_array()) item = Json::array({std::move(item)});
      for (const Json& merged : item) {
        if (merged.is_object()) result.insert(merged.begin(), merged.end());
      }
    }
    return result;
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, std::string> anchors_;  // As JSON.
  std::size_t bytes_ = 0;
  std::string fault_;
};

}  // namespace

Result<Json> parse_jsonc(const std::string& text) {
  using namespace rapidjson;
  // Editors on Windows write a byte order mark, and a last comment may lack its line end.
  const auto source = text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) + "\n";
  StringStream input{source.c_str()};
  StringBuffer plain;
  Writer<StringBuffer> writer{plain};
  const auto parsed = Reader{}.Parse < kParseIterativeFlag | kParseCommentsFlag |
                      kParseTrailingCommasFlag > (input, writer);
  if (parsed.IsError()) {
    std::string cause = GetParseError_En(parsed.Code());
    cause.pop_back();
    const auto before = source.substr(0, std::min(parsed.Offset(), source.size() - 1));
    return refuse(fmt::format("line {}: {}", std::ranges::count(before, '\n') + 1, cause));
  }
  auto document = parse_json(plain.GetString());
  if (document.is_discarded()) return refuse("it is nested too deeply, or is not UTF-8");
  return document;
}

Result<Json> parse_yaml(const std::string& text) { return YamlReader{text}.read(); }

}  // namespace superagent::devcontainer
