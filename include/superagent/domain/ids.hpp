#pragma once

#include "superagent/base/id.hpp"

namespace superagent {

using TriggerId = Id<'t', 'g'>;
using ThreadId = Id<'t', 'h'>;
using TicketId = Id<'t', 'k'>;
using ReportId = Id<'r', 'p'>;
using JobId = Id<'j', 'b'>;
using MemoryId = Id<'m', 'm'>;
using ScheduleId = Id<'s', 'c'>;
using SessionId = Id<'s', 's'>;
using MessageId = Id<'m', 's'>;
using InputId = Id<'i', 'n'>;
using PostId = Id<'p', 'o'>;
using PullId = Id<'p', 'u'>;
using EffectId = Id<'e', 'f'>;
using BriefId = Id<'b', 'r'>;

}  // namespace superagent
