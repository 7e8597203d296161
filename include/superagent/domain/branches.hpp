#pragma once

#include <map>
#include <string>
#include <string_view>

#include "superagent/domain/ids.hpp"

namespace superagent {

// Their tips, by name.
using Branches = std::map<std::string, std::string>;

// By the rules of git-check-ref-format(1).
bool is_branch_name(std::string_view name);

// `wish` if git can create that beside `branches`, else a name like it. Names are paths, so `agent`
// rules out `agent/fix`, and the other way round.
std::string free_branch(std::string wish, TicketId ticket, const Branches& branches);

// The branch that someone means by `name`: "origin/main", or "1.5" for the only "release/1.5".
// Empty if there is none.
std::string find_branch(std::string_view name, const Branches& branches);

// What a message says about rewriting a branch's history.
enum class RewriteWish { none, asked, declined };
// It is `asked` only if a sentence of the writer's own tells the reader to rebase, squash or the
// like.
RewriteWish rewrite_wish(std::string_view text);

}  // namespace superagent
