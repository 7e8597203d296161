// The board, and all about one ticket.
#include <fmt/core.h>

#include <algorithm>

#include "operator/health.hpp"
#include "operator/rows.hpp"
#include "present/describe.hpp"
#include "present/wording.hpp"
#include "superagent/base/text.hpp"
#include "superagent/engine/views.hpp"

namespace superagent::views {
namespace {

using engine::put;

constexpr int cards_per_group = 12;
constexpr std::size_t entry_bytes = 4000;
constexpr std::size_t mandate_bytes = 20'000;
constexpr std::size_t shown_comments = 20;

Json entry_of(Store& store, const TriggerRecord& trigger) {
  Json entry = row_of(trigger);
  entry["at"] = format_time(trigger.received_at);
  entry["text"] = clip(trigger.text, entry_bytes);
  entry["thread"] = store.get<ThreadRecord>(trigger.thread).key;
  for (std::size_t at = 0; at < std::min(trigger.comments.size(), shown_comments); ++at) {
    const InlineComment& comment = trigger.comments[at];
    entry["comments"].push_back(
        {{"path", comment.path}, {"line", comment.line}, {"text", clip(comment.text, 1000)}});
  }
  return entry;
}

Json entry_of(Store&, const Job& job) {
  Json entry = row_of(job);
  entry["at"] = entry["started_at"];
  return entry;
}

Json entry_of(Store&, const Report& report) {
  return {{"id", report.id.str()},
          {"at", format_time(report.at)},
          {"status", name_of(report.status)},
          {"text", clip(report.text, entry_bytes)}};
}

Json entry_of(Store& store, const PostRecord& post) {
  return {{"id", post.id.str()},
          {"at", format_time(post.at)},
          {"thread", store.get<ThreadRecord>(post.thread).key},
          {"sent", post.sent_at.has_value()},
          {"text", clip(post.text, entry_bytes)}};
}

template <class Record>
Json entry_numbered(Store& store, std::int64_t number) {
  return entry_of(store, store.get<Record>(decltype(Record::id){number}));
}

Json note_numbered(Store& store, std::int64_t number) {
  const SentNote note = Overview{store}.note(number);
  return {{"id", fmt::format("note-{}", number)},
          {"at", format_time(note.at)},
          {"sender", note.sender},
          {"text", note.text}};
}

Json entry_at(Store& store, const Moment& moment) {
  constexpr std::array readers{entry_numbered<TriggerRecord>, entry_numbered<Job>,
                               entry_numbered<Report>, entry_numbered<PostRecord>, note_numbered};
  Json entry = readers.at(static_cast<std::size_t>(moment.kind))(store, moment.number);
  entry["type"] = name_of(moment.kind);
  return entry;
}

Json pulls_of(Store& store, TicketId ticket) {
  Json pulls = engine::sketch_pulls(store, ticket);
  auto row = pulls.begin();
  for (const PullRecord& pull : store.pulls_of(ticket)) {
    if (pull.number != 0) (*row)["number"] = pull.number;
    // Anybody may have pushed since we did. News of an earlier push of ours is stale.
    const auto check = Overview{store}.last_check(pull.thread);
    const bool is_current = check && std::ranges::count(pull.superseded, check->commit) == 0;
    const std::string& commit = is_current ? check->commit : pull.head;
    put(*row, "head", commit);
    if (is_current && check->verdict != Verdict::none) (*row)["checks"] = name_of(check->verdict);
    if (commit == pull.approved) (*row)["approved"] = true;
    put(*row++, "evidence", pull.evidence);
  }
  return pulls;
}

Json rows_with(const Health& health, const std::vector<TicketLine>& tickets) {
  return rows(tickets, [&](const TicketLine& ticket) { return health.row_of(ticket); });
}

template <class Read>
Result<Json> of_ticket(Store& store, const std::string& id, Read read) {
  return snapshot(store, [&]() -> Result<Json> {
    const auto ticket = ticket_named(store, id);
    if (!ticket) return std::unexpected{ticket.error()};
    return read(*ticket);
  });
}

}  // namespace

Json tickets(Store& store, const Live& live) {
  return snapshot(store,
                  [&] { return rows_with(Health{store, live}, Overview{store}.all_tickets()); });
}

Json board(Store& store, const Live& live) {
  return snapshot(store, [&] {
    Overview overview{store};
    const Health health{store, live};
    Json groups;
    for_each_enumerator<TicketGroup>([&](std::string_view name, TicketGroup group) {
      groups[name] = {
          {"count", overview.count_tickets(group)},
          {"tickets", rows_with(health, overview.latest_tickets(group, cards_per_group))}};
    });
    return groups;
  });
}

Result<Json> browse(Store& store, const Live& live, const std::string& group,
                    const std::string& text, const Page& page) {
  const auto wanted = parse_enum<TicketGroup>(group);
  if (!wanted && !group.empty()) {
    return refuse(fmt::format("\"group\" must be one of: {}.", names_of<TicketGroup>()));
  }
  const auto before = bound_in<TicketId>(page.before);
  if (!before) return std::unexpected{before.error()};
  auto lines =
      Overview{store}.find_tickets(wanted, std::string{trim(text)}, *before, page.limit + 1);
  const bool more = drop_spare(lines, page.limit);
  return Json{{"tickets", rows_with(Health{store, live}, lines)}, {"more", more}};
}

Result<Json> ticket(Store& store, const Live& live, const std::string& id) {
  return of_ticket(store, id, [&](const Ticket& ticket) {
    Json view = Health{store, live}.row_of(Overview{store}.ticket(ticket.id).value());
    view.update({{"mandate", clip(ticket.mandate, mandate_bytes)},
                 {"session", ticket.session.str()},
                 {"created_at", format_time(ticket.created_at)},
                 {"spend", json_of_spend(store.spend_of(ticket.id))},
                 {"pull_requests", pulls_of(store, ticket.id)},
                 {"threads", rows(store.threads_of(ticket.id), [](const ThreadRecord& thread) {
                    return Json{{"id", thread.id.str()},
                                {"key", thread.key},
                                {"title", clip(thread.title, 300)},
                                {"url", thread.url}};
                  })}});
    if (ticket.reviewer_spend) view["reviewer_spend"] = json_of_spend(*ticket.reviewer_spend);
    put(view, "branch", ticket.branch);
    put(view, "machine", ticket.machine);
    put(view, "agent", ticket.agent);
    put(view, "kept_work", engine::describe_kept_work(ticket));
    if (has_published(ticket)) view["published"] = ticket.commit;
    return view;
  });
}

Result<Json> timeline(Store& store, const std::string& id, const Page& page) {
  return of_ticket(store, id, [&](const Ticket& ticket) {
    auto moments = Overview{store}.timeline(ticket.id, page.offset, page.limit + 1);
    const bool more = drop_spare(moments, page.limit);
    return Json{{"entries", rows(moments, [&](const Moment& at) { return entry_at(store, at); })},
                {"more", more}};
  });
}

Result<Json> jobs(Store& store, const std::string& id, const Page& page) {
  const auto before = bound_in<JobId>(page.before);
  if (!before) return std::unexpected{before.error()};
  return of_ticket(store, id, [&](const Ticket& ticket) {
    auto found = Overview{store}.jobs(ticket.id, *before, page.limit + 1);
    const bool more = drop_spare(found, page.limit);
    return Json{{"jobs", rows(found)}, {"more", more}};
  });
}

bool has_published(const Ticket& ticket) { return ticket.commit != ticket.start_commit; }

}  // namespace superagent::views
