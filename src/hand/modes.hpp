#pragma once

namespace superagent::hand {

// Greets the daemon, reads its Setup and becomes bubblewrap, which starts `serve` inside.
[[noreturn]] void launch();

// Process 1 of a sandbox: serves the daemon until it hangs up.
[[noreturn]] void serve(int setup_descriptor, int locksmith_descriptor);

// Carries out the FileCall on standard input, as one more job. Gives a FileStatus.
int serve_file_call();

}  // namespace superagent::hand
