#include "gmime.hpp"

#include <algorithm>

#include "superagent/adapters/mail/mail.hpp"
#include "superagent/base/text.hpp"

namespace superagent::mail {
namespace {

constexpr std::size_t max_address_bytes = 254;

bool is_plain(std::string_view address) {
  const auto is_special = [](unsigned char byte) {
    return byte <= ' ' || byte == 0x7F || std::string_view{R"("(),:;<>[\])"}.contains(byte);
  };
  return address.size() <= max_address_bytes && std::ranges::count(address, '@') == 1 &&
         !address.starts_with('@') && !address.ends_with('@') &&
         std::ranges::none_of(address, is_special) && valid_utf8(address) == address;
}

}  // namespace

void start_gmime() { [[maybe_unused]] static const bool once = (g_mime_init(), true); }

std::string borrowed(const char* text) { return text ? text : ""; }

std::string taken(char* text) {
  return borrowed(std::unique_ptr<char, void (*)(void*)>{text, g_free}.get());
}

std::vector<std::string> addresses_in(InternetAddressList* list) {
  std::vector<std::string> addresses;
  for (int index = 0; list && index < internet_address_list_length(list); ++index) {
    InternetAddress* entry = internet_address_list_get_address(list, index);
    std::string address;
    if (INTERNET_ADDRESS_IS_MAILBOX(entry))
      address = borrowed(internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(entry)));
    addresses.push_back(is_plain(address) ? lowercase(address) : "");
  }
  return addresses;
}

Result<std::string> spell_address(std::string_view typed) {
  const std::string text = lowercase(trim(typed));
  // GMime takes milliseconds to start, and each command reads the config.
  if (is_plain(text) && std::ranges::all_of(text, isascii) && !text.starts_with("*@")) return text;
  start_gmime();
  const Owned<InternetAddressList> list{internet_address_list_parse(nullptr, text.c_str())};
  const auto addresses = addresses_in(list.get());
  if (addresses.size() == 1 && !addresses[0].empty() && !addresses[0].starts_with("*@"))
    return addresses[0];
  return refuse("This is not one mail address.", R"(Write it like "mona@example.com".)");
}

}  // namespace superagent::mail
