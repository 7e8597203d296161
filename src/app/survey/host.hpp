#pragma once

#include <map>

#include "project.hpp"

// Questions to the operator's machine. They block.
namespace superagent::survey {

// Empty if unset.
std::string variable(const char* name);
std::filesystem::path home();

// What a tool prints, trimmed; empty if it fails. It runs outside the repository, whose files could
// otherwise make it run a program of theirs.
std::string ask(Words arguments, std::map<std::string, std::string> env = {},
                std::string input = {});

// Both of its outputs, however it ends.
std::string ask_all(Words arguments, std::map<std::string, std::string> env = {});

// Where the file behind a program in PATH is. Empty if there is none.
std::filesystem::path real_program(const std::string& name);

// The body of a quick, successful GET; else empty.
std::string download(const std::string& url);

}  // namespace superagent::survey
