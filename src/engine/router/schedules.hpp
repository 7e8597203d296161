#pragma once

#include "core/context.hpp"

namespace superagent::engine {

// Makes the store's named schedules those of the config. An unchanged one keeps its next time.
void adopt_configured_schedules(Context& context);

// Makes its trigger, once however many runs were missed, and sets the next time.
void fire_schedule(Context& context, ScheduleId id);

void cancel_schedule(Context& context, ScheduleId id);

}  // namespace superagent::engine
