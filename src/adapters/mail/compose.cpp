#include "compose.hpp"

#include "gmime.hpp"
#include "superagent/base/text.hpp"

namespace superagent::mail {

std::string compose(const Outgoing& mail) {
  start_gmime();
  const Owned<GMimeMessage> message{g_mime_message_new(true)};
  GMimeObject* object = GMIME_OBJECT(message.get());
  g_mime_message_add_mailbox(message.get(), GMIME_ADDRESS_TYPE_FROM, nullptr, mail.from.c_str());
  if (!mail.to.empty())
    g_mime_message_add_mailbox(message.get(), GMIME_ADDRESS_TYPE_TO, nullptr, mail.to.c_str());
  g_mime_message_set_subject(message.get(), first_words(valid_utf8(mail.subject), 300).c_str(),
                             "utf-8");
  g_mime_message_set_message_id(message.get(), mail.id.c_str());
  const std::unique_ptr<GDateTime, void (*)(GDateTime*)> now{g_date_time_new_now_utc(),
                                                             g_date_time_unref};
  g_mime_message_set_date(message.get(), now.get());
  if (!mail.references.empty()) {
    g_mime_object_set_header(object, "In-Reply-To", ("<" + mail.references.back() + ">").c_str(),
                             nullptr);
    g_mime_object_set_header(object, "References",
                             ("<" + join(mail.references, "> <") + ">").c_str(), nullptr);
  }
  if (mail.automatic) {
    g_mime_object_set_header(object, "Auto-Submitted", "auto-replied", nullptr);
    g_mime_object_set_header(object, "X-Auto-Response-Suppress", "All", nullptr);
  }

  std::string text = valid_utf8(mail.text) + "\n";
  std::erase_if(text, [](char byte) { return byte == '\r' || byte == '\0'; });
  const Owned<GMimeStream> stream{g_mime_stream_mem_new_with_buffer(text.data(), text.size())};
  const Owned<GMimeDataWrapper> content{
      g_mime_data_wrapper_new_with_stream(stream.get(), GMIME_CONTENT_ENCODING_DEFAULT)};
  const Owned<GMimeTextPart> body{g_mime_text_part_new_with_subtype("plain")};
  g_mime_text_part_set_charset(body.get(), "utf-8");
  g_mime_part_set_content(GMIME_PART(body.get()), content.get());
  g_mime_part_set_content_encoding(GMIME_PART(body.get()), GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
  g_mime_message_set_mime_part(message.get(), GMIME_OBJECT(body.get()));

  const std::unique_ptr<GMimeFormatOptions, void (*)(GMimeFormatOptions*)> format{
      g_mime_format_options_new(), g_mime_format_options_free};
  g_mime_format_options_set_newline_format(format.get(), GMIME_NEWLINE_FORMAT_DOS);
  return taken(g_mime_object_to_string(object, format.get()));
}

}  // namespace superagent::mail
