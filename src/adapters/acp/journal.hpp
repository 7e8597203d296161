#pragma once

#include <map>
#include <string>

#include "superagent/base/json_fwd.hpp"

namespace superagent::acp {

// Turns an agent's `session/update`s into text for the transcript. What it holds is bounded.
class Journal {
 public:
  void note(const Json& update);

  // The record has the agent's own tool calls, and the words that led up to them.
  bool has_record() const { return !record_.empty(); }
  std::string take_record();

  // Those since its last tool call.
  std::string take_words();
  void record_words();

 private:
  struct Call {
    std::string title;
    std::string input;
    std::string output;
    bool announced = false;
  };

  void note_call(const Json& update);
  void record(const std::string& text);

  std::string words_;
  std::string record_;
  std::map<std::string, Call> calls_;  // Unfinished ones, by id.
};

}  // namespace superagent::acp
