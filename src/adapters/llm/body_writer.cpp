#include "body_writer.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "superagent/base/text.hpp"

namespace superagent::llm {

struct BodyWriter::Impl {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

BodyWriter::BodyWriter() : impl_{std::make_unique<Impl>()} {}
BodyWriter::~BodyWriter() = default;

void BodyWriter::text(std::string_view name, std::string_view value) {
  key(name);
  const std::string valid = valid_utf8(value);
  impl_->writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
}

void BodyWriter::json(std::string_view name, std::string_view value) {
  key(name);
  element(value);
}

void BodyWriter::element(std::string_view json) {
  impl_->writer.RawValue(json.data(), json.size(), rapidjson::kObjectType);
}

void BodyWriter::members(Members defaults, const Members& overrides) {
  for (const auto& [name, value] : overrides) defaults[name] = value;
  for (const auto& [name, value] : defaults) json(name, value);
}

std::string BodyWriter::take() { return {impl_->buffer.GetString(), impl_->buffer.GetSize()}; }

void BodyWriter::key(std::string_view name) {
  impl_->writer.Key(name.data(), static_cast<rapidjson::SizeType>(name.size()));
}

void BodyWriter::open_object() { impl_->writer.StartObject(); }
void BodyWriter::close_object() { impl_->writer.EndObject(); }
void BodyWriter::open_array() { impl_->writer.StartArray(); }
void BodyWriter::close_array() { impl_->writer.EndArray(); }

}  // namespace superagent::llm
