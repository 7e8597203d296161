// The fake forge as models read it: a thread is one page, and a search finds plain words.
#include <fmt/core.h>

#include <algorithm>

#include "fakes/forge.hpp"
#include "superagent/base/text.hpp"
#include "superagent/ports/forge_reader.hpp"

namespace superagent::testing {

class FakeReader final : public ForgeReader {
 public:
  FakeReader(Timeline& timeline, FakeChannel& channel) : timeline_{timeline}, channel_{channel} {}

  std::optional<Target> target_at(const std::string& url) const override {
    const auto thread = channel_.thread_at(url);
    const auto parts = split(thread ? thread->key : "", '#');
    if (parts.size() != 2) return std::nullopt;
    return Target{thread->repository, std::atoi(parts[1].c_str())};
  }

  std::optional<Thread> thread_of(const std::string& repository, int number) const override {
    Thread thread = channel_.thread(fmt::format("{}#{}", repository, number));
    if (thread.repository.empty()) return std::nullopt;
    return thread;
  }

  void view(const Target& target, const PageWish&, Done<std::optional<ForgePage>> done) override {
    const auto act = [this, target]() -> std::optional<ForgePage> {
      ForgePage page;
      for (const Note& note :
           channel_.notes_of(fmt::format("{}#{}", target.repository, target.number))) {
        page.entries.push_back({"comment", note, target.number});
      }
      if (page.entries.empty() || !target.part.empty()) return std::nullopt;
      return page;
    };
    timeline_.call<std::optional<ForgePage>>("view", act, std::move(done));
  }

  void list(const std::string& repository, const std::vector<SearchTerm>& terms, const PageWish&,
            Done<ForgePage> done) override {
    const auto act = [this, repository, terms] {
      std::set<std::string> keys;
      for (const Trigger& event : channel_.events) {
        if (event.thread.repository == repository) keys.insert(event.thread.key);
      }
      ForgePage page;
      for (const std::string& key : keys) {
        const auto notes = channel_.notes_of(key);
        const auto fits = [&](const SearchTerm& term) {
          return !term.qualifier.empty() || notes.front().text.contains(term.value) != term.negated;
        };
        if (!notes.empty() && std::ranges::all_of(terms, fits))
          page.entries.push_back({key, notes.front()});
      }
      page.footer = fmt::format("{} found.", page.entries.size());
      return page;
    };
    timeline_.call<ForgePage>("list", act, std::move(done));
  }

 private:
  Timeline& timeline_;
  FakeChannel& channel_;
};

ForgeReader* FakeForge::reader() {
  if (!reader_) reader_ = std::make_shared<FakeReader>(timeline_, channel_);
  return reader_.get();
}

}  // namespace superagent::testing
