#include "superagent/os/http_message.hpp"

#include <algorithm>
#include <boost/beast/http/status.hpp>

#include "superagent/base/text.hpp"

namespace superagent::os {
namespace {

void append_line(std::string& out, std::string line) {
  std::ranges::replace_if(
      line, [](char letter) { return letter == '\r' || letter == '\n' || letter == '\0'; }, ' ');
  out.append(line).append("\r\n");
}

void discard_input(const StreamPtr& stream, const std::shared_ptr<Timer>& deadline) {
  stream->read([stream, deadline](Result<std::string_view> bytes) {
    if (bytes && !bytes->empty()) return discard_input(stream, deadline);
    stream->close();
  });
}

}  // namespace

std::string HttpHead::get(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [each, value] : fields) {
    if (equal_ignoring_case(each, name)) values.push_back(value);
  }
  return join(values, ", ");
}

void HttpHead::erase(std::string_view name) {
  std::erase_if(fields, [&](const auto& field) { return equal_ignoring_case(field.first, name); });
}

void HttpHead::set(std::string name, std::string value) {
  erase(name);
  fields.emplace_back(std::move(name), std::move(value));
}

std::string HttpHead::serialize() const {
  namespace http = boost::beast::http;
  std::string out;
  if (method.empty()) {
    const std::string usual = http::obsolete_reason(http::int_to_status(status));
    append_line(out,
                "HTTP/1.1 " + std::to_string(status) + " " + (reason.empty() ? usual : reason));
  } else {
    append_line(out, method + " " + target + " HTTP/1.1");
  }
  for (const auto& [name, value] : fields) append_line(out, name + ": " + value);
  return out + "\r\n";
}

std::string serialize(const HttpResponse& response, bool head_only, bool keep_alive) {
  HttpHead head{.status = response.status};
  head.fields.assign(response.headers.begin(), response.headers.end());
  const bool bodiless = response.status == 204 || response.status == 304;
  head.erase("Transfer-Encoding");
  if (!bodiless) head.set("Content-Length", std::to_string(response.body.size()));
  head.set("Connection", keep_alive ? "keep-alive" : "close");
  return head.serialize().append(bodiless || head_only ? std::string_view{} : response.body);
}

void add_header(Headers& headers, std::string_view name, std::string_view value) {
  const auto [entry, is_new] = headers.try_emplace(lowercase(name));
  entry->second.append(is_new ? "" : ", ").append(value);
}

void send_and_close(Loop& loop, StreamPtr stream, std::string bytes) {
  const auto deadline = std::make_shared<Timer>(loop);
  const auto close = [stream] { stream->close(); };
  deadline->start(60s, close);
  stream->write(std::move(bytes), [stream, deadline, close](const Result<>&) {
    stream->finish();
    deadline->start(5s, close);
    discard_input(stream, deadline);
  });
}

}  // namespace superagent::os
