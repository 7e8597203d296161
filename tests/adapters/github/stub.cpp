#include "stub.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

namespace superagent::github::test {
namespace {

std::string parameter(const std::string& target, const std::string& name, std::string otherwise) {
  for (const auto& pair : split(target.substr(target.find('?') + 1), '&')) {
    if (pair.starts_with(name + "=")) return pair.substr(name.size() + 1);
  }
  return otherwise;
}

std::string http_time(Time time) {
  const std::time_t seconds = time.time_since_epoch() / 1s;
  std::string text(29, ' ');
  std::strftime(text.data(), text.size() + 1, "%a, %d %b %Y %T GMT", std::gmtime(&seconds));
  return text;
}

}  // namespace

os::HttpResponse answer(int status, const Json& body, os::Headers headers) {
  headers["content-type"] = "application/json";
  return {status, std::move(headers), dump_json(body)};
}

Json recorded(const std::string& file) {
  return parse_json(read_file(shared_data / "github" / file));
}

os::HttpResponse recorded_answer(const std::string& mapping) {
  const Json response = recorded("rest/hub4j/" + mapping)["response"];
  os::HttpResponse result{response["status"], {}, string_at(response, "body")};
  for (const auto& [name, value] : response["headers"].items()) {
    if (value.is_string()) result.headers[lowercase(name)] = value;
  }
  if (response.contains("bodyFileName")) {
    const auto folder = mapping.substr(0, mapping.find('/'));
    result.body = dump_json(
        recorded("rest/hub4j/" + folder + "/__files/" + string_at(response, "bodyFileName")));
  }
  return result;
}

Stub::Stub(os::Loop& loop) {
  const auto handle = [this](const os::ServerRequest& request, const auto& respond) {
    const auto line = request.method + " " + request.target.substr(0, request.target.find('?'));
    if (before) before(request);
    os::HttpResponse response = serve(line, request);
    response.headers["date"] = http_time(now);
    calls.push_back({line, request, response.status, system_now()});
    respond(std::move(response));
  };
  server_ = os::HttpServer::listen(loop, "127.0.0.1:0", 1 << 20, handle).value();
}

std::string Stub::url() const { return "http://127.0.0.1:" + std::to_string(server_->port()); }

std::vector<Stub::Call> Stub::calls_to(const std::string& line) const {
  std::vector<Call> found;
  std::ranges::copy_if(calls, std::back_inserter(found),
                       [&](auto& one) { return one.line == line; });
  return found;
}

void Stub::answers(const std::string& line, const os::HttpResponse& response) {
  handlers[line] = [response](const os::ServerRequest&) { return response; };
}

os::HttpResponse Stub::serve(const std::string& line, const os::ServerRequest& request) {
  if (handlers.contains(line)) return Handler{handlers[line]}(request);
  auto path = line.substr(4);
  if (const auto commit = parameter(request.target, "head_sha", ""); !commit.empty()) {
    documents.try_emplace(path += "/of/" + commit, Json{{"workflow_runs", Json::array()}});
  }
  const auto document = documents.find(path);
  if (document == documents.end()) return answer(404, {{"message", "Not Found"}});
  auto response = document->second.is_array() ? page_of(document->second, request.target)
                                              : answer(200, document->second);
  const auto salt = etag_salt ? etag_salt(request) : "";
  const auto etag = fmt::format("\"{}\"", std::hash<std::string>{}(salt + response.body));
  const auto known = request.headers.find("if-none-match");
  if (known != request.headers.end() && known->second == etag) return {304};
  response.headers["etag"] = etag;
  return response;
}

os::HttpResponse Stub::page_of(Json list, const std::string& target) const {
  auto& items = list.get_ref<Json::array_t&>();
  const auto updated = [](const Json& item) { return string_at(item, "updated_at"); };
  const auto since = parameter(target, "since", "");
  std::erase_if(items, [&](const Json& item) { return updated(item) < since; });
  if (parameter(target, "sort", "") == "updated") std::ranges::stable_sort(items, {}, updated);
  if (parameter(target, "direction", "") == "desc") std::ranges::reverse(items);
  const long size = std::stol(parameter(target, "per_page", "30"));
  const long page = std::stol(parameter(target, "page", "1"));
  const long pages = (std::ssize(items) + size - 1) / size;
  std::vector<std::string> links;
  const auto link = [&](long number, const char* relation) {
    links.push_back(fmt::format("<{}{}&page={}>; rel=\"{}\"", url(),
                                target.substr(0, target.find("&page=")), number, relation));
  };
  if (page > 1) link(page - 1, "prev");
  if (page < pages) link(page + 1, "next");
  if (page < pages) link(pages, "last");
  const auto from = [&](long index) { return items.begin() + std::min(index, std::ssize(items)); };
  return answer(200, Json::array_t(from((page - 1) * size), from(page * size)),
                {{"link", join(links, ", ")}});
}

void MemoryIntake::receive(Delivery delivery, Done<Tally> done) {
  if (disk_full)
    return loop_.post([done] { done(fail(ErrorKind::transient, "The disk is full.")); });
  ++deliveries;
  for (const auto& repository : delivery.repositories) repositories[repository.name] = repository;
  for (const auto& trigger : delivery.triggers) {
    EXPECT_TRUE(repositories.contains(trigger.thread.repository));
    if (keys_.insert(trigger.key).second) triggers.push_back(trigger);
  }
  for (const auto& [key, value] : delivery.cursors) {
    EXPECT_THAT(key, StartsWith("github/"));
    cursors_[key] = value;
    lapsing_.erase(key);
  }
  lapsing_.merge(delivery.lapsing);
  loop_.post([done] { done(Tally{}); });
}

std::size_t MemoryIntake::forget() {
  for (const auto& key : std::exchange(lapsing_, {})) cursors_.erase(key);
  for (const Trigger& trigger : std::exchange(triggers, {})) {
    if (trigger.addressee != Addressee::agent) keys_.erase(trigger.key);
  }
  return cursors_.size();
}

std::optional<std::string> MemoryIntake::cursor(const std::string& key) {
  return cursors_.contains(key) ? std::optional{cursors_[key]} : std::nullopt;
}

void MemoryIntake::set_problem(const std::string& part, std::optional<Error> problem) {
  problems.erase(part);
  if (problem) problems[part] = *problem;
}

Adapter::Adapter() {
  options = {.repositories = {"acme/widgets"},
             .api_url = stub.url(),
             .poll_interval = 20ms,
             .write_interval = 0ms};
  stub.documents["/user"] = {{"login", "Agent"}, {"id", 7}};
  add_repository("acme/widgets", 42);
  stub.documents[widgets + "/collaborators/maya/permission"] = {{"permission", "write"}};
  stub.documents[widgets + "/collaborators/stranger/permission"] = {{"permission", "read"}};
}

void Adapter::add_repository(const std::string& name, int id) {
  stub.documents["/repos/" + name] = {{"id", id},
                                      {"full_name", name},
                                      {"private", false},
                                      {"default_branch", "trunk"},
                                      {"clone_url", stub.url() + "/" + name + ".git"}};
  for (const auto* path : {"/issues", "/issues/comments", "/pulls/comments", "/pulls"}) {
    stub.documents["/repos/" + name + path] = Json::array();
  }
}

ForgeSource& Adapter::github() {
  if (!github_) github_ = make_github(loop, http, mirrors, options);
  return *github_;
}

void Adapter::start() {
  stop();
  intake.is_ready = false;
  ASSERT_TRUE(github().start(intake));
  wait_for([&] { return intake.is_ready; });
}

void Adapter::settle(int polls) {
  std::map<std::string, int> awaited{{widgets + "/issues?", polls + 1}};
  for (const auto& pull : intake.followed) {
    awaited[fmt::format("{}/pulls/{}?", widgets, pull.number)] = polls + 1;
  }
  auto next = stub.calls.size();
  wait_for([&] {
    for (; next < stub.calls.size(); ++next) --awaited[stub.calls[next].line.substr(4) + "?"];
    return std::ranges::all_of(awaited, [](const auto& entry) { return entry.second <= 0; });
  });
}

std::vector<Trigger> Adapter::triggers_of(TriggerKind kind) const {
  auto found = intake.triggers;
  std::erase_if(found, [&](const Trigger& trigger) { return trigger.kind != kind; });
  return found;
}

std::vector<Trigger> Adapter::requests() const {
  auto found = intake.triggers;
  std::erase_if(found,
                [](const Trigger& trigger) { return trigger.addressee != Addressee::agent; });
  return found;
}

Json& Adapter::list(const std::string& path) {
  return stub.documents.try_emplace(widgets + path, Json::array()).first->second;
}

Json Adapter::authored(const std::string& author, const Json& body) {
  return {{"id", ++last_id_},
          {"user", author.empty() ? Json{} : user(author)},
          {"body", body},
          {"created_at", format_time(stub.now)},
          {"updated_at", format_time(stub.now)}};
}

Json& Adapter::open_issue(int number, const std::string& author, const Json& body) {
  Json made = authored(author, body);
  made.update({{"number", number},
               {"title", "Dates"},
               {"state", "open"},
               {"html_url", fmt::format("https://github.example/acme/widgets/issues/{}", number)}});
  stub.handlers[fmt::format("GET {}/issues/{}", widgets, number)] = [=, this](const auto&) {
    return answer(200, issue(number));
  };
  list(fmt::format("/issues/{}/comments", number));
  return list("/issues").emplace_back(made);
}

Json& Adapter::open_pull(int number, const std::string& author, const std::string& branch) {
  Json pull = open_issue(number, author, "A fix.");
  issue(number)["pull_request"] = Json::object();
  pull.update({{"node_id", "PR_1"},
               {"mergeable", true},
               {"head", {{"sha", "head1"}, {"ref", branch}, {"repo", {{"id", 42}}}}},
               {"base", {{"sha", "base1"}, {"ref", "release/2"}}}});
  list(fmt::format("/issues/{}/events", number));
  list(fmt::format("/pulls/{}/reviews", number));
  list(fmt::format("/pulls/{}/comments", number));
  return stub.documents[fmt::format("{}/pulls/{}", widgets, number)] = pull;
}

Json& Adapter::issue(int number) {
  auto& issues = list("/issues").get_ref<Json::array_t&>();
  return *std::ranges::find_if(issues, [&](Json& one) { return one["number"] == number; });
}

void Adapter::touch(int number) { issue(number)["updated_at"] = format_time(stub.now); }

Json& Adapter::comment(int number, const std::string& author, const Json& body) {
  Json made = authored(author, body);
  made["issue_url"] = fmt::format("{}{}/issues/{}", stub.url(), widgets, number);
  touch(number);
  list(fmt::format("/issues/{}/comments", number)).push_back(made);
  return list("/issues/comments").emplace_back(made);
}

void Adapter::edit(Json& item, const std::string& body) {
  item.update({{"body", body}, {"updated_at", format_time(stub.now)}});
}

Json& Adapter::review(int number, const std::string& author, const std::string& state,
                      const Json& body) {
  Json made{{"id", ++last_id_},
            {"user", user(author)},
            {"body", body},
            {"state", state},
            {"commit_id", "head1"}};
  if (state != "PENDING") {
    made["submitted_at"] = format_time(stub.now);
    touch(number);
  }
  return list(fmt::format("/pulls/{}/reviews", number)).emplace_back(made);
}

Json& Adapter::inline_comment(int number, const Json& parent, const std::string& body) {
  Json made = authored(parent["user"]["login"], body);
  made.update({{"pull_request_review_id", parent["id"]},
               {"pull_request_url", fmt::format("{}{}/pulls/{}", stub.url(), widgets, number)},
               {"path", "a.py"},
               {"line", 3},
               {"diff_hunk", "@@ -1 +1,3 @@"}});
  list("/pulls/comments").push_back(made);
  return list(fmt::format("/pulls/{}/comments", number)).emplace_back(made);
}

void Adapter::set_run(const std::string& commit, const std::string& name, const Json& conclusion) {
  const int id = ++last_id_;
  stub.documents[widgets + "/commits/" + commit + "/check-runs"]["check_runs"].push_back(
      {{"id", id},
       {"name", name},
       {"status", conclusion.is_null() ? "in_progress" : "completed"},
       {"conclusion", conclusion},
       {"completed_at", conclusion.is_null() ? Json{} : Json(format_time(stub.now))},
       {"details_url",
        fmt::format("https://github.example/acme/widgets/actions/runs/9/job/{}", id)},
       {"app", {{"slug", "github-actions"}}}});
  stub.answers(fmt::format("GET {}/actions/jobs/{}/logs", widgets, id),
               {200, {}, "FAIL: " + name + "\n##[error]Exit code 1.\n"});
}

}  // namespace superagent::github::test
