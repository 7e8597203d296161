// What the system made: tickets, reports, jobs, memories, schedules and sessions.
#include <fmt/core.h>

#include <algorithm>

#include "present/describe.hpp"
#include "present/wording.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/audience.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t sketch_bytes = 160;
constexpr int nearby = 3;

}  // namespace

std::string text_of(const std::string& text, const std::vector<ToolCall>& calls) {
  std::string all = text;
  for (const ToolCall& call : calls)
    all += fmt::format("{}{}({})", all.empty() ? "" : "\n", call.name, call.arguments);
  return all;
}

Json sketch_ticket(const Ticket& ticket) {
  Json sketch{{"id", ticket.id.str()}, {"name", ticket.name}, {"state", name_of(ticket.state)}};
  if (ticket.reason != WaitReason::none) sketch["reason"] = name_of(ticket.reason);
  if (ticket.silent) sketch["silent"] = true;
  put(sketch, "model", ticket.model);
  return sketch;
}

Json sketch_job(const Job& job) {
  Json sketch{{"id", job.id.str()}, {"command", first_words(job.command, sketch_bytes)}};
  if (job.running) {
    sketch["running"] = true;
  } else {
    sketch["exit_code"] = job.exit_code ? Json(*job.exit_code) : Json{};
  }
  return sketch;
}

Json sketch_report(const Report& report) {
  return {{"id", report.id.str()},
          {"ticket", report.ticket.str()},
          {"status", name_of(report.status)},
          {"text", first_words(report.text, 2 * sketch_bytes)}};
}

Json sketch_pulls(Store& store, TicketId ticket) {
  Json pulls = Json::array();
  for (const PullRecord& pull : store.pulls_of(ticket)) {
    pulls.push_back({{"url", pull.url},
                     {"state", pull.merged   ? "merged"
                               : pull.open   ? "open"
                               : pull.number ? "closed"
                                             : "delivered"}});
    if (pull.thread) pulls.back()["thread"] = pull.thread.str();
  }
  return pulls;
}

bool may_read_work(Store& store, TicketId ticket, const Viewer& viewer) {
  return std::ranges::all_of(store.threads_of(ticket), [&](const ThreadRecord& thread) {
    return viewer.may_read(thread.audience);
  });
}

Json describe_ticket(Store& store, const Ticket& ticket, const Viewer& viewer, std::size_t room,
                     std::size_t offset) {
  Json object = sketch_ticket(ticket);
  object.update({{"type", "ticket"},
                 {"repository", ticket.repository},
                 {"requester", ticket.requester},
                 {"request", ticket.origin.str()},
                 {"session", ticket.session.str()},
                 {"created_at", format_time(ticket.created_at)},
                 {"updated_at", format_time(ticket.updated_at)},
                 {"pull_requests", sketch_pulls(store, ticket.id)}});
  put_page(object, ticket.mandate, offset, room / 2);
  put(object, "branch", ticket.branch);
  put(object, "machine", ticket.machine);
  put(object, "agent", ticket.agent);
  for (const ThreadRecord& thread : store.threads_of(ticket.id)) {
    if (viewer.may_read(thread.audience)) object["threads"].push_back(sketch_thread(thread));
  }
  if (!may_read_work(store, ticket.id, viewer)) return object;
  put(object, "detail", ticket.detail);
  put(object, "kept_work", describe_kept_work(ticket));
  if (ticket.open()) put(object, "progress", ticket.progress);
  for (const Report& report : store.latest_reports(ticket.id, nearby))
    object["reports"].push_back(sketch_report(report));
  if (!viewer.is_operator() && ticket.visited) return object;
  for (const Job& job : store.latest_jobs(ticket.id, nearby))
    object["jobs"].push_back(sketch_job(job));
  return object;
}

Json describe_report(Store& store, const Report& report, std::size_t room, std::size_t offset) {
  const auto ticket = store.get<Ticket>(report.ticket);
  Json line{{"type", "report"},
            {"id", report.id.str()},
            {"ticket", ticket.id.str()},
            {"name", ticket.name},
            {"ticket_state", name_of(ticket.state)},
            {"status", name_of(report.status)},
            {"thread", report.thread.str()},
            {"source", store.get<ThreadRecord>(report.thread).source},
            {"pull_requests", sketch_pulls(store, ticket.id)}};
  if (ticket.speculative) line["unasked"] = true;
  if (!report.facts.empty()) line["facts"] = report.facts;
  put_page(line, report.text, offset, room);
  return line;
}

Json describe_job(const Job& job, std::size_t room) {
  Json line{{"type", "job"}, {"id", job.id.str()}, {"text", head_and_tail(job.output, room + 100)}};
  if (job.running) {
    line["running"] = true;
  } else {
    line["exit_code"] = job.exit_code ? Json(*job.exit_code) : Json{};
  }
  put(line, "ending", job.ending);
  put(line, "machine", job.machine);
  if (job.subagent) line["subagent"] = job.subagent.str();
  if (job.output_bytes > static_cast<std::int64_t>(room)) {
    line["more"] = fmt::format("{} bytes in all: read this id from offset {}", job.output_bytes,
                               std::min(job.output.find("\n[… "), room / 2));
  }
  // npm, for one, looks for its own updates whatever it runs.
  if (!job.refused_hosts.empty() && job.exit_code == 0) {
    line["network"] = "Refused, which may not matter: " + join(job.refused_hosts, ", ");
  } else if (!job.refused_hosts.empty()) {
    line["network"] = fmt::format(
        "The sandbox may not reach {}. If the work needs that, report that "
        "the operator must add it to `network`.",
        join(job.refused_hosts, ", "));
  }
  return line;
}

Json describe_memory(const Memory& memory) {
  Json object{{"type", "memory"},
              {"id", memory.id.str()},
              {"scope", memory.scope},
              {"text", memory.text},
              {"at", format_time(memory.at)}};
  if (memory.cause) object["cause"] = memory.cause.str();
  if (memory.is_lesson()) object["paths"] = memory.globs;
  put(object, "url", memory.url);
  return object;
}

Json describe_schedule(const Schedule& schedule) {
  Json object{{"type", "schedule"},        {"id", schedule.id.str()},
              {"text", schedule.text},     {"thread", schedule.thread.str()},
              {"sender", schedule.sender}, {"next_at", format_time(schedule.next_at)}};
  put(object, "cron", schedule.cron);
  if (!schedule.cron.empty()) object["time_zone"] = schedule.time_zone;
  return object;
}

Json describe_session(Store& store, const Session& session, std::size_t room, MessageId before) {
  Json object{{"type", "session"},
              {"id", session.id.str()},
              {"role", name_of(session.role)},
              {"text", clip(session.summary, room / 4)}};
  if (session.ticket) object["ticket"] = session.ticket.str();
  const int count = static_cast<int>(std::clamp<std::size_t>(room / 300, 3, 40));
  const auto messages = store.latest_messages(session.id, count, before);
  for (const MessageRecord& message : messages) {
    object["messages"].push_back(
        {{"id", message.id.str()},
         {"from", name_of(message.speaker)},
         {"text", first_words(text_of(message.text, message.calls), sketch_bytes)}});
  }
  if (std::ssize(messages) == count) {
    object["more"] =
        fmt::format("earlier messages: read this id with offset {}", messages.front().id.value());
  }
  return object;
}

}  // namespace superagent::engine
