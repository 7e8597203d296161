#include "pod.hpp"

#include <gmock/gmock.h>

namespace superagent::kubernetes {
namespace {

using ::testing::HasSubstr;

Result<Json> pod_with(const char* spec, const std::string& image = {}) {
  Json pod = Json::parse(R"({"kind": "Pod", "spec": {"containers": [{"name": "mine"}]}})");
  pod["spec"].update(Json::parse(spec));
  return pod_from(pod, {"name", {{"ours", "yes"}}, image, "hand:1", {"10.0.0.1:6443"}});
}

TEST(Pod, KeepsWhatTheTemplateMayChooseAndRestrictsTheRest) {
  const auto* spec = R"({"nodeSelector": {"pool": "agents"}, "restartPolicy": "Always",
      "securityContext": {"runAsUser": 0, "seccompProfile": {"type": "Unconfined"}},
      "containers": [{"image": "theirs:1", "command": ["sh"], "resources": {"limits": {"cpu": 2}},
                      "securityContext": {"privileged": true, "runAsUser": 0}}],
      "initContainers": [{"name": "db", "restartPolicy": "Always", "securityContext":
                          {"runAsUser": 999, "capabilities": {"add": ["NET_ADMIN"]}}}]})";
  const Json pod = pod_with(spec).value().at("spec");
  EXPECT_EQ(pod["nodeSelector"]["pool"], "agents");
  EXPECT_EQ(pod["restartPolicy"], "Never");
  EXPECT_EQ(pod["automountServiceAccountToken"], false);
  EXPECT_EQ(pod["securityContext"], Json::parse(R"({"runAsNonRoot": true, "runAsUser": 1000,
      "runAsGroup": 1000, "seccompProfile": {"type": "RuntimeDefault"}})"));
  const Json& work = pod["containers"][0];
  EXPECT_EQ(work["image"], "theirs:1");
  EXPECT_EQ(work["resources"]["limits"]["cpu"], 2);
  EXPECT_EQ(work["securityContext"], Json::parse(R"({"allowPrivilegeEscalation": false,
      "capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true})"));
  EXPECT_EQ(pod["initContainers"][1]["securityContext"], Json::parse(R"({"runAsUser": 999,
      "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}})"));

  EXPECT_EQ(pod_with(spec, "project:1").value()["spec"]["containers"][0]["image"], "project:1");
  const Json plain = pod_with("{}").value()["spec"]["containers"][0];
  EXPECT_EQ(plain["image"], "hand:1");
  EXPECT_TRUE(plain["resources"].contains("requests") && plain["resources"].contains("limits"));
}

TEST(Pod, RefusesATemplateThatWouldOpenIt) {
  const std::pair<const char*, const char*> faults[] = {
      {R"({"hostNetwork": true})", "sets hostNetwork"},
      {R"({"shareProcessNamespace": true})", "sets shareProcessNamespace"},
      {R"({"automountServiceAccountToken": true})", "sets automount"},
      {R"({"containers": [{}, {}]})", "one container"},
      {R"({"containers": [{"envFrom": [{"secretRef": {}}]}]})", "a secret"},
      {R"({"initContainers": [{"env": [{"valueFrom": {"secretKeyRef": {}}}]}]})", "a secret"},
      {R"({"volumes": [{"name": "a", "secret": {}}]})", "volume \"a\""},
      {R"({"volumes": [{"name": "a", "projected": {}}]})", "volume \"a\""},
      {R"({"volumes": [{"name": "a", "hostPath": {}}]})", "volume \"a\""},
      {R"({"volumes": [{"name": "a", "persistentVolumeClaim": {}}]})", "volume \"a\""},
      {R"({"containers": [{"volumeMounts": 3}]})", "wrong type"}};
  for (const auto& [spec, words] : faults) {
    const auto pod = pod_with(spec);
    EXPECT_THAT(pod ? "It is taken." : pod.error().cause, HasSubstr(words)) << spec;
  }
  EXPECT_TRUE(pod_with(R"({"volumes": [{"persistentVolumeClaim": {"readOnly": true}}]})"));
}

TEST(Pod, GivesKubernetesOwnReason) {
  const auto state = [](const char* status) {
    return state_in({{"type", "MODIFIED"}, {"object", {{"status", Json::parse(status)}}}});
  };
  EXPECT_EQ(state(R"({"phase": "Pending", "containerStatuses":
      [{"name": "work", "state": {"waiting": {"reason": "PodInitializing"}}}]})")
                .trouble,
            "");
  EXPECT_FALSE(
      state(R"({"initContainerStatuses": [{"name": "db", "state": {"running": {}}}]})").is_running);
  EXPECT_TRUE(
      state(R"({"containerStatuses": [{"name": "work", "state": {"running": {}}}]})").is_running);
  const auto evicted = state(R"({"phase": "Failed", "reason": "Evicted", "message": "Low disk."})");
  EXPECT_TRUE(evicted.has_ended);
  EXPECT_EQ(evicted.trouble, "Evicted: Low disk.");
  EXPECT_EQ(state(R"({"phase": "Failed", "initContainerStatuses": [{"name": "superagent-hand",
      "state": {"terminated": {"exitCode": 128, "reason": "StartError", "message": "no file"}}}]})")
                .trouble,
            "superagent-hand exited with 128. StartError: no file");
}

}  // namespace
}  // namespace superagent::kubernetes
