#pragma once

#include <string>
#include <vector>

namespace superagent::proxy {

// Overwrites a secret with asterisks, keeping every length: as it is, as in a URL and as in JSON.
class Masker {
 public:
  explicit Masker(const std::string& secret);

  void mask(std::string& text) const;

  // For a stream: what can be passed on now. An empty `piece` ends it and yields the rest.
  std::string pass(std::string_view piece);

 private:
  std::vector<std::string> forms_;
  std::size_t longest_ = 0;
  std::string held_;
};

}  // namespace superagent::proxy
