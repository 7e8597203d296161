#include <gmock/gmock.h>

#include "outline.hpp"
#include "support/property.hpp"

namespace superagent::devcontainer {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The paths of `others` are from the folder .devcontainer.
Result<Plan> plan(const std::string& json, Variables others = {}) {
  others["devcontainer.json"] = json;
  return plan_of("acme/widgets", usual_paths[0],
                 [&](const std::string& path) -> std::optional<std::string> {
                   const auto found = others.find(path.substr(path.find('/') + 1));
                   return found != others.end() ? std::optional{found->second} : std::nullopt;
                 });
}

Result<Plan> compose(const std::string& yaml, Variables others = {}) {
  others["compose.yml"] = yaml;
  return plan(R"({"dockerComposeFile": "compose.yml", "service": "app"})", others);
}

std::string fault(const Result<Plan>& result) { return result ? "none" : result.error().message(); }

TEST(Devcontainer, AFileThatDoesNotParseIsNamedWithItsLineAndTheRemedy) {
  EXPECT_EQ(fault(plan("{\n  // A comment.\n  \"image\": \"a\"\n  \"name\": \"b\"\n}")),
            ".devcontainer/devcontainer.json does not parse: line 4: Missing a comma or '}' after "
            "an object member. Correct it on the default branch, or change `devcontainer` in the "
            "repository's settings.");
  EXPECT_THAT(fault(compose("services:\n  app:\n    image: a\n   b: c\n")),
              HasSubstr(".devcontainer/compose.yml does not parse: line 4: "));
  EXPECT_THAT(fault(plan("")), HasSubstr("does not parse: line 1: The document is empty."));
  EXPECT_THAT(fault(plan("[]")), HasSubstr("holds no table"));
  EXPECT_THAT(fault(plan("{}")), HasSubstr("names no image and no Dockerfile"));
  EXPECT_THAT(fault(compose("services: {web: {image: a}}")), HasSubstr("has no service \"app\""));
  EXPECT_THAT(fault(plan(R"({"dockerComposeFile": "a.yml", "service": "app"})")),
              HasSubstr(".devcontainer/a.yml is not on the default branch"));
}

TEST(Devcontainer, TakesWhatEditorsWrite) {
  EXPECT_THAT(outline(plan("\xEF\xBB\xBF{/* a */ \"image\": \"a\",\r\n} // The end")),
              ElementsAre("image a"));
  EXPECT_THAT(outline(plan(R"({"dockerFile": "File", "context": "..", "build": {"target": "t"}})")),
              ElementsAre("build .devcontainer/File in .", "target t"));
}

TEST(Devcontainer, NamesNothingOutsideTheRepositoryOrARegistry) {
  for (const std::string name : {"oci:images:base", "dir:/images", "--help", "a b", "docker://a"}) {
    EXPECT_THAT(fault(plan(R"({"image": ")" + name + "\"}")), HasSubstr("no image in a registry"));
  }
  for (const std::string path : {"../..", "/srv", "/workspace/../srv", "https://example.com/a"}) {
    EXPECT_THAT(fault(plan(R"({"build": {"dockerfile": "a", "context": ")" + path + "\"}}")),
                HasSubstr("outside the repository"));
  }
  EXPECT_THAT(fault(plan(R"({"dockerComposeFile": "../../a.yml", "service": "app"})")),
              HasSubstr("outside the repository"));
}

TEST(Devcontainer, GetsNoVariableMountOrPrivilegeOfTheHost) {
  EXPECT_THAT(outline(plan(R"({"image": "a", "privileged": true, "capAdd": ["SYS_PTRACE"],
                               "containerEnv": {"A": "${localEnv:PATH}${env:PATH:b:c}"}})")),
              ElementsAre("image a", "env A=b:c", "without `capAdd`", "without `privileged`",
                          "without the host's variable PATH"));
  EXPECT_THAT(
      outline(compose(R"(
services:
  app: {image: a, network_mode: host, environment: [HOME, B=$PATH]}
  db:
    image: b
    privileged: true
    env_file: ../../secrets.env
    volumes: [/srv/data:/data, ../../up:/up, ~/keys:/keys])")),
      ElementsAre("image a", "env B=", "db: image b", "without the host's variable PATH",
                  "without `network_mode: host` of the service app",
                  "without the host's variable HOME", "without `privileged` of the service db",
                  "without ../../secrets.env, which is not in the repository",
                  "without the host's /srv/data in the service db",
                  "without the host's ../../up in the service db",
                  "without the host's ~/keys in the service db"));
}

TEST(Devcontainer, VariablesBuildOnThoseOfTheImage) {
  const auto found = plan(R"({"image": "a", "containerEnv": {"A": "${containerEnv:PATH}:/a"},
      "remoteEnv": {"PATH": "${containerEnv:A}:${containerEnv:B:/b}", "C": "${C}"}})");
  EXPECT_EQ(variables_of(found.value(), {{"PATH", "/bin"}}),
            (Variables{{"A", "/bin:/a"}, {"C", "${C}"}, {"PATH", "/bin:/a:/b"}}));
}

