// An image may have no shell or git, and any C library. So a few of the host's programs are there
// too. Each is a link to the hand, which starts it with the host's own loader and libraries.
#pragma once

#include <string>
#include <vector>

namespace superagent::hand {

// The words with which bubblewrap puts them in wire::programs_path.
std::vector<std::string> show_host_programs();

// Returns only if the hand was not started through one of those links.
void become_host_program(char** arguments);

}  // namespace superagent::hand
