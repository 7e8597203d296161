#include "masker.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <set>
#include <utility>

namespace superagent::proxy {

Masker::Masker(const std::string& secret) {
  using boost::algorithm::replace_all_copy;
  const std::string in_url = boost::urls::encode(secret, boost::urls::unreserved_chars);
  const std::string in_json =
      replace_all_copy(replace_all_copy(secret, "\\", "\\\\"), "\"", "\\\"");
  for (const std::string& form : std::set{secret, in_url, replace_all_copy(in_url, "%2F", "/"),
                                          in_json, replace_all_copy(in_json, "/", "\\/")}) {
    forms_.push_back(form);
    longest_ = std::max(longest_, form.size());
  }
}

void Masker::mask(std::string& text) const {
  for (const std::string& form : forms_) {
    for (auto at = text.find(form); at != text.npos; at = text.find(form, at + form.size())) {
      text.replace(at, form.size(), form.size(), '*');
    }
  }
}

// What is held back must not depend on whether it resembles the secret, or a client could guess the
// secret letter by letter. Whole lines go at once, so event streams are not delayed.
std::string Masker::pass(std::string_view piece) {
  std::string text = std::exchange(held_, {}).append(piece);
  if (piece.empty()) return text;
  mask(text);
  const std::size_t open_line = text.size() - (text.rfind('\n') + 1);
  const std::size_t ready = text.size() - std::min(open_line, longest_ - 1);
  held_ = text.substr(ready);
  text.resize(ready);
  return text;
}

}  // namespace superagent::proxy
