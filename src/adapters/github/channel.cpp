// The Channel port: comments, replies and reactions on issues and pull requests.

#include <fmt/core.h>

#include "attachments.hpp"
#include "brief.hpp"
#include "items.hpp"
#include "markdown.hpp"
#include "services.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// How far back `find` looks.
constexpr std::size_t latest_comments = 500;

std::int64_t number_of(const Thread& thread) { return number_after(thread.key, "#"); }

// Empty for a review, which cannot be addressed alone.
std::string path_of(const Item& item) {
  switch (item.kind) {
    case ItemKind::issue:
    case ItemKind::event:
      return fmt::format("/issues/{}", item.id);
    case ItemKind::comment:
      return fmt::format("/issues/comments/{}", item.id);
    case ItemKind::review_comment:
      return fmt::format("/pulls/comments/{}", item.id);
    case ItemKind::review:
      break;
  }
  return {};
}

Json body_of(const Post& post) {
  return {{"body", publishable(post.text, post.marker, post.answers)}};
}

Result<std::string> item_made(ItemKind kind, const Reply& reply) {
  const auto id = integer_at(reply.body, "id");
  if (id != 0) return Item{kind, id}.str();
  // gh follows a 301 with a GET, and so gives the list of comments.
  if (reply.body.is_array()) return refuse("The issue was moved to another repository.");
  return fail(ErrorKind::uncertain, "GitHub's answer to a comment names no comment.");
}

class GitHubChannel final : public Channel {
 public:
  explicit GitHubChannel(Services& services) : services_{services}, api_{services.api} {}

  std::optional<Thread> thread_at(const std::string& url) override {
    const Url address = parse_url(url);
    const auto parts = split(address.path, '/');
    if (address.host != web_host(services_.options.api_url) || parts.size() < 4) return {};
    if (parts[2] != "issues" && parts[2] != "pull" && parts[2] != "pulls") return {};
    const RepoPtr repo = services_.repositories.known(parts[0] + "/" + parts[1]);
    const auto number = leading_number(parts[3]);
    if (!repo || number <= 0) return {};
    return repo->thread(number, "",
                        fmt::format("{}://{}/{}/{}/{}", address.scheme, address.host,
                                    repo->current_name, parts[2], number));
  }

  bool has_attachments(const std::string& text) const override {
    return github::has_attachments(text, services_.options.api_url);
  }

  void identify(const std::string& repository, const std::string& sender,
                Done<Role> done) override {
    in(repository, done, [=, this](const RepoPtr& repo) {
      services_.people.identify(repo, Json{{"login", sender}}, done);
    });
  }

  void brief(const Trigger& request, Done<Brief> done) override {
    in(request.thread.repository, done,
       [=, this](const RepoPtr& repo) { read_brief(services_, repo, request, done); });
  }

  void react(const Thread& thread, const std::string& item, Done<> done) override {
    in(thread.repository, done, [=, this](const RepoPtr& repo) {
      auto parsed = Item::parse(item);
      if (!parsed || path_of(*parsed).empty()) return done({});
      if (!api_.dialect().has_review_threads && parsed->kind == ItemKind::review_comment)
        parsed->kind = ItemKind::comment;
      // What was deleted meanwhile needs no reaction.
      Request request = repo->maybe_at(path_of(*parsed) + "/reactions");
      request.urgent = true;
      api_.write("POST", request, {{"content", "eyes"}}, discarding(done));
    });
  }

  void post(const Thread& thread, const Post& post, Done<std::string> done) override {
    in(thread.repository, done, [=, this](const RepoPtr& repo) {
      if (!is_threaded(post)) return comment(*repo, thread, post, done);
      const auto path = fmt::format("/pulls/{}/comments/{}/replies", number_of(thread),
                                    leading_number(post.reply_to));
      api_.write("POST", repo->maybe_at(path), body_of(post),
                 then(done, [=, this](const Reply& reply) {
                   if (reply.ok()) return done(item_made(ItemKind::review_comment, reply));
                   comment(*repo, thread, post, done);  // The review thread is gone.
                 }));
    });
  }

  void find(const Thread& thread, const Post& post,
            Done<std::optional<std::string>> done) override {
    in(thread.repository, done, [=, this](const RepoPtr& repo) {
      search(*repo, thread, ItemKind::comment, post.marker,
             then(done, [=, this](const std::optional<std::string>& item) {
               if (item || !is_threaded(post)) return done(item);
               search(*repo, thread, ItemKind::review_comment, post.marker, done);
             }));
    });
  }

  void edit(const Thread& thread, const std::string& item, const Post& post, Done<> done) override {
    in(thread.repository, done, [=, this](const RepoPtr& repo) {
      const auto parsed = Item::parse(item);
      if (!parsed ||
          (parsed->kind != ItemKind::comment && parsed->kind != ItemKind::review_comment)) {
        return done(refuse("Only a comment can be edited, and " + item + " is none."));
      }
      api_.write("PATCH", repo->at(path_of(*parsed)), body_of(post), discarding(done));
    });
  }

 private:
  template <class T, class Next>
  void in(const std::string& repository, const Done<T>& done, Next next) {
    services_.repositories.open(repository, then(done, std::move(next)));
  }

  bool is_threaded(const Post& post) const {
    return !post.reply_to.empty() && api_.dialect().has_review_threads;
  }

  void comment(const Repo& repo, const Thread& thread, const Post& post,
               const Done<std::string>& done) {
    api_.write(
        "POST", repo.at(fmt::format("/issues/{}/comments", number_of(thread))), body_of(post),
        then(done, [done](const Reply& reply) { done(item_made(ItemKind::comment, reply)); }));
  }

  void search(const Repo& repo, const Thread& thread, ItemKind kind, const std::string& marker,
              const Done<std::optional<std::string>>& done) {
    const auto path = fmt::format("/{}/{}/comments", kind == ItemKind::comment ? "issues" : "pulls",
                                  number_of(thread));
    api_.get_tail(repo.maybe_at(path), latest_comments, then(done, [=, this](const Reply& reply) {
                    for (const Json& comment : reply.body) {
                      if (!services_.people.is_self(member(comment, "user"))) continue;
                      if (!has_marker(string_at(comment, "body"), marker)) continue;
                      return done(Item{kind, integer_at(comment, "id")}.str());
                    }
                    done(std::nullopt);
                  }));
  }

  Services& services_;
  Api& api_;
};

}  // namespace

std::unique_ptr<Channel> make_channel(Services& services) {
  return std::make_unique<GitHubChannel>(services);
}

}  // namespace superagent::github
