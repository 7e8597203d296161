#pragma once

#include "core/context.hpp"

// Lessons from reviews reach workers and reviewers as a repository's instructions do.
namespace superagent::engine {

// Those that the ticket's readers may see. Each has its memory's id for a path.
std::vector<InstructionFile> lessons_for(Context& context, const Ticket& ticket);
// So that those among the instructions with these `paths` do not lapse.
void note_lessons_used(Context& context, const std::vector<std::string>& paths);

}  // namespace superagent::engine
