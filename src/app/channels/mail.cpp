#include "channels/channels.hpp"

namespace superagent::app {

// Not built yet: a kind without a section is left out.
ChannelKind channels::mail() { return {}; }

}  // namespace superagent::app
