#include <unistd.h>

#include <cstdlib>

#include "modes.hpp"
#include "superagent/wire/frame.hpp"
#include "system.hpp"

int main(int count, char** arguments) {
  using namespace superagent;
  const std::string_view mode = count > 1 ? arguments[1] : "";
  if (count == 1 && !::isatty(STDIN_FILENO)) hand::launch();
  if (mode == "serve" && count == 4) hand::serve(std::atoi(arguments[2]), std::atoi(arguments[3]));
  if (mode == "file") return hand::serve_file_call();
  if (mode == "--version") {
    return hand::write_all(STDOUT_FILENO, std::string{wire::version} + "\n") ? 0 : 1;
  }
  hand::write_all(STDERR_FILENO,
                  "superagent-hand runs a workspace's sandbox. superagent starts it and speaks to "
                  "it over standard input and output.\n");
  return 2;
}
