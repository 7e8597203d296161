// The devcontainer files of public repositories.
#include <gmock/gmock.h>

#include "outline.hpp"
#include "support/files.hpp"

namespace superagent::devcontainer {
namespace {

namespace fs = std::filesystem;

struct Case {
  std::string repository;
  Lines plan;
};

// By folder.
const std::map<std::string, Case> cases{
    {"astral-sh-ruff",
     {"astral-sh/ruff",
      {"image mcr.microsoft.com/devcontainers/rust:0-1-bullseye",
       "prepare sh -c '.devcontainer/post-create.sh'",
       "without the feature ghcr.io/devcontainers/features/python", "without `mounts`"}}},
    {"azure-samples-rag-postgres-openai-python",
     {"azure-samples/rag-postgres-openai-python",
      {"build .devcontainer/Dockerfile in .", "argument IMAGE=python:3.12",
       "prepare sh -c 'pip install -r requirements-dev.txt && pip install -e src/backend'",
       "db: image pgvector/pgvector:pg16", "db: on localhost", "db: env POSTGRES_DB=postgres",
       "db: env POSTGRES_PASSWORD=postgres", "db: env POSTGRES_USER=admin",
       "db: volume /var/lib/postgresql/data",
       "without the feature ghcr.io/azure/azure-dev/azd:latest",
       "without the feature ghcr.io/devcontainers/features/azure-cli",
       "without the feature ghcr.io/devcontainers/features/node:1",
       "without the feature ghcr.io/prulloac/devcontainer-features/ollama:1"}}},
    {"cli-cli",
     {"cli/cli",
      {"image mcr.microsoft.com/devcontainers/go:1.22",
       "without the feature ghcr.io/devcontainers/features/sshd:1", "without `runArgs`"}}},
    {"devcontainers-cli",
     {"devcontainers/cli",
      {"build .devcontainer/Dockerfile in .devcontainer",
       "prepare sh -c '.devcontainer/createMarker.sh devContainer.onCreateCommand.testMarker' && "
       "sh -c '.devcontainer/createMarker.sh devContainer.updateContentCommand.testMarker' && "
       "'.devcontainer/createMarker.sh' 'devContainer.postCreateCommand.testMarker'",
       "start sh -c '.devcontainer/createMarker.sh devContainer.postStartCommand.testMarker'",
       "without the feature ./panda", "without the feature ./tiger",
       "without `postAttachCommand`"}}},
    {"devcontainers-templates",
     {"devcontainers/templates",
      {"build .devcontainer/Dockerfile in .devcontainer", "db: image postgres:latest",
       "db: env POSTGRES_DB=postgres", "db: env POSTGRES_PASSWORD=postgres",
       "db: env POSTGRES_USER=postgres", "db: healthcheck /bin/sh|-c|pg_isready -U postgres",
       "db: volume /var/lib/postgresql"}}},
    {"dyoshikawa-rulesync",
     {"dyoshikawa/rulesync",
      {"build .devcontainer/Dockerfile in .",
       "argument TZ=America/Los_Angeles",
       "remote CLAUDE_CONFIG_DIR=/home/node/.claude",
       "remote GEMINI_API_KEY=",
       "remote GITHUB_TOKEN=",
       "remote NODE_OPTIONS=--max-old-space-size=4096",
       "remote OPENAI_API_KEY=",
       "remote OPENCODE_API_KEY=",
       "remote OPENROUTER_API_KEY=",
       "remote POWERLEVEL9K_DISABLE_GITSTATUS=true",
       "remote ZHIPU_API_KEY=",
       "prepare sh -c 'init.sh'",
       "without `mounts`",
       "without `runArgs`",
       "without the host's variable RULESYNC_DEVCONTAINER_GEMINI_API_KEY",
       "without the host's variable RULESYNC_DEVCONTAINER_GITHUB_TOKEN",
       "without the host's variable RULESYNC_DEVCONTAINER_OPENAI_API_KEY",
       "without the host's variable RULESYNC_DEVCONTAINER_OPENCODE_API_KEY",
       "without the host's variable RULESYNC_DEVCONTAINER_OPENROUTER_API_KEY",
       "without the host's variable RULESYNC_DEVCONTAINER_ZAI_API_KEY"}}},
    {"home-assistant-frontend",
     {"home-assistant/frontend",
      {"build .devcontainer/Dockerfile in .", "env WORKSPACE_DIRECTORY=/workspace",
       "start sh -c 'script/bootstrap'"}}},
    {"microsoft-vscode-python",
     {"microsoft/vscode-python",
      {"build .devcontainer/Dockerfile in .", "env CI_PYTHON_PATH=/workspace/.venv/bin/python",
       "prepare sh -c 'bash scripts/onCreateCommand.sh' && "
       "sh -c 'bash scripts/postCreateCommand.sh'"}}},
    {"miniflux-v2",
     {"miniflux/v2",
      {"image mcr.microsoft.com/devcontainers/go:1-trixie", "env ADMIN_PASSWORD=test123",
       "env ADMIN_USERNAME=admin", "env CREATE_ADMIN=1", "apprise: image caronc/apprise:1.0",
       "db: image postgres:latest", "db: alias postgres", "db: on localhost",
       "db: env POSTGRES_DB=miniflux2", "db: env POSTGRES_HOST_AUTH_METHOD=trust",
       "db: env POSTGRES_PASSWORD=postgres", "db: env POSTGRES_USER=postgres", "db: port 5432",
       "db: volume /var/lib/postgresql",
       "without the feature ghcr.io/devcontainers/features/docker-outside-of-docker:1",
       "without the feature ghcr.io/devcontainers/features/github-cli:1"}}},
    {"pallets-click",
     {"pallets/click",
      {"image mcr.microsoft.com/devcontainers/python:3",
       "prepare sh -c '.devcontainer/on-create-command.sh'"}}},
    {"preactjs-signals",
     {"preactjs/signals",
      {"build .devcontainer/Dockerfile in .devcontainer",
       "prepare sh -c 'corepack install && pnpm install --frozen-lockfile'", "without `mounts`"}}},
    {"pypa-pip",
     {"pypa/pip",
      {"image mcr.microsoft.com/devcontainers/python:3",
       "remote PATH=/home/vscode/.local/bin:${containerEnv:PATH}",
       "prepare sh -c 'bash /workspace/.devcontainer/postCreate.sh'",
       "without the feature ghcr.io/rocker-org/devcontainer-features/apt-packages:1"}}},
    {"rails-rails",
     {"rails/rails",
      {"build .devcontainer/Dockerfile in .",
       "env MEMCACHE_SERVERS=memcached:11211",
       "env MYSQL_HOST=mariadb",
       "env PGHOST=postgres",
       "env PGPASSWORD=postgres",
       "env PGUSER=postgres",
       "env REDIS_URL=redis://redis/0",
       "prepare sh -c '.devcontainer/boot.sh'",
       "postgres: image postgres:latest",
       "postgres: env POSTGRES_DB=postgres",
       "postgres: env POSTGRES_PASSWORD=postgres",
       "postgres: env POSTGRES_USER=postgres",
       "postgres: volume /var/lib/postgresql/data",
       "mariadb: image mariadb:latest",
       "mariadb: env MARIADB_ROOT_PASSWORD=root",
       "mariadb: volume /var/lib/mysql",
       "redis: image redis:latest",
       "redis: volume /data",
       "memcached: image memcached:latest",
       "memcached: command [-m|1024]",
       "without the feature ghcr.io/devcontainers/features/github-cli:1",
       "without the feature ghcr.io/devcontainers/features/node:1"}}},
    {"rapidsai-rmm",
     {"rapidsai/rmm",
      {"build .devcontainer/Dockerfile in .devcontainer",
       "argument BASE=rapidsai/devcontainers:26.08-cpp-cuda13.3", "argument CUDA=13.3",
       "argument PYTHON_PACKAGE_MANAGER=pip",
       "without the feature ghcr.io/rapidsai/devcontainers/features/rapids-build-utils:26.8",
       "without `initializeCommand`", "without `mounts`", "without `postAttachCommand`",
       "without `runArgs`"}}},
    {"swissdatasciencecenter-amalthea",
     {"swissdatasciencecenter/amalthea",
      {"image mcr.microsoft.com/devcontainers/python:3.12-bookworm",
       "env LOCALBIN=//workspace/bin_devcontainer",
       "prepare sh -c 'make kind_cluster' && sh -c 'go mod download' && "
       "sh -c 'make kustomize controller-gen operator-sdk envtest' && "
       "sh -c 'echo alias k=kubectl >> ~/.bashrc' && sh -c 'poetry install'",
       "without the feature ghcr.io/devcontainers-contrib/features/curl-apt-get:1",
       "without the feature ghcr.io/devcontainers-contrib/features/poetry:2",
       "without the feature ghcr.io/devcontainers/features/docker-in-docker:2",
       "without the feature ghcr.io/devcontainers/features/go:1",
       "without the feature ghcr.io/devcontainers/features/kubectl-helm-minikube:1",
       "without the feature ghcr.io/dhoeric/features/k9s:1",
       "without the feature ghcr.io/eitsupi/devcontainer-features/jq-likes:2",
       "without the feature ghcr.io/mpriscella/features/kind:1"}}},
};

TEST(PublicFiles, EachGivesItsPlanAndNamesWhatIsLeftOut) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto folder = testing::shared_data / "devcontainer";
  std::size_t seen = 0;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    const auto& file = entry.path();
    if (file.filename() != "devcontainer.json") continue;
    const std::string name = *file.lexically_relative(folder).begin();
    ASSERT_TRUE(cases.contains(name)) << file;
    const auto read = [&](const std::string& path) -> std::optional<std::string> {
      if (!fs::exists(folder / name / path)) return {};
      return testing::read_file(folder / name / path);
    };
    const auto& [repository, plan] = cases.at(name);
    EXPECT_THAT(outline(plan_of(repository, file.lexically_relative(folder / name), read)),
                ::testing::ElementsAreArray(plan))
        << file;
    ++seen;
  }
  EXPECT_EQ(seen, cases.size());
}

}  // namespace
}  // namespace superagent::devcontainer
