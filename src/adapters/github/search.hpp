#pragma once

#include <vector>

#include "services.hpp"
#include "superagent/ports/forge_reader.hpp"

namespace superagent::github {

void search(Services& services, const RepoPtr& repo, std::vector<SearchTerm> terms,
            const PageWish& wish, const Done<ForgePage>& done);

// For a server with no search of GitHub's kind: whether `issue` fits a term that has a qualifier.
// Nothing if the term is not understood.
std::optional<bool> fits(const Json& issue, const SearchTerm& term);

}  // namespace superagent::github
