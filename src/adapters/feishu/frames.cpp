#include "frames.hpp"

#include <charconv>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace superagent::feishu {
namespace {

using protozero::tag_and_type;
constexpr auto varint = protozero::pbf_wire_type::varint;
constexpr auto delimited = protozero::pbf_wire_type::length_delimited;

enum Field : protozero::pbf_tag_type {
  sequence = 1,
  log_id = 2,
  service = 3,
  method = 4,
  header = 5,
  payload = 8,
  new_log_id = 9,
  header_key = 1,
  header_value = 2,
};

// Beyond this, unfinished events are dropped. Feishu sends them again.
constexpr std::size_t max_held_bytes = std::size_t{16} << 20;
constexpr std::size_t bytes_of_bookkeeping = 200;

std::pair<std::string, std::string> read_header(protozero::pbf_reader reader) {
  std::pair<std::string, std::string> entry;
  while (reader.next()) {
    if (reader.tag_and_type() == tag_and_type(header_key, delimited)) {
      entry.first = reader.get_string();
    } else if (reader.tag_and_type() == tag_and_type(header_value, delimited)) {
      entry.second = reader.get_string();
    } else {
      reader.skip();
    }
  }
  return entry;
}

void read_field(protozero::pbf_reader& reader, Frame& frame) {
  switch (reader.tag_and_type()) {
    case tag_and_type(sequence, varint):
      frame.sequence = reader.get_uint64();
      return;
    case tag_and_type(log_id, varint):
      frame.log_id = reader.get_uint64();
      return;
    case tag_and_type(service, varint):
      frame.service = reader.get_int32();
      return;
    case tag_and_type(method, varint):
      frame.is_data = reader.get_int32() == 1;
      return;
    case tag_and_type(header, delimited):
      frame.headers.insert(read_header(reader.get_message()));
      return;
    case tag_and_type(payload, delimited):
      frame.payload = reader.get_string();
      return;
    case tag_and_type(new_log_id, delimited):
      frame.new_log_id = reader.get_string();
      return;
    default:
      reader.skip();
  }
}

int number_of(const std::string& text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::string Frame::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string{} : found->second;
}

std::optional<Frame> decode(std::string_view bytes) {
  try {
    Frame frame;
    for (protozero::pbf_reader reader{bytes.data(), bytes.size()}; reader.next();) {
      read_field(reader, frame);
    }
    return frame;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

std::string encode(const Frame& frame) {
  std::string bytes;
  protozero::pbf_writer writer{bytes};
  writer.add_uint64(sequence, frame.sequence);
  writer.add_uint64(log_id, frame.log_id);
  writer.add_int32(service, frame.service);
  writer.add_int32(method, frame.is_data ? 1 : 0);
  for (const auto& [key, value] : frame.headers) {
    protozero::pbf_writer entry{writer, header};
    entry.add_string(header_key, key);
    entry.add_string(header_value, value);
  }
  writer.add_bytes(payload, frame.payload);
  writer.add_string(new_log_id, frame.new_log_id);
  return bytes;
}

std::optional<std::string> Assembler::add(const Frame& frame) {
  const int count = number_of(frame.header("sum"));
  const int index = number_of(frame.header("seq"));
  if (count <= 1) return frame.payload;
  if (index < 0 || index >= count) return std::nullopt;

  const auto id = frame.header("message_id");
  const auto cost = id.size() + bytes_of_bookkeeping;
  if (held_bytes_ > max_held_bytes) *this = {};
  auto& parts = parts_[id];
  if (parts.emplace(index, frame.payload).second) held_bytes_ += frame.payload.size() + cost;
  if (std::ssize(parts) < count) return std::nullopt;

  std::string whole;
  for (const auto& part : parts) whole += part.second;
  held_bytes_ -= whole.size() + parts.size() * cost;
  parts_.erase(id);
  return whole;
}

}  // namespace superagent::feishu
