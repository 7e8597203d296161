#include "signing_key.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"
#include "superagent/os/process.hpp"

namespace superagent::github {
namespace {

// Without its comment.
std::vector<std::string> key_in(std::string_view line) {
  auto words = split(trim(line), ' ');
  words.resize(2);
  return words;
}

void look_up(Services& services, const std::string& public_key, const Done<std::string>& done) {
  const std::string login = services.repositories.identity().login;
  services.api.get_all(
      {.url = "/users/" + login + "/ssh_signing_keys", .tolerate = {404}},
      then(done, [=](const Reply& keys) {
        if (!keys.ok()) return done("not compared, since this server lists no signing keys");
        const auto is_ours = [&](const Json& one) {
          return key_in(string_at(one, "key")) == key_in(public_key);
        };
        if (std::ranges::any_of(keys.body, is_ours)) return done("it is one of " + login + "'s");
        done(fail(
            ErrorKind::needs_operator,
            fmt::format("It is no signing key of {}, so commits will show as unverified.", login),
            "Add its public half to that account's SSH keys, with the type \"Signing Key\"."));
      }));
}

}  // namespace

void check_signing_key(Services& services, const Done<std::string>& done) {
  os::run(
      services.loop,
      {.arguments = {"ssh-keygen", "-y", "-P", "", "-f", services.options.signing_key}}, {},
      services.lifetime.guard(then(done, [&services, done](const os::Exit& exit) {
        if (exit.ok()) return look_up(services, exit.output, done);
        done(fail(ErrorKind::needs_operator, "It cannot be read: " + first_words(exit.errors, 300),
                  "Set signing_key to an SSH private key that has no passphrase."));
      })));
}

}  // namespace superagent::github
