// The ForgeReader port: what an address names, and which view shows it.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "attachments.hpp"
#include "pages.hpp"
#include "search.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

// The message that the end of an address points to, or "".
std::string item_at(std::string_view url) {
  for (const auto& [anchor, kind] : {std::pair{"#issuecomment-", ItemKind::comment},
                                     {"#pullrequestreview-", ItemKind::review},
                                     {"#discussion_r", ItemKind::review_comment},
                                     {"#r", ItemKind::review_comment}}) {
    if (const auto id = number_after(url, anchor); id > 0) return Item{kind, id}.str();
  }
  return {};
}

void view_in_thread(const Viewing& viewing, const std::vector<std::string>& parts) {
  if (parts.empty()) return view_thread(viewing);
  const std::string& part = parts.front();
  if (Item::parse(part)) return view_message(viewing);
  if (part == "files" || part == "diff" || part == "changes") return view_diff(viewing);
  if (part == "checks") return view_pull_checks(viewing);
  if (part == "commits")
    return parts.size() > 1 ? view_commit(viewing, parts[1]) : view_pull_commits(viewing);
  if (part == "comments" || part == "reviews") return view_thread(viewing);
  viewing.not_found();
}

void view_in_repository(const Viewing& viewing, const std::vector<std::string>& parts) {
  const std::string& path = viewing.target.part;
  const auto after = [&](std::string_view start) {
    return path.starts_with(start) ? path.substr(start.size()) : "";
  };
  const auto job = std::max(number_after("/" + path, "/job/"), number_after(path, "actions/jobs/"));
  if (job > 0) return view_log(viewing, job);
  if (const auto id = leading_number(after("actions/runs/")); id > 0) return view_run(viewing, id);
  if (const auto id = leading_number(after("runs/")); id > 0) return view_check_run(viewing, id);
  if (const auto name = after("checks/"); !name.empty()) return view_checks(viewing, name);
  if (parts.size() == 3 && parts[0] == "commit" && parts[2] == "checks")
    return view_checks(viewing, parts[1]);
  if (const auto name = after("commit/"); !name.empty()) return view_commit(viewing, name);
  if (path == "commits" || path.starts_with("commits/"))
    return view_commits(viewing, after("commits/"));
  if (const auto range = after("compare/"); !range.empty()) return view_comparison(viewing, range);
  if (path == "releases") return view_releases(viewing);
  if (path == "releases/latest") return view_release(viewing, "latest");
  if (const auto tag = after("releases/tag/"); !tag.empty())
    return view_release(viewing, "tags/" + url_encoded(tag));
  if (path == "labels") return view_labels(viewing);
  if (path.size() >= 7 && path.find_first_not_of("0123456789abcdef") == path.npos)
    return view_commit(viewing, path);
  viewing.not_found();
}

class GitHubReader final : public ForgeReader {
 public:
  explicit GitHubReader(Services& services) : services_{services} {}

  std::optional<Target> target_at(const std::string& url) const override {
    const std::string& api_url = services_.options.api_url;
    if (is_attachment(url, api_url)) {
      const auto known = services_.attachments.find(url.substr(0, url.find('#')));
      Target target = known == services_.attachments.end() ? Target{} : known->second;
      target.attachment = url;
      return target;
    }
    const Url address = parse_url(url);
    auto parts = split(address.path, '/');
    if (address.host != web_host(api_url) || parts.size() < 3) return {};
    const RepoPtr repo = services_.repositories.known(parts[0] + "/" + parts[1]);
    if (!repo) return {};
    const bool is_thread =
        parts.size() > 3 && (parts[2] == "issues" || parts[2] == "pull" || parts[2] == "pulls");
    const auto number = is_thread ? leading_number(parts[3]) : 0;
    if (is_thread && (number <= 0 || number > std::numeric_limits<int>::max())) return {};
    const bool is_diff = is_thread && (parts[3].ends_with(".diff") || parts[3].ends_with(".patch"));
    parts.erase(parts.begin(), parts.begin() + (is_thread ? 4 : 2));
    const auto item = is_thread ? item_at(url) : "";
    return Target{repo->name, static_cast<int>(number),
                  is_diff        ? "files"
                  : item.empty() ? url_decoded(join(parts, "/"))
                                 : item};
  }

  std::optional<Thread> thread_of(const std::string& repository, int number) const override {
    const RepoPtr repo = services_.repositories.known(repository);
    if (!repo || number <= 0) return {};
    return repo->thread(number, "", "");
  }

  void view(const Target& target, const PageWish& wish,
            Done<std::optional<ForgePage>> done) override {
    services_.repositories.open(target.repository, then(done, [=, this](const RepoPtr& repo) {
                                  const Viewing viewing{services_, repo, target, wish, done};
                                  const auto parts = split(target.part, '/');
                                  if (std::ranges::count(parts, "..") > 0)
                                    return viewing.not_found();
                                  if (!target.attachment.empty()) return view_attachment(viewing);
                                  if (target.number != 0) return view_in_thread(viewing, parts);
                                  view_in_repository(viewing, parts);
                                }));
  }

  void list(const std::string& repository, const std::vector<SearchTerm>& terms,
            const PageWish& wish, Done<ForgePage> done) override {
    services_.repositories.open(repository, then(done, [=, this](const RepoPtr& repo) {
                                  search(services_, repo, terms, wish, done);
                                }));
  }

 private:
  Services& services_;
};

}  // namespace

std::unique_ptr<ForgeReader> make_reader(Services& services) {
  return std::make_unique<GitHubReader>(services);
}

}  // namespace superagent::github
