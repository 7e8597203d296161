#include "channels/channels.hpp"

namespace superagent::app {

std::string Wiring::secret(const SecretName& name) const {
  const auto found = config.channel_secrets.find(name.variable);
  return found == config.channel_secrets.end() ? std::string{} : found->second;
}

const std::vector<ChannelKind>& channel_kinds() {
  static const std::vector kinds{channels::slack(), channels::feishu(), channels::mail(),
                                 channels::calendar()};
  return kinds;
}

}  // namespace superagent::app
