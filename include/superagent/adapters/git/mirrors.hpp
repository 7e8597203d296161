#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "superagent/os/process.hpp"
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
  virtual void find_reverts(const Remote& remote, const std::string& branch, Time since,
                            Done<std::vector<CommitMessage>> done) = 0;
};

// git in a bare repository. It sees none of the operator's git settings, so its output always has
// the same form.
os::Command mirror_command(const std::filesystem::path& mirror, std::vector<std::string> arguments);

std::unique_ptr<Mirrors> make_mirrors(os::Loop& loop, std::filesystem::path directory);

}  // namespace superagent::git
