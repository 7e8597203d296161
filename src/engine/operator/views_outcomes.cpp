// What became of the work. All of a ticket's outcome and cost counts for the week of its request.
#include <algorithm>
#include <ranges>

#include "operator/rows.hpp"
#include "sessions/spend.hpp"

namespace superagent::views {
namespace {

constexpr std::size_t listed_failures = 20;

struct Work {
  TicketOutcome ticket;
  TicketCost cost;
  std::span<const PullOutcome> pulls;
};

// From the best to the worst. A request over several repositories is as good as its worst part.
BOOST_DEFINE_ENUM_CLASS(Ending, merged, answered, open, closed, stopped, failed)

Ending ending_of(const Work& work) {
  const auto any = [&](auto member) { return std::ranges::any_of(work.pulls, member); };
  if (any(&PullOutcome::merged)) return Ending::merged;
  if (any(&PullOutcome::open) || work.ticket.state <= TicketState::waiting) return Ending::open;
  if (!work.pulls.empty()) return Ending::closed;
  return work.ticket.state == TicketState::done      ? Ending::answered
         : work.ticket.state == TicketState::stopped ? Ending::stopped
                                                     : Ending::failed;
}

Json ratio(double sum, std::size_t count) {
  return count == 0 ? Json{} : Json(sum / static_cast<double>(count));
}

Json median(std::vector<double>& values) {
  if (values.empty()) return nullptr;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

class Tally {
 public:
  void add(const Work& work) {
    requests_.push_back({work.ticket.origin, ending_of(work), work.ticket.speculative});
    usd += work.cost.usd;
    for (const PullOutcome& pull : work.pulls) {
      ++pulls_;
      closed_ += !pull.open && !pull.merged;
      if (!pull.merged) continue;
      untouched_ += pull.touched == false;
      unaudited_ += !pull.touched.has_value();
      reverted_ += pull.reverted;
      review_rounds_ += pull.review_rounds;
      // A request in a chat was dated by another clock.
      const std::chrono::duration<double, std::ratio<3600>> wait =
          std::max(pull.closed_at - work.ticket.asked_at, 0ms);
      hours_.push_back(wait.count());
    }
  }

  Json json() {
    std::ranges::sort(requests_, std::greater{});
    requests_.erase(std::ranges::unique(requests_, {}, &Request::origin).begin(), requests_.end());
    Json endings;
    for_each_enumerator<Ending>([&](std::string_view name, Ending ending) {
      endings[std::string{name}] = std::ranges::count(requests_, ending, &Request::ending);
    });
    const std::size_t merged = hours_.size();
    return {{"requests", requests_.size()},
            {"unasked", std::ranges::count(requests_, true, &Request::unasked)},
            {"endings", endings},
            {"pull_requests", pulls_},
            {"merged", merged},
            {"merged_untouched", untouched_},
            {"merged_unaudited", unaudited_},
            {"closed", closed_},
            {"reverted", reverted_},
            {"mean_review_rounds", ratio(review_rounds_, merged - unaudited_)},
            {"median_hours_to_merge", median(hours_)},
            {"usd", usd},
            {"usd_per_merge", ratio(usd, merged)}};
  }

  double usd = 0;

 private:
  struct Request {
    TriggerId origin;
    Ending ending;
    bool unasked;
    auto operator<=>(const Request&) const = default;
  };

  std::vector<Request> requests_;
  std::vector<double> hours_;
  int pulls_ = 0;
  int untouched_ = 0;
  int unaudited_ = 0;
  int closed_ = 0;
  int reverted_ = 0;
  int review_rounds_ = 0;
};

template <class Row>
std::span<const Row> rows_of(TicketId ticket, const std::vector<Row>& all) {
  return std::ranges::equal_range(all, ticket, {}, &Row::ticket);
}

std::chrono::sys_days monday_of(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  return day - (std::chrono::weekday{day} - std::chrono::Monday);
}

template <class Key, class Name = std::identity>
Json breakdown(std::map<Key, Tally>& tallies, Name name_of_key = {}) {
  Json list = Json::array();
  for (auto& [key, tally] : tallies) {
    list.push_back(tally.json());
    list.back()["name"] = name_of_key(key);
  }
  return list;
}

std::optional<Json> failure_of(Store& store, const Work& work) {
  const Ending ending = ending_of(work);
  const auto reverted = std::ranges::find(work.pulls, true, &PullOutcome::reverted);
  const bool is_reverted = reverted != work.pulls.end();
  if (!is_reverted && ending != Ending::closed && ending != Ending::failed) return std::nullopt;
  const auto ticket = store.get<Ticket>(work.ticket.id);
  return Json{
      {"ticket", ticket.id.str()},
      {"name", ticket.name},
      {"repository", ticket.repository},
      {"kind", is_reverted ? "reverted" : name_of(ending)},
      {"text", ending == Ending::failed
                   ? ticket.detail
                   : store.get<PullRecord>(is_reverted ? reverted->id : work.pulls.back().id).url}};
}

}  // namespace

Json outcomes(Store& store, Time now, std::optional<int> days) {
  const Time since =
      days ? std::chrono::floor<std::chrono::days>(now) - std::chrono::days{*days - 1} : Time{};
  return snapshot(store, [&] {
    Overview overview{store};
    const auto tickets = overview.ticket_outcomes(since);
    const TicketId first = tickets.empty() ? TicketId{INT64_MAX} : tickets.front().id;
    const auto costs = overview.ticket_costs(first);
    const auto pulls = overview.pull_outcomes(first);
    const double routers_usd = overview.routers_spend(engine::day_of(since)).usd;
    const auto work_of = [&](const TicketOutcome& ticket) {
      const auto own = rows_of(ticket.id, costs);
      Work work{ticket, own.empty() ? TicketCost{} : own.front(), rows_of(ticket.id, pulls)};
      work.cost.usd += routers_usd / static_cast<double>(tickets.size());
      return work;
    };

    Tally all;
    std::map<std::string, Tally> repositories;
    std::map<std::string, Tally> models;
    std::map<std::chrono::sys_days, Tally> weeks;
    if (tickets.empty()) all.usd = routers_usd;
    for (const TicketOutcome& ticket : tickets) {
      const Work work = work_of(ticket);
      for (Tally* tally : {&all, &repositories[ticket.repository], &models[work.cost.model],
                           &weeks[monday_of(ticket.asked_at)]}) {
        tally->add(work);
      }
    }
    Json view = all.json();
    view["repositories"] = breakdown(repositories);
    view["models"] = breakdown(models);
    view["weeks"] = breakdown(weeks, [](Time monday) { return engine::day_of(monday); });
    Json& failures = view["failures"] = Json::array();
    for (const TicketOutcome& ticket : tickets | std::views::reverse) {
      if (failures.size() == listed_failures) break;
      if (auto failure = failure_of(store, work_of(ticket)))
        failures.push_back(std::move(*failure));
    }
    return view;
  });
}

}  // namespace superagent::views
