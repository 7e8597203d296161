#pragma once

#include "draft.hpp"

// Which version of a language a project wants, and where this machine has it.
namespace superagent::survey {

enum class Language { node, python, rust, go, java, ruby };

// The program of an installed version that the project accepts, by preference `usual`. If there is
// none, gives `usual` and tells the draft which image has one. `image` replaces the language's own,
// and has "{}" for the version.
std::filesystem::path choose_runtime(Language language, const std::filesystem::path& usual,
                                     const Project& project, Draft& draft,
                                     const char* image = nullptr);

}  // namespace superagent::survey
