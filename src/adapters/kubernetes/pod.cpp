#include "pod.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"
#include "superagent/wire/instance.hpp"
#include "superagent/wire/messages.hpp"

namespace superagent::kubernetes {
namespace {

constexpr int user_id = 1000;
constexpr const char* installed_hand = "/usr/libexec/superagent/superagent-hand";
constexpr const char* own_folder = "/.superagent";

std::unexpected<Error> unfit(const std::string& fault) {
  return refuse("The pod template " + fault + ".", "Correct it.");
}

// A shared volume that can be written would let a worker reach its own tests, or another ticket.
Result<> check_volumes(const Json& spec) {
  for (const Json& volume : member(spec, "volumes")) {
    if (volume.contains("emptyDir") || volume.contains("configMap") || volume.contains("image") ||
        flag_at(member(volume, "persistentVolumeClaim"), "readOnly")) {
      continue;
    }
    return unfit(fmt::format(
        "has the volume \"{}\", which is no emptyDir, configMap, image or read-only claim",
        string_at(volume, "name")));
  }
  return {};
}

bool takes_secrets(const Json& container) {
  const auto from_secret = [](const Json& entry) {
    return entry.contains("secretRef") || member(entry, "valueFrom").contains("secretKeyRef");
  };
  return std::ranges::any_of(member(container, "env"), from_secret) ||
         std::ranges::any_of(member(container, "envFrom"), from_secret);
}

Result<> check_template(const Json& pod) {
  const Json& spec = member(pod, "spec");
  if (string_at(pod, "kind") != "Pod") return unfit("is not of the kind Pod");
  if (member(spec, "containers").size() != 1)
    return unfit(
        "must have one container; services go under initContainers, with restartPolicy: Always");
  for (const char* key : {"hostNetwork", "hostPID", "hostIPC", "shareProcessNamespace",
                          "automountServiceAccountToken"}) {
    if (flag_at(spec, key)) return unfit(fmt::format("sets {}", key));
  }
  for (const char* list : {"containers", "initContainers"}) {
    if (std::ranges::any_of(member(spec, list), takes_secrets))
      return unfit("gives a container a secret");
  }
  return check_volumes(spec);
}

// As the Pod Security level `restricted` asks. Only the user and the group are the template's.
void restrict(Json& container) {
  Json context{{"allowPrivilegeEscalation", false}, {"capabilities", {{"drop", {"ALL"}}}}};
  for (const char* key : {"runAsUser", "runAsGroup"}) {
    if (const auto id = integer_at(member(container, "securityContext"), key); id > 0)
      context[key] = id;
  }
  container["securityContext"] = std::move(context);
}

void add_folders(Json& spec, Json& work) {
  const std::pair<const char*, const char*> folders[] = {
      {"superagent-hand", own_folder},
      {"superagent-state", wire::instance_state_path},
      {"superagent-tree", wire::tree_path},
      {"superagent-home", wire::home_path},
      {"superagent-tmp", "/tmp"}};
  for (const auto& [name, path] : folders) {
    spec["volumes"].push_back({{"name", name}, {"emptyDir", Json::object()}});
    work["volumeMounts"].push_back(
        {{"name", name}, {"mountPath", path}, {"readOnly", path == own_folder}});
  }
}

std::string reason_in(const Json& state) {
  const auto message = string_at(state, "message");
  return string_at(state, "reason") + (message.empty() ? "" : ": " + message);
}

}  // namespace

Result<Json> pod_from(Json pod, const PodPlan& plan) try {
  if (auto fit = check_template(pod); !fit) return std::unexpected{fit.error()};
  Json& metadata = pod["metadata"];
  for (const char* key : {"generateName", "namespace", "creationTimestamp"}) {
    if (metadata.contains(key)) metadata.erase(key);
  }
  metadata["name"] = plan.name;
  for (const auto& [key, value] : plan.labels) metadata["labels"][key] = value;

  Json& spec = pod["spec"];
  spec.update({{"restartPolicy", "Never"},
               {"automountServiceAccountToken", false},
               {"enableServiceLinks", false},
               {"terminationGracePeriodSeconds", 1},
               {"securityContext",
                {{"runAsNonRoot", true},
                 {"runAsUser", user_id},
                 {"runAsGroup", user_id},
                 {"seccompProfile", {{"type", "RuntimeDefault"}}}}}});
  Json work = spec["containers"][0];
  work["name"] = container_name;
  if (!plan.image.empty() || string_at(work, "image").empty())
    work["image"] = plan.image.empty() ? plan.hand_image : plan.image;
  work["command"] = {wire::hand_path, "instance-init"};
  work["args"] = plan.unreachable;
  // The kubelet, since some network plugins exempt a pod's own node.
  work["args"].push_back("$(SUPERAGENT_NODE):10250");
  work["env"].push_back({{"name", "SUPERAGENT_NODE"},
                         {"valueFrom", {{"fieldRef", {{"fieldPath", "status.hostIP"}}}}}});
  if (!work.contains("resources")) {
    work["resources"] = {
        {"requests", {{"cpu", "500m"}, {"memory", "1Gi"}, {"ephemeral-storage", "1Gi"}}},
        {"limits", {{"cpu", "4"}, {"memory", "8Gi"}, {"ephemeral-storage", "20Gi"}}}};
  }
  add_folders(spec, work);
  restrict(work);
  work["securityContext"]["readOnlyRootFilesystem"] = true;

  // A quota wants resources of each container, and counts only the larger of these two.
  Json installer{{"name", "superagent-hand"},
                 {"image", plan.hand_image},
                 {"command", {installed_hand, "install", own_folder}},
                 {"resources", work["resources"]},
                 {"volumeMounts", {{{"name", "superagent-hand"}, {"mountPath", own_folder}}}}};
  Json& first = spec["initContainers"];
  if (first.is_null()) first = Json::array();
  first.insert(first.begin(), std::move(installer));
  for (Json& container : first) restrict(container);
  spec["containers"] = Json::array({std::move(work)});
  return pod;
} catch (const Json::exception& error) {
  return unfit(fmt::format("has a value of the wrong type ({})", error.what()));
}

PodState state_in(const Json& event) {
  const Json& pod = member(event, "object");
  const Json& status = member(pod, "status");
  const auto phase = string_at(status, "phase");
  if (string_at(event, "type") == "ERROR") return {.has_ended = true, .trouble = reason_in(pod)};
  if (string_at(event, "type") == "DELETED")
    return {.has_ended = true, .trouble = "It was deleted."};
  PodState state{.has_ended = phase == "Failed" || phase == "Succeeded",
                 .trouble = reason_in(status)};
  for (const Json& condition : member(status, "conditions")) {
    if (string_at(condition, "type") == "PodScheduled" && string_at(condition, "status") == "False")
      state.trouble = reason_in(condition);
  }
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    for (const Json& container : member(status, list)) {
      const Json& now = member(container, "state");
      const auto waits_for = string_at(member(now, "waiting"), "reason");
      state.is_running |= string_at(container, "name") == container_name && now.contains("running");
      if (!waits_for.empty() && waits_for != "PodInitializing" && waits_for != "ContainerCreating")
        state.trouble = reason_in(member(now, "waiting"));
      if (const auto code = integer_at(member(now, "terminated"), "exitCode"); code != 0) {
        state.trouble = fmt::format("{} exited with {}. {}", string_at(container, "name"), code,
                                    reason_in(member(now, "terminated")));
      }
    }
  }
  return state;
}

}  // namespace superagent::kubernetes