TEST(Compose, FollowsAnchorsVariablesAndDependencies) {
  EXPECT_THAT(
      outline(compose(R"(
x-common: &common {image: "db:${VERSION:-1}", working_dir: /a}
services:
  app: {image: a, depends_on: [web]}
  web:
    <<: *common
    working_dir: /b
    depends_on: {db: {condition: service_healthy}}
    entrypoint: ""
    command: sh -c "echo 'a b' $$HOME ${NONE:-${VERSION}} ${VERSION:+set}"
    ports: ["127.0.0.1:8080:80/tcp", {target: 81}, 53/udp]
    networks: {inner: {aliases: [www]}}
  db:
    <<: [*common]
    env_file: [db.env]
    environment: {A: 1}
    healthcheck: {test: [CMD, ping]}
    volumes: [./init.sql:/init/1.sql:ro, {type: volume, source: data, target: /data}]
  tools: {image: c, profiles: [debug]})",
                      {{".env", "VERSION=2 # Pinned.\n"}, {"db.env", "A=0\nexport B=\"x y\"\n"}})),
      ElementsAre("image a", "db: image db:2", "db: env A=1", "db: env B=x y", "db: directory /a",
                  "db: healthcheck ping", "db: volume /data",
                  "db: file /init/1.sql=.devcontainer/init.sql", "web: image db:2",
                  "web: alias www", "web: entrypoint []",
                  "web: command [sh|-c|echo 'a b' $HOME 2 set]", "web: directory /b",
                  "web: port 80", "web: port 81", "without the port 53/udp of the service web"));
}

TEST(Compose, ALaterFileOverridesAndRunServicesChooses) {
  EXPECT_THAT(
      outline(plan(R"({"dockerComposeFile": ["../a.yml", "b.yml"], "service": "app",
                       "runServices": ["app", "db"]})",
                   {{"a.yml",
                     "services: {app: {build: ., environment: [A=1, B=1]}, other: {image: c},"
                     "db: {image: b, command: [x], expose: [1]}}"},
                    {"b.yml",
                     "services: {app: {build: {target: dev}, environment: {B: 2}},"
                     "db: {command: [y], expose: [2]}}"}})),
      ElementsAre("build Dockerfile in .", "target dev", "env A=1", "env B=2", "db: image b",
                  "db: command [y]", "db: port 1", "db: port 2"));
}

TEST(Compose, WhatPassesALimitIsRefused) {
  std::string aliases = "a0: &a0 [x, x]\n";
  std::string services = "services:\n  app: {image: a}\n";
  for (int level = 1; level < 60; ++level) {
    const auto [name, last] = std::pair{std::to_string(level), std::to_string(level - 1)};
    aliases += "a" + name + ": &a" + name + " [*a" + last + ", *a" + last + "]\n";
    services += "  s" + name + ": {image: a}\n";
  }
  EXPECT_THAT(fault(compose(aliases)), HasSubstr("aliases expand past 1 MB"));
  EXPECT_THAT(fault(compose(services)), HasSubstr("more than 8 side services"));
  EXPECT_THAT(fault(compose(std::string(200'000, '['))), HasSubstr("nested too deeply"));
  EXPECT_THAT(fault(plan(std::string(50'000, '[') + std::string(50'000, ']'))),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(fault(plan(std::string(max_file_bytes + 1, ' '))), HasSubstr("larger than 256 kB"));
}

PROPERTY(Compose, AnyMixOfItsWordsGivesAPlanInsideTheRepositoryOrARemedy, ()) {
  const auto word = rc::gen::element<std::string>(
      "a", "app", "..", "../../a", "/a:/b", "./a:/b", "'${A:-$B'", "'\"'", "~", "[a, 1]", "[[a]]",
      "{a: [b]}", "{context: ../..}", "{test: a}", "{aliases: a}", "service:db", "&a b", "*a");
  const auto key = rc::gen::element<std::string>(
      "build", "command", "depends_on", "env_file", "environment", "healthcheck", "image",
      "network_mode", "networks", "ports", "volumes", "<<");
  std::string yaml = "services:\n";
  for (const std::string service : {"app", "a"}) {
    yaml += "  " + service + ":\n    image: a\n";
    for (int line = 0; line < 2; ++line) yaml += "    " + *key + ": " + *word + "\n";
  }
  const auto result = compose(yaml);
  RC_ASSERT(fault(result) == "none" || fault(result).ends_with("settings."));
  if (!result) return;
  Lines paths{result->image.dockerfile, result->image.context};
  for (const auto& container : result->containers) {
    for (const auto& [place, path] : container.files) paths.push_back(path);
  }
  for (const auto& path : paths) RC_ASSERT(!path.starts_with('/') && !path.starts_with(".."));
}

}  // namespace
}  // namespace superagent::devcontainer
