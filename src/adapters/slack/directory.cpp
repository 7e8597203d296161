#include "directory.hpp"

#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"

namespace superagent::slack {
namespace {

constexpr int max_lookups = 10;
constexpr Duration patience = 2s;

}  // namespace

void Directory::learn(const std::set<std::string>& ids, std::function<void()> next) {
  const std::shared_ptr<Wait> wait{new Wait{0, std::move(next), os::Timer{loop_}}};
  waits_.push_back(wait);
  for (const auto& id : ids) {
    if (!workspace_.names.contains(id) && wait->missing < max_lookups) look_up(id, wait);
  }
  wait->deadline.start(patience, [this, &missing = wait->missing] {
    missing = 0;
    go_on();
  });
  go_on();
}

void Directory::look_up(const std::string& id, const std::shared_ptr<Wait>& wait) {
  ++wait->missing;
  api_.read("users.info", {{"user", id}}, [this, id, wait](const Result<Json>& answer) {
    if (answer) {
      const Json& user = member(*answer, "user");
      auto name = string_at(member(user, "profile"), "display_name");
      if (name.empty()) name = string_at(user, "real_name");
      workspace_.names[id] = first_words(name, 80);
    }
    --wait->missing;
    go_on();
  });
}

void Directory::go_on() {
  while (!waits_.empty() && waits_.front()->missing <= 0) {
    const auto wait = std::move(waits_.front());
    waits_.pop_front();
    wait->deadline.cancel();
    wait->next();
  }
}

}  // namespace superagent::slack
