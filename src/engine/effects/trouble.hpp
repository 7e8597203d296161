#pragma once

#include "core/context.hpp"

// Tells those who are waiting when an effect does not get done.
namespace superagent::engine {

// Once, if only the operator or a long wait can help.
void report_delay(Context& context, const EffectRecord& record, const Error& error);

// Ends whatever depended on an effect that kept making our own code throw.
void report_set_aside(Context& context, const EffectRecord& record);

}  // namespace superagent::engine
