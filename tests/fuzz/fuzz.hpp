#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace superagent::fuzz {

// Each target defines this.
void try_input(std::string_view input);

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "Broken: %s\n", rule);
  std::abort();
}

// Gives `take` the input in pieces of 1 to 13 bytes.
template <class Take>
void in_pieces(std::string_view input, Take take) {
  for (std::size_t at = 0, size = 1; at < input.size(); at += size, size = size % 13 + 1) {
    take(input.substr(at, size));
  }
}

}  // namespace superagent::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  superagent::fuzz::try_input({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
