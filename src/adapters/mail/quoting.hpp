#pragma once

#include <string>
#include <string_view>

namespace superagent::mail {

struct Words {
  std::string own;   // What the sender wrote this time.
  std::string rest;  // Quoted and forwarded text, and the signature.
};

Words separate(std::string_view text);

// Joins the lines that format=flowed broke.
std::string unflow(std::string_view text, bool delete_space);

}  // namespace superagent::mail
