#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/base/json_fwd.hpp"
#include "superagent/domain/ids.hpp"

namespace superagent::app {

// Turns repeated looks at a ticket into events, each given once:
//   {type: "message", id, at, from, text, calls?, subagent?: its job}
//   {type: "output", job, text}   whole lines, of a job that was seen running
//   {type: "job", ...}   that job's end
//   {type: "ticket", id, name, state, reason?, detail?}
class Follower {
 public:
  using Ask = std::function<Result<Json>(std::string_view operation, const Json& arguments)>;
  using Sink = std::function<void(const Json& event)>;

  // Begins with the last few messages, or with all if `from_start`.
  Follower(std::string ticket, bool from_start, Ask ask, Sink sink);

  // Says whether the ticket is still open. Output that cannot be had now comes later.
  Result<bool> catch_up();

 private:
  struct Cursor {
    std::string subagent;
    std::string after;  // Empty until the first messages are known.
    bool ended = false;
  };
  using Messages = std::map<MessageId, Json>;

  Result<> find_jobs();
  // Gives the ticket.
  Result<Json> read_messages(const std::string& session, Cursor& cursor, Messages& messages);
  void pass_output(const std::string& job, bool to_the_end);

  std::string ticket_;
  bool from_start_;
  Ask ask_;
  Sink sink_;
  bool begun_ = false;
  Cursor worker_;
  std::map<std::string, Cursor> subagents_;      // By session.
  std::map<std::string, std::int64_t> offsets_;  // Of the jobs that were seen running.
  JobId newest_job_;
  std::string state_;
};

// The JSON objects that a message holds, one a line: a user's inputs, or a tool's job.
std::vector<Json> objects_in(const Json& message);

}  // namespace superagent::app
