#include "search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pages.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"
#include "writings.hpp"

namespace superagent::github {
namespace {

constexpr std::int64_t hits_per_request = 100;
constexpr std::int64_t max_hits = 1000;  // GitHub gives no more.
constexpr std::size_t heading_bytes = 170;

struct Hits {
  Json issues = Json::array();  // From `start` on.
  std::int64_t start = 0;
  std::int64_t total = 0;
  bool incomplete = false;
};

// The fewer the hits, the more of each.
void show(Services& services, const RepoPtr& repo, const Hits& hits, const PageWish& wish,
          const Done<ForgePage>& done) {
  const std::size_t share = wish.bytes / std::max<std::size_t>(hits.issues.size(), 1);
  const std::size_t text_bytes =
      std::clamp<std::size_t>(share - std::min(share, heading_bytes), 100, 1000);
  const auto writings = std::make_shared<Writings>();
  const auto page = std::make_shared<ForgePage>();
  std::size_t bytes = 0;
  for (const Json& issue : hits.issues) {
    // The query cannot name another repository. Should a server find one all the same, even the
    // count tells of it.
    if (repository_of(services, issue) != repo->name)
      return done(refuse("the query reaches beyond the repository."));
    Writing writing = writing_of(services, *repo, note_of_issue(issue), issue);
    Note& note = writing.note;
    note.text =
        first_words(string_at(issue, "title"), 200) + "\n" + first_words(note.text, text_bytes);
    PageEntry entry{facts_of(issue), note, static_cast<int>(integer_at(issue, "number"))};
    if ((bytes += size_of(entry)) > wish.bytes && !writings->empty()) break;
    page->entries.push_back(std::move(entry));
    writings->push_back(std::move(writing));
  }
  page->footer = footer_of("Hits", hits.start, hits.start + std::ssize(*writings), hits.total);
  if (page->footer.empty()) page->footer = fmt::format("{} found.", hits.total);
  if (hits.incomplete) page->footer += " There may be more: narrow the query.";
  std::vector<Writing*> authors;
  for (Writing& one : *writings) authors.push_back(&one);
  identify_authors(services, repo, authors, then(done, [=] {
                     for (std::size_t at = 0; at < writings->size(); ++at)
                       page->entries[at].note.role = (*writings)[at].note.role;
                     done(std::move(*page));
                   }));
}

bool has(const std::vector<SearchTerm>& terms, std::string_view qualifier) {
  return std::ranges::count(terms, qualifier, &SearchTerm::qualifier) > 0;
}

void ask_search(Api& api, const RepoPtr& repo, const std::vector<SearchTerm>& terms,
                std::int64_t start, const Done<Hits>& done) {
  std::string query = "repo:" + repo->current_name;
  for (const SearchTerm& term : terms) query += " " + term.str();
  // With no words every hit is as good as the next, and pages would have no order.
  const bool is_ranked = has(terms, "") || has(terms, "sort");
  const auto url =
      fmt::format("/search/issues?q={}{}&per_page={}&page={}", url_encoded(query),
                  is_ranked ? "" : "&sort=created", hits_per_request, start / hits_per_request + 1);
  api.get({repo->name, url}, then(done, [=](const Reply& reply) {
            const auto total = integer_at(reply.body, "total_count");
            Hits hits{.start = std::min(start, total),
                      .total = std::min(total, max_hits),
                      .incomplete = flag_at(reply.body, "incomplete_results") || total > max_hits};
            std::int64_t at = 0;
            for (const Json& issue : member(reply.body, "items")) {
              if (at++ >= start % hits_per_request) hits.issues.push_back(issue);
            }
            done(std::move(hits));
          }));
}

// The server narrows the list by words, state and kind, and the rest is done here.
void filter_list(Api& api, const RepoPtr& repo, const std::vector<SearchTerm>& terms,
                 std::int64_t start, const Done<Hits>& done) {
  std::vector<std::string> words;
  std::string state = "all";
  std::string narrower;
  for (const SearchTerm& term : terms) {
    const bool is_word = term.qualifier.empty() && !term.negated;
    if (!is_word && !fits(Json::object(), term)) {
      return done(refuse(fmt::format("this forge cannot search by `{}`.", term.str()),
                         "It knows words, is:, label:, no:, author:, assignee:, milestone:, and "
                         "dates after created:, updated:, closed: or merged:."));
    }
    if (is_word) words.push_back(term.value);
    if (term.negated || (term.qualifier != "is" && term.qualifier != "state")) continue;
    if (term.value == "open" || term.value == "closed") state = term.value;
    if (term.value == "issue") narrower = "&type=issues";
    if (term.value == "pr" || term.value == "merged") narrower = "&type=pulls";
  }
  const auto hits = std::make_shared<Hits>(Hits{.start = start});
  const auto take = [=, seen = std::make_shared<std::int64_t>()](const Json& issues) {
    for (const Json& issue : issues) {
      const auto is_met = [&](const SearchTerm& term) { return fits(issue, term).value_or(true); };
      if (!std::ranges::all_of(terms, is_met)) continue;
      if (hits->total++ >= start && std::ssize(hits->issues) < hits_per_request)
        hits->issues.push_back(issue);
    }
    return !(hits->incomplete = (*seen += std::ssize(issues)) >= max_hits);
  };
  api.each_page(repo->at(fmt::format("/issues?state={}{}&q={}", state, narrower,
                                     url_encoded(join(words, " ")))),
                take, then(done, [=] {
                  hits->start = std::min(start, hits->total);
                  done(std::move(*hits));
                }));
}

// "DAY", ">=DAY", "<DAY" or "DAY..DAY".
bool is_within(Time time, std::string_view range) {
  const auto order = [stamp = format_time(time)](std::string_view bound) {
    return stamp.substr(0, bound.size()).compare(bound);
  };
  if (time == Time{}) return false;
  if (const auto dots = range.find(".."); dots != range.npos) {
    const auto from = range.substr(0, dots);
    const auto to = range.substr(dots + 2);
    return (from == "*" || order(from) >= 0) && (to == "*" || order(to) <= 0);
  }
  const auto sign = range.substr(0, range.find_first_not_of("<>="));
  const int found = order(range.substr(sign.size()));
  return found == 0 ? sign.empty() || sign.contains('=') : sign.contains(found > 0 ? '>' : '<');
}

std::optional<bool> has_quality(const Json& issue, const std::string& qualifier,
                                const std::string& value) {
  const Json& pull = member(issue, "pull_request");
  const auto names = [&](const char* list, const char* key) {
    return std::ranges::any_of(member(issue, list), [&](const Json& one) {
      return std::ranges::count(split(value, ','), lowercase(string_at(one, key))) > 0;
    });
  };
  if (qualifier == "is" || qualifier == "state" || qualifier == "type") {
    if (value == "open" || value == "closed") return string_at(issue, "state") == value;
    if (value == "issue") return !pull.is_object();
    if (value == "pr" || value == "pull-request") return pull.is_object();
    if (value == "merged" || value == "draft") return flag_at(pull, value);
    if (value == "unmerged") return pull.is_object() && !flag_at(pull, "merged");
  }
  if (qualifier == "no" && (value == "label" || value == "assignee"))
    return member(issue, value + "s").empty();
  if (qualifier == "label") return names("labels", "name");
  if (qualifier == "assignee") return names("assignees", "login");
  if (qualifier == "author") return lowercase(login_of(member(issue, "user"))) == value;
  if (qualifier == "milestone")
    return lowercase(string_at(member(issue, "milestone"), "title")) == value;
  return std::nullopt;
}

}  // namespace

std::optional<bool> fits(const Json& issue, const SearchTerm& term) {
  const std::string& name = term.qualifier;
  const bool is_date =
      name == "created" || name == "updated" || name == "closed" || name == "merged";
  const std::optional<bool> found =
      is_date ? is_within(
                    time_at(name == "merged" ? member(issue, "pull_request") : issue, name + "_at"),
                    term.value)
              : has_quality(issue, name, lowercase(term.value));
  return found ? std::optional{*found != term.negated} : std::nullopt;
}

void search(Services& services, const RepoPtr& repo, std::vector<SearchTerm> terms,
            const PageWish& wish, const Done<ForgePage>& done) {
  if (terms.empty()) terms.push_back({.qualifier = "is", .value = "open"});
  const auto start = std::clamp<std::int64_t>(wish.offset.value_or(0), 0, max_hits - 1);
  (services.api.dialect().has_search ? ask_search : filter_list)(
      services.api, repo, terms, start,
      then(done, [=, &services](const Hits& hits) { show(services, repo, hits, wish, done); }));
}

}  // namespace superagent::github
