#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace superagent::llm {

// Top-level members of a request, with their values as JSON.
using Members = std::map<std::string, std::string>;

// Writes JSON straight to text, which for a long history is several times faster than a tree.
class BodyWriter {
 public:
  BodyWriter();
  ~BodyWriter();

  // `fill` writes what is inside.
  void object(const auto& fill) {
    open_object();
    fill();
    close_object();
  }
  void object(std::string_view name, const auto& fill) {
    key(name);
    object(fill);
  }
  void array(std::string_view name, const auto& fill) {
    key(name);
    open_array();
    fill();
    close_array();
  }

  // Invalid UTF-8 is replaced.
  void text(std::string_view name, std::string_view value);
  void json(std::string_view name, std::string_view value);
  void element(std::string_view json);
  // `defaults`, except where `overrides` differ.
  void members(Members defaults, const Members& overrides);

  std::string take();

 private:
  void key(std::string_view name);
  void open_object();
  void close_object();
  void open_array();
  void close_array();

  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace superagent::llm
