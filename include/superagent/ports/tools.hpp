#pragma once

#include <functional>
#include <string>
#include <vector>

#include "superagent/ports/model.hpp"

namespace superagent {

// What decides which tools a ticket has.
struct ToolUser {
  std::string repository;  // Empty if it has none.
  bool unasked = false;    // Nobody who may ask has asked for it, so a stranger may be behind it.
};

struct ToolRequest {
  EffectId id;
  ToolUser user;
  std::string name;
  std::string arguments;  // A JSON object.
  std::size_t room = 0;   // About the most that the reply's text may take.
};

struct ToolReply {
  std::string text;  // Starts with "error:" if the tool says that it failed.
  std::vector<Image> images;
};

// The operator's tool servers. Their tools are named SERVER__TOOL.
class Tools {
 public:
  virtual ~Tools() = default;

  // The same each time, unless a server changes its tools.
  virtual std::vector<ToolSpec> offered(const ToolUser& user) const = 0;
  // Comes ahead of each model request. True if `offered` is about to grow: then `resume` runs
  // within seconds, and from then on this is false.
  virtual bool await_lists(const ToolUser& user, std::function<void()> resume) = 0;

  // Refuses a tool that is not offered to the user. An error of any kind ends the call, which is
  // never tried again.
  virtual void call(const ToolRequest& request, Done<ToolReply> done) = 0;
  // The calls that have not ended.
  virtual std::vector<EffectId> under_way() const = 0;
  // Tells the server to stop. The call's `done` never runs.
  virtual void cancel(EffectId id) = 0;
};

}  // namespace superagent
