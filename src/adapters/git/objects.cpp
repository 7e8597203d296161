#include "objects.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "superagent/base/text.hpp"

namespace superagent::git {

std::vector<Object> objects_in(std::string_view output, bool with_content) {
  std::vector<Object> objects;
  while (output.contains('\n')) {
    const std::string_view line = output.substr(0, output.find('\n'));
    output.remove_prefix(line.size() + 1);
    Object& object = objects.emplace_back();
    if (line.ends_with(" missing") || line.ends_with(" submodule")) continue;
    const auto words = split(line, ' ');
    object.size = std::stoull(words.back());
    // Anything else is a link that leads nowhere, followed by its name or target.
    const bool exists = words.size() == 3;
    if (exists) object = {words[0], words[1], object.size};
    if (exists && !with_content) continue;
    object.content = output.substr(0, object.size);
    output.remove_prefix(std::min(object.size + 1, output.size()));
  }
  return objects;
}

std::string plain_text(std::string_view bytes, std::size_t max_bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return clip(boost::replace_all_copy(valid_utf8(bytes.substr(0, 4 * max_bytes)), "\r\n", "\n"),
              max_bytes);
}

}  // namespace superagent::git
