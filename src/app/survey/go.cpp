#include "host.hpp"
#include "runtimes.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "workflows.hpp"

namespace superagent::survey {

void add_go_proxies(Draft& draft) {
  const auto settings = parse_json(ask({"go", "env", "-json"}));
  std::string proxies;
  // Each with the separator after it, which says on what errors the next is tried.
  for (auto proxy : find_all(string_at(settings, "GOPROXY"), "([^,|]+[,|]?)")) {
    const auto separator = find_first(proxy, "([,|])$");
    proxy.resize(proxy.size() - separator.size());
    proxies += draft.registry(proxy) + separator;
  }
  if (!proxies.empty()) draft.set("GOPROXY", proxies);
  for (const char* name : {"GOSUMDB", "GOPRIVATE", "GONOSUMDB", "GONOPROXY"}) {
    const auto value = string_at(settings, name);
    if (!value.empty()) draft.set(name, without_login(value));
  }
}

bool survey_go(const Project& project, Draft& draft) {
  if (!project.has("go.mod") && !project.has("go.work")) return false;
  const std::filesystem::path root = ask({"go", "env", "GOROOT"});
  draft.add_toolchain(choose_runtime(Language::go, root / "bin/go", project, draft));
  add_go_proxies(draft);
  // Read-only folders in the module cache would keep a workspace from being deleted.
  draft.set("GOFLAGS", "-modcacherw");
  if (!project.has("vendor/modules.txt")) draft.prepare(project, {"go mod download"});
  // Else each fresh sandbox compiles the standard library again.
  draft.prepare(project, {"go build testing net/http"});
  const std::string packages = project.has("go.work") ? "$(go list -m -f '{{.Dir}}/...')" : "./...";
  draft.test(project, {"go test " + packages});
  if (workflows_mention(project, "(go vet)")) draft.lint(project, {"go vet " + packages});
  draft.wants_postgres |=
      !find_first(project.read("go.mod"), R"((/lib/pq|/jackc/pgx)\b(?!.*// indirect))").empty();
  return true;
}

}  // namespace superagent::survey
