#pragma once

#include <string>

#include "core/context.hpp"

// The pull requests of one request over several repositories name one another, as far as each one's
// readers may know of the other.
namespace superagent::engine {

// For the footer of the ticket's pull request.
std::vector<std::string> links_of(Context& context, const Ticket& ticket);
// Once one of them has been opened.
void link_pulls(Context& context, const Ticket& ticket);

// Refuses `text` if it names a repository of the request that the ticket's readers may not see.
Result<> check_discretion(Context& context, const Ticket& ticket, const std::string& text);

}  // namespace superagent::engine
