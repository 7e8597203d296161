#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/attempt.hpp"
#include "superagent/ports/forge_reader.hpp"

// How models and people name things on a forge, and who may see them.
namespace superagent::engine {

// Null if the repository is not configured, or its forge has no issues.
const ForgeReader* reader_of(Context& context, const std::string& repository);

// What `#12` refers to: the repository of `thread`, or else the only one that its readers may see.
std::string home_of(Context& context, ThreadId thread);
// The ticket's own repository, if it has one.
std::string home_of(Context& context, const Ticket& ticket);

// `#12`, `owner/repo#12` or an address; also `#12/files`, `releases` and `owner/repo/releases`.
// Refuses with `unseen` what is in no configured repository. It does not check who may see it.
Result<Target> parse_target(Context& context, std::string_view text, const std::string& home);

// The one answer for what does not exist and for what may not be seen.
std::unexpected<Error> unseen(std::string_view target);

enum class Access { none, if_allowed_there, granted };

// Whether `repository` may be shown to `readers` on behalf of `request`.
Access access_to(Context& context, const TriggerRecord& request, const std::string& readers,
                 const std::string& repository);
Access access_to(Context& context, const Ticket& ticket, const std::string& repository);
// Settles `access`, asking the forge about the sender of `request` if it must. May call `done` at
// once.
void confirm_access(Context& context, const Attempt& attempt, Access access,
                    const TriggerRecord& request, const std::string& repository,
                    const Done<bool>& done);

}  // namespace superagent::engine
