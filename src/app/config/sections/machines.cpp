#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "superagent/adapters/kubernetes/kubernetes.hpp"
#include "superagent/app/config/normalise.hpp"
#include "superagent/app/config/sections.hpp"
#include "superagent/app/config/types.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/placement.hpp"
#include "superagent/engine/operator.hpp"
#include "superagent/os/address.hpp"
#include "superagent/os/url.hpp"

namespace superagent::app {
namespace {

using namespace types;

constexpr Duration time_in_a_queue = 1h;
constexpr Duration time_for_a_pod = 10min;
constexpr std::array kubernetes_keys{"namespace", "hand_image", "template", "kubectl",
                                     "unreachable"};

struct MachineConfig {
  MachineSettings settings;
  machine::Launcher launcher;
  std::vector<std::string> allow;
  std::string kind;
  kubernetes::Options cluster;
};

Result<std::string> namespace_name(std::string_view typed) {
  const auto name = lowercase(trim(typed));
  if (!name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == name.npos)
    return name;
  return refuse("This is not the name of a namespace.", "Use letters, digits and dashes.");
}

Result<std::string> numeric_address(std::string_view typed) {
  const auto host = os::parse_host(trim(typed));
  if (host && host->port != 0 && os::canonical_address(host->name)) return host->authority();
  return refuse("This is not an address with a port.", "Write it like 192.0.2.7:443.");
}

Type<MachineConfig> entry() {
  using Target = MachineConfig;
  using enum Applies;
  return table<Target>({
      {"kind", normalised("`launched`, `kubernetes`", one_of({"launched", "kubernetes"})),
       R"("launched")", FIELD(kind), "With `kubernetes`, [each workspace is a pod](kubernetes.md).",
       on_restart},
      {"launch", list_of(words()), unset, FIELD(launcher.command),
       "The command that starts `superagent-hand` there, word by word. Kubernetes needs none.",
       on_restart},
      {"allow", list_of(words()), unset, FIELD(allow),
       "For someone's own computer: whose requests may use it, as `github:mona` or a name from "
       "[people]."},
      {"description", text(), unset, FIELD(settings.description), "Tells workers what it is for."},
      {"slots", integer(1, 10'000), unset, FIELD(settings.slots),
       "For a machine of the pool: how many tickets work on it at once."},
      {"labels", list_of(normalised("names", normalise::name)), unset, FIELD(settings.labels),
       "What `runs_on` may ask for, besides its name."},
      {"start_seconds", duration(1s, 0.1, 604'800), unset, FIELD(launcher.start_timeout),
       "If no hand has answered by then, it is offline. 30 with `allow`, 3600 with `slots`, 600 "
       "for a pod.",
       on_restart},
      {"silence_seconds", duration(1s, 1, 600), "60", FIELD(launcher.silence_timeout),
       "After this long without a sign of life, the link is lost.", on_restart},
      {"namespace", normalised("text", namespace_name), R"("superagent-workers")",
       FIELD(cluster.name_space), "For Kubernetes: where the pods go.", on_restart},
      {"hand_image", words(), unset, FIELD(cluster.hand_image),
       "For Kubernetes, which needs it: an image of this version of superagent.", on_restart},
      {"template", existing_path(), unset, FIELD(cluster.pod_template),
       "For Kubernetes: the manifest of a Pod, which each pod starts from.", on_restart},
      {"kubectl", list_of(words()), R"(["kubectl"])", FIELD(cluster.kubectl),
       "For Kubernetes: the program and its first options.", on_restart},
      {"unreachable", list_of(normalised("addresses", numeric_address)), unset,
       FIELD(cluster.unreachable),
       "For Kubernetes: more of `address:port` that listen. A pod that reaches one is not used.",
       on_restart},
  });
}

Result<std::vector<Account>> accounts_named(std::string_view typed, const Config& config) {
  if (const auto colon = typed.find(':'); colon != typed.npos) {
    const auto source = typed.substr(0, colon);
    const auto login = trim(typed.substr(colon + 1));
    if (equal_ignoring_case(source, ask_source))
      return std::vector<Account>{{std::string{ask_source}, std::string{login}}};
    const auto account = account_of(config, source, login);
    if (!account) return std::unexpected{account.error()};
    return std::vector{*account};
  }
  const auto name = lowercase(typed.substr(typed.starts_with('@') ? 1 : 0));
  const auto person = config.settings.people.find(name);
  if (person != config.settings.people.end() && !person->second.empty()) return person->second;
  // Not taken for a login: a misspelt name would let a stranger in.
  return refuse(
      fmt::format("{} has no account in [people].", in_quotes(clip(typed, 100))),
      fmt::format(R"(Add one there, or name an account, as in "github:{}".)", clip(name, 40)));
}

Result<> adopt_kubernetes(const Node& node, MachineConfig& machine) {
  if (node.find("launch") || !machine.settings.in_pool() || !node.find("hand_image") ||
      machine.cluster.kubectl.empty()) {
    return node.reject("Kubernetes needs `slots` and `hand_image`, and takes no `launch`.",
                       "docs/kubernetes.md has an example.");
  }
  machine.launcher.on_demand = kubernetes::pods(machine.cluster);
  return {};
}

Result<> check_launch(const Node& node, const std::vector<std::string>& command) {
  for (const char* key : kubernetes_keys) {
    if (node.find(key))
      return node.closest({key}).reject("This is only for Kubernetes.",
                                        R"(Add kind = "kubernetes".)");
  }
  if (command.size() > 1 || (command.size() == 1 && !command[0].contains(' '))) return {};
  return node.closest({"launch"})
      .reject(node.find("launch") ? "This must be a list of a command's words."
                                  : "\"launch\" is missing.",
              R"(Write it like ["ssh", "laptop", "superagent-hand", "--root", "src"].)");
}

Result<> add_machine(const std::string& name, const Node& node, MachineConfig machine,
                     Config& config) {
  const bool has_pods = machine.kind == "kubernetes";
  if (auto usable =
          has_pods ? adopt_kubernetes(node, machine) : check_launch(node, machine.launcher.command);
      !usable)
    return usable;
  const bool in_pool = machine.launcher.in_pool = machine.settings.in_pool();
  if (in_pool == (node.find("allow") != nullptr)) {
    return node.reject("A machine has either `allow` or `slots`.",
                       "Give `allow` for someone's own computer, and `slots` for one of the pool.");
  }
  if (!in_pool && node.find("labels")) {
    return node.closest({"labels"})
        .reject("Only a machine of the pool has labels.", "Take them out.");
  }
  for (const auto& typed : machine.allow) {
    const auto accounts = accounts_named(typed, config);
    if (!accounts) return node.closest({"allow"}).reject(accounts.error());
    std::ranges::copy(*accounts, std::back_inserter(machine.settings.allow));
  }
  if (in_pool && !node.find("start_seconds"))
    machine.launcher.start_timeout = has_pods ? time_for_a_pod : time_in_a_queue;
  config.settings.machines[name] = std::move(machine.settings);
  config.machine.launchers[name] = std::move(machine.launcher);
  return {};
}

Result<> read_machines(const Reader<MachineConfig>& read, const Node& node, Config& config) {
  const auto members = named_members(node, normalise::name);
  if (!members) return std::unexpected{members.error()};
  for (const auto& [name, member] : *members) {
    MachineConfig machine;
    if (auto result = read(*member, machine); !result) return result;
    if (auto added = add_machine(name, *member, std::move(machine), config); !added) return added;
  }
  return {};
}

}  // namespace

Type<Config> sections::machines() {
  const auto machine = entry();
  return {{.name = "table", .keys = machine.shape.keys, .placeholder = "NAME"},
          std::bind_front(read_machines, machine.read)};
}

Result<> check_runs_on(const Node& node, const std::vector<std::string>& labels,
                       const Settings& settings) {
  if (labels.empty() || !machines_with(settings, labels).empty()) return {};
  return node.closest({"runs_on"})
      .reject(fmt::format("No machine of the pool has {}.", join(labels, " and ")),
              "Give one [machines.NAME] with `slots` all of these as `labels`, or ask for less.");
}

}  // namespace superagent::app
