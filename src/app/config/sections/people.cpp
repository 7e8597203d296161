#include <fmt/core.h>

#include "config/sections.hpp"
#include "config/spelling.hpp"
#include "config/types.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app {
namespace {

using People = std::map<std::string, std::vector<Account>>;

// Each of `node`'s texts is a login at `source`, or "source:login" if none is given.
Result<> read_accounts(const Node& node, const std::string& source,
                       std::vector<Account>& accounts) {
  std::vector<std::string> texts;
  if (auto read = list_of(types::words()).read(node, texts); !read) return read;
  for (const auto& text : texts) {
    const auto colon = text.find(':');
    if (source.empty() && colon == text.npos) {
      return node.reject(fmt::format("{} does not say where it is.", in_quotes(clip(text, 100))),
                         R"(Write it like "github:mona" or "slack:U0123".)");
    }
    const auto account = source.empty() ? account_of(text.substr(0, colon), text.substr(colon + 1))
                                        : account_of(source, text);
    if (!account) return node.reject(account.error());
    accounts.push_back(*account);
  }
  return {};
}

Result<> read_person(const Node& node, std::vector<Account>& accounts) {
  if (node.kind != NodeKind::table) return read_accounts(node, "", accounts);
  for (const Node& child : node.children) {
    if (auto read = read_accounts(child, child.key, accounts); !read) return read;
  }
  return {};
}

Result<> check_one_owner_each(const Node& node, People& people) {
  std::map<std::string, std::string> owners;
  for (const auto& [name, accounts] : people) {
    for (const Account& account : accounts) {
      const auto spelt = account.source + ":" + account.login;
      const auto& owner = owners.emplace(lowercase(spelt), name).first->second;
      if (owner == name) continue;
      return node.closest({name}).reject(fmt::format("{} also belongs to {}.", spelt, owner),
                                         "Keep it under one person.");
    }
  }
  return {};
}

}  // namespace

Result<Account> account_of(std::string_view source, std::string_view login) {
  const auto name = types::one_of({"github", "slack", "feishu", "mail"})(source);
  if (!name) return std::unexpected{name.error()};
  if (*name == "github") {
    const auto spelt = spell::login(login);
    if (!spelt) return std::unexpected{spelt.error()};
    return Account{*name, *spelt};
  }
  login = trim(login);
  if (login.empty() || login.find_first_of(" \t\n:") != login.npos) {
    return refuse("This is not an account.", "Give the user's id in a chat, or a mail address.");
  }
  return Account{*name, std::string{login}};
}

Type<People> sections::people() {
  const Type<std::vector<Account>> person{{.name = "accounts"}, read_person};
  return then(map_of("NAME", spell::name, person), check_one_owner_each);
}

}  // namespace superagent::app
