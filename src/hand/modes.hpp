// The entry points that main.cpp chooses between.
#pragma once

#include <functional>

#include "options.hpp"

namespace superagent::hand {

// Greets the daemon and reads its Setup, which must ask for `role`.
wire::Setup greet(wire::Role role);

// Becomes bubblewrap, which starts `serve` inside. All of `setup` is taken as it is.
[[noreturn]] void launch(const wire::Setup& setup, const Options& options = {});

// Process 1 of a sandbox: serves the daemon until it hangs up.
[[noreturn]] void serve(int setup_descriptor, int socket_helper_descriptor);

// The same with no sandbox. Each request passes through `adapt`.
using Adapt = std::function<void(wire::Run&)>;
[[noreturn]] void serve_outside(const wire::Setup& setup, Adapt adapt);

// On someone's own computer.
[[noreturn]] void share_folder(const Options& options);

// On a pool machine. Each chore is this program again, with `command_line`, "--" and its words.
[[noreturn]] void serve_pool(const Options& options, const std::vector<std::string>& command_line);
[[noreturn]] void do_chore(const Options& options);

// On an instance; see wire/instance.hpp.
int install_for_instance(const std::string& folder);
[[noreturn]] void init_instance(const std::vector<std::string>& addresses);
[[noreturn]] void serve_instance();
[[noreturn]] void serve_instance_jobs();
// Prints a number that changes whenever a file below the present folder does.
int print_fingerprint();

// What jobs have as /etc/gitconfig.
std::string system_git_config(const wire::Setup& setup, bool with_lfs);

// Runs `command` and ends as it does. If it succeeds, its inputs are saved where they can be known.
[[noreturn]] void trace(const std::vector<std::string>& command);
// Whether the saved inputs are as they were, given on standard input how the commit differs.
bool has_same_inputs(bool is_same_commit);

// Carries out the FileCall on standard input, as one more job. Gives a FileStatus.
int serve_file_call();
// The shell command `apply_patch`, whose patch is its argument or else its standard input.
int serve_patch_command(const std::vector<std::string>& arguments);

}  // namespace superagent::hand
