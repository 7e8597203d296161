#pragma once

#include <string>
#include <vector>

#include "core/attempt.hpp"

// The step of `publish` in which a reviewer with a fresh context judges a change, before its pull
// request opens. To the worker's session the reviewer is a job.
namespace superagent::engine {

// Goes on from a tested publication.
Next take_second_look(Context& context, CallRef call, const Publication& publication);

// Each ends the reviewer's work, unless that has ended already.
void file_findings(Context& context, SessionId reviewer, const std::vector<std::string>& findings);
// `why` follows "not reviewed, since".
void skip_review(Context& context, SessionId reviewer, const std::string& why);

}  // namespace superagent::engine
