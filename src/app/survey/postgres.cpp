#include <algorithm>

#include "draft.hpp"
#include "host.hpp"

namespace superagent::survey {
namespace {

// The data stays out of the home, which is copied to other workspaces. A killed sandbox leaves half
// a cluster, or lock files whose process ids will be in use again.
constexpr auto start_server =
    "{ test -d /tmp/postgres || { rm -rf /tmp/postgres.new"
    " && initdb -D /tmp/postgres.new -U postgres -A trust -E UTF8 --no-sync"
    " && mv /tmp/postgres.new /tmp/postgres; }; }"
    " && rm -f /tmp/postgres/postmaster.pid /tmp/.s.PGSQL.5432.lock"
    " && exec postgres -D /tmp/postgres -h 127.0.0.1 -k /tmp -c fsync=off";

// Debian keeps the server's programs out of PATH.
std::filesystem::path find_server() {
  const std::filesystem::path versions = "/usr/lib/postgresql";
  auto names = names_in(versions);
  std::ranges::sort(names, std::greater{},
                    [](const auto& name) { return std::atoi(name.c_str()); });
  for (const auto& name : names) {
    if (exists(versions / name / "bin/initdb")) return versions / name / "bin/initdb";
  }
  return real_program("initdb");
}

}  // namespace

void add_postgres(Draft& draft) {
  if (!draft.add_toolchain(find_server(), {"bin", "lib", "share"})) {
    return draft.note("It names Postgres, but sandboxes would have no server to start.");
  }
  draft.add_service({.name = "postgres", .command = start_server, .ready = "pg_isready"});
  draft.set("PGHOST", "127.0.0.1");
  draft.set("PGUSER", "postgres");
  draft.set("PGDATABASE", "postgres");
  draft.set("DATABASE_URL", "postgresql://postgres@127.0.0.1:5432/postgres");
}

}  // namespace superagent::survey
