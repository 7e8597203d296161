#include "facts.hpp"

namespace superagent::machine {

void find_facts(WorkspaceRuntime&, const std::string&, Done<WorkspaceFacts> done) {
  done(WorkspaceFacts{.path = wire::tree_path});
}

}  // namespace superagent::machine
