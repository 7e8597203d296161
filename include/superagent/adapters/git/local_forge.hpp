#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "superagent/adapters/git/mirrors.hpp"

namespace superagent::git {

// Delivers work as a branch of a repository on this machine, and leaves its working tree alone.
// `repositories` maps each name to its path.
std::unique_ptr<Forge> make_local_forge(os::Loop& loop, Mirrors& mirrors,
                                        std::map<std::string, std::filesystem::path> repositories);

}  // namespace superagent::git
