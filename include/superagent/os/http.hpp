#pragma once

#include <map>
#include <string>

namespace superagent::os {

// Names are in lower case when received. Repeated headers are joined with ", ".
using Headers = std::map<std::string, std::string>;

struct HttpResponse {
  int status = 200;
  Headers headers;
  std::string body;

  // Empty if absent.
  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string{} : found->second;
  }
};

}  // namespace superagent::os
