#include "connection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "headers.hpp"
#include "superagent/adapters/rpc/mcp_versions.hpp"
#include "superagent/adapters/rpc/peer.hpp"
#include "superagent/base/text.hpp"

namespace superagent::mcp {
namespace {

constexpr const char* current_version = "2026-07-28";

// After this an older server is taken to have passed over `server/discover`.
constexpr Duration longest_silence = 2s;
constexpr int max_pages = 100;

Json client_info() { return {{"name", "superagent"}, {"version", SUPERAGENT_VERSION}}; }

Json with_meta(Json params) {
  params["_meta"] = {{"io.modelcontextprotocol/protocolVersion", current_version},
                     {"io.modelcontextprotocol/clientCapabilities", Json::object()},
                     {"io.modelcontextprotocol/clientInfo", client_info()}};
  return params;
}

std::int64_t error_code(const Json& response) {
  return integer_at(member(response, "error"), "code");
}

std::unexpected<Error> no_common_version(const Json& theirs) {
  return refuse(
      fmt::format("It speaks the protocol as of {}, and we speak {} to {}.",
                  clip(dump_json(theirs), 200), rpc::older_mcp_versions.back(), current_version),
      "Use another release of the server.");
}

}  // namespace

Json answer_server(const Json& id, const std::string& method) {
  return method == "ping" ? rpc::result_message(id, Json::object())
                          : rpc::error_message(id, rpc::method_not_found, "Method not found");
}

Connection::Connection(os::Loop& loop, os::HttpClient& http, const ServerOptions& options,
                       std::function<void(const Error&)> on_end)
    : loop_{loop}, http_{http}, options_{options}, on_end_{std::move(on_end)}, silence_{loop} {}

bool Connection::is_current() const { return version_ == current_version; }

void Connection::connect() {
  discovery_ = initialization_ = std::nullopt;
  transport_ = is_http() ? make_http(loop_, http_, options_) : make_stdio(loop_, options_, on_end_);
}

os::Headers Connection::version_headers() const { return {{version_header, version_}}; }

std::int64_t Connection::request(const std::string& method, Json params, os::Headers headers,
                                 Done<Json> done) {
  if (!is_current()) return transport_->request(method, params, version_headers(), std::move(done));
  headers.merge(version_headers());
  headers["Mcp-Method"] = method;
  if (params.contains("name")) headers["Mcp-Name"] = header_value(string_at(params, "name"));
  return transport_->request(method, with_meta(std::move(params)), std::move(headers),
                             std::move(done));
}

void Connection::open(Done<Json> done) {
  opened_ = std::move(done);
  connect();
  discovery_ =
      transport_->request("server/discover", with_meta(Json::object()),
                          {{version_header, current_version}, {"Mcp-Method", "server/discover"}},
                          [this](const Result<Json>& response) { take_discovery(response); });
  // A server that is only slow to start answers in order, so its first answer still decides.
  if (!is_http())
    silence_.start(longest_silence, [this] { initialize(rpc::older_mcp_versions.front()); });
}

void Connection::take_discovery(const Result<Json>& response) {
  silence_.cancel();
  discovery_.reset();
  if (!response && response.error().kind != ErrorKind::uncertain &&
      response.error().kind != ErrorKind::permanent) {
    return end_opening(response);
  }
  if (!response) {
    // Some older servers end at any first message but `initialize`.
    connect();
    return initialize(rpc::older_mcp_versions.front());
  }
  const Json& supported = error_code(*response) == unsupported_version
                              ? member(member(member(*response, "error"), "data"), "supported")
                              : member(member(*response, "result"), "supportedVersions");
  if (supported.is_array()) return choose_version(supported);
  initialize(rpc::older_mcp_versions.front());
}

void Connection::choose_version(const Json& supported) {
  const auto is_supported = [&](const char* version) {
    return std::find(supported.begin(), supported.end(), version) != supported.end();
  };
  if (is_supported(current_version)) {
    if (initialization_) transport_->forget(*initialization_);
    version_ = current_version;
    return list(nullptr, 1);
  }
  const auto* older = std::ranges::find_if(rpc::older_mcp_versions, is_supported);
  if (older == rpc::older_mcp_versions.end()) return end_opening(no_common_version(supported));
  initialize(*older);
}

void Connection::initialize(const std::string& version) {
  if (initialization_) return;
  initialization_ = transport_->request(
      "initialize",
      {{"protocolVersion", version},
       {"capabilities", Json::object()},
       {"clientInfo", client_info()}},
      {}, [this](Result<Json> response) { take_initialization(std::move(response)); });
}

void Connection::take_initialization(Result<Json> response) {
  // A current server that has yet to answer our first message.
  if (discovery_ && response && error_code(*response) == unsupported_version) return;
  if (discovery_) transport_->forget(*discovery_);
  const auto result = rpc::result_of(std::move(response));
  if (!result) return end_opening(result);
  const std::string version = string_at(*result, "protocolVersion");
  if (std::ranges::count(rpc::older_mcp_versions, version) == 0)
    return end_opening(no_common_version(member(*result, "protocolVersion")));
  version_ = version;
  transport_->notify("notifications/initialized", nullptr, version_headers(),
                     [this](const Result<>&) { list(nullptr, 1); });
}

void Connection::list(const Json& cursor, int page) {
  if (!opened_) return;
  if (page > max_pages || listed_bytes_ > max_message_bytes) {
    return end_opening(refuse("Its list of tools does not end."));
  }
  request("tools/list", cursor.is_string() ? Json{{"cursor", cursor}} : Json::object(), {},
          [this, page](Result<Json> response) {
            const auto result = rpc::result_of(std::move(response));
            if (!result) return end_opening(result);
            const Json& tools = member(*result, "tools");
            if (!tools.is_array())
              return end_opening(refuse("Its answer to `tools/list` has no `tools`."));
            tools_.insert(tools_.end(), tools.begin(), tools.end());
            listed_bytes_ += dump_json(tools).size();
            if (const Json& next = member(*result, "nextCursor"); next.is_string())
              return list(next, page + 1);
            end_opening(std::exchange(tools_, Json::array()));
          });
}

void Connection::end_opening(Result<Json> tools) {
  if (const auto done = std::exchange(opened_, {})) done(std::move(tools));
}

std::int64_t Connection::call(Json params, os::Headers headers, Done<Json> done) {
  return request("tools/call", std::move(params), std::move(headers), std::move(done));
}

void Connection::cancel(std::int64_t id, const std::string& reason) {
  transport_->forget(id);
  if (is_http() && is_current()) return;  // Closing the stream has said it.
  transport_->notify("notifications/cancelled", {{"requestId", id}, {"reason", reason}},
                     version_headers(), {});
}

void Connection::close(std::function<void()> closed) {
  opened_ = {};
  silence_.cancel();
  for (const auto& id : {discovery_, initialization_}) {
    if (id) transport_->forget(*id);
  }
  transport_->close(std::move(closed));
}

}  // namespace superagent::mcp
