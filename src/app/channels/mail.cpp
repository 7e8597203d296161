#include "superagent/adapters/mail/mail.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "channels/channels.hpp"
#include "config/types.hpp"
#include "superagent/base/text.hpp"
#include "superagent/os/url.hpp"

namespace superagent::app {
namespace {

struct Section {
  mail::Options options;
  SecretName password;
};

// Errors never repeat the address, since it may hold a password.
Spelling server(std::string protocol) {
  return [protocol](std::string_view typed) -> Result<std::string> {
    std::string text = lowercase(trim(typed));
    if (!text.contains("://")) text = protocol + (text.ends_with(":587") ? "://" : "s://") + text;
    if (text.ends_with('/')) text.pop_back();
    const auto colon = text.find("://");
    const std::string scheme = text.substr(0, colon);
    if ((scheme == protocol || scheme == protocol + "s") && os::parse_host(text.substr(colon + 3)))
      return text;
    return refuse("This is not a server's address, or it holds a user or a path.",
                  fmt::format(R"(Write it like "{0}s://{0}.example.com".)", protocol));
  };
}

Result<std::string> mailbox_name(std::string_view typed) {
  const std::string name{trim(typed)};
  const auto is_plain = [](char byte) { return byte >= ' ' && byte < 0x7F; };
  if (!name.empty() && std::ranges::all_of(name, is_plain)) return name;
  return refuse("This is not a mailbox's name.",
                R"(Write it in ASCII, as IMAP lists it: "Entw&APw-rfe" for "Entwürfe".)");
}

Result<std::string> authserv_id(std::string_view typed) {
  std::string id = lowercase(trim(typed));
  if (id.ends_with(';')) id.pop_back();
  if (!id.empty() && id.find_first_of(" \t\r\n;=()\"") == id.npos) return id;
  return refuse("This is not a server's id.",
                "Give the first word of the Authentication-Results header that it adds.");
}

ChannelSetup set_up(const Section& section) {
  return {std::string{mail::source_name}, {section.password}, [section](const Wiring& wiring) {
            mail::Options options = section.options;
            if (options.user.empty()) options.user = options.address;
            options.password = wiring.secret(section.password);
            for (const auto& [name, accounts] : wiring.config.settings.people) {
              for (const Account& account : accounts) {
                if (account.source == mail::source_name)
                  options.people.push_back(lowercase(account.login));
              }
            }
            return mail::make_mail(wiring.loop, std::move(options));
          }};
}

}  // namespace

ChannelKind channels::mail() {
  using Target = Section;
  using namespace types;
  const auto mailbox = spelt("text", mailbox_name);
  auto keys = table<Target>({
      {"address", spelt("mail address", mail::spell_address), required, FIELD(options.address),
       "The agent's own address."},
      {"imap_url", spelt("address", server("imap")), required, FIELD(options.imap_url),
       "`imaps://HOST`, or `imap://HOST` for STARTTLS."},
      {"smtp_url", spelt("address", server("smtp")), required, FIELD(options.smtp_url),
       "`smtps://HOST`, or `smtp://HOST:587` for STARTTLS."},
      {"user", words(), unset, FIELD(options.user), "The login, if it is not the address."},
      {"password_env", secret_name(), R"("MAIL_PASSWORD")", FIELD(password),
       "The variable that holds the password of both servers."},
      {"authserv_id", spelt("text", authserv_id), required, FIELD(options.authserv_id),
       "The first word of the `Authentication-Results` header that your server adds."},
      {"allow", list_of(spelt("mail addresses", mail::spell_address)), "[]", FIELD(options.allow),
       "Who may ask."},
      {"poll_seconds", duration(1s, 0.001, 86'400), "30", FIELD(options.poll_interval),
       "How often the mailbox is checked."},
      {"mailbox", mailbox, R"("INBOX")", FIELD(options.mailbox), "Where mail arrives."},
      {"drafts", mailbox, R"("Drafts")", FIELD(options.drafts),
       "Where replies that may not be sent are saved."},
      {"sent", mailbox, R"("Sent")", FIELD(options.sent), "Where copies of sent mail are kept."},
  });
  return {"mail",
          "The agent's mailbox. See [mail](mail.md).",
          channel_keys(std::move(keys), set_up),
          {{"--mail-address", "address", "The agent's own mail address", mail::spell_address},
           {"--imap-url", "imap_url", "Its IMAP server, such as imaps://HOST", server("imap")},
           {"--smtp-url", "smtp_url", "Its SMTP server, such as smtps://HOST", server("smtp")},
           {"--mail-authserv-id", "authserv_id",
            "The first word of that server's Authentication-Results", authserv_id},
           {"--mail-allow", "allow", "An address that may ask; may be repeated",
            mail::spell_address, true}}};
}

}  // namespace superagent::app
