#include "core/attempt.hpp"
#include "operator/retention.hpp"
#include "pulls/review_requests.hpp"
#include "pulls/second_look.hpp"
#include "recall/looking.hpp"
#include "router/schedules.hpp"
#include "sessions/cache.hpp"
#include "tickets/budget.hpp"
#include "tickets/kept_work.hpp"
#include "tickets/reports.hpp"
#include "tickets/reviewing.hpp"
#include "worker/jobs.hpp"

namespace superagent::engine {
namespace {

void on_alarm(Context& context, const effect::Alarm& alarm) {
  switch (alarm.what) {
    case AlarmKind::end_wait:
    case AlarmKind::keep_warm:
      return;  // They need a port.
    case AlarmKind::end_look:
      return end_look(context, SessionId{alarm.subject});
    case AlarmKind::new_day:
      return review_budgets(context);
    case AlarmKind::relay_report:
      return post_report_as_written(context, ReportId{alarm.subject});
    case AlarmKind::show_progress:
      return show_progress(context, TicketId{alarm.subject});
    case AlarmKind::evict:
      return evict_workspace(context, TicketId{alarm.subject});
    case AlarmKind::expire_work:
      return expire_work(context, TicketId{alarm.subject});
    case AlarmKind::end_review:
      end_review(context, TicketId{alarm.subject}, "nothing more came of its review");
      return;
    case AlarmKind::end_second_look:
      return skip_review(context, SessionId{alarm.subject}, "the reviewer did not answer in time");
    case AlarmKind::remind_reviewers:
      return remind_reviewers(context, PullId{alarm.subject});
    case AlarmKind::tidy:
      return tidy(context);
    case AlarmKind::schedule:
      return fire_schedule(context, ScheduleId{alarm.subject});
  }
}

}  // namespace

void perform(Context& context, const Attempt& attempt, const effect::Alarm& alarm) {
  if (alarm.what == AlarmKind::end_wait)
    return end_wait(context, attempt, SessionId{alarm.subject});
  if (alarm.what == AlarmKind::keep_warm)
    return keep_warm(context, attempt, SessionId{alarm.subject});
  attempt.finish([&context, alarm] { on_alarm(context, alarm); });
}

}  // namespace superagent::engine
