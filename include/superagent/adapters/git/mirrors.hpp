#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "superagent/os/loop.hpp"
#include "superagent/ports/forge.hpp"

namespace superagent::git {

struct Remote {
  std::string repository;
  std::string url;  // Or a local path.
  std::string default_branch;
  std::string token;  // Optional. Never written to disk or to a command line.
  std::string author_name;
  std::string author_email;
  std::string signing_key;    // Optional: the path of an SSH private key.
  bool is_anonymous = false;  // Not even the operator's own logins are offered.
};

// One bare mirror per repository. These calls keep the promises of their namesakes in Forge.
class Mirrors {
 public:
  virtual ~Mirrors() = default;

  virtual void checkout(const Remote& remote, const CheckoutRequest& request,
                        Done<Checkout> done) = 0;
  virtual void admit(const Remote& remote, const Candidate& candidate, Done<Admission> done) = 0;
  virtual void show_commits(const Remote& remote, const std::string& commit,
                            Done<std::string> done) = 0;
  virtual void show_change(const Remote& remote, const std::string& commit,
                           const std::string& base_branch, Done<Change> done) = 0;
  virtual void push(const Remote& remote, const Admission& admitted, Done<> done) = 0;
};

std::unique_ptr<Mirrors> make_mirrors(os::Loop& loop, std::filesystem::path directory);

}  // namespace superagent::git
