#pragma once

#include <map>

#include "api.hpp"
#include "downloads.hpp"
#include "people.hpp"
#include "repositories.hpp"
#include "superagent/ports/forge_reader.hpp"

namespace superagent::github {

// What all parts of the adapter share.
struct Services {
  Services(os::Loop& event_loop, os::HttpClient& http, Options given)
      : loop{event_loop}, options{std::move(given)}, api{loop, http, options} {}

  const std::string& handle() const { return repositories.identity().handle; }

  os::Loop& loop;
  const Options options;
  Api api;
  Repositories repositories{loop, api, options};
  People people{api, repositories, options};
  Downloads downloads{loop, options.download_directory};
  std::map<std::string, Target> attachments;  // By address: where each was last seen.
  Lifetime lifetime;
};

std::unique_ptr<Channel> make_channel(Services& services);
std::unique_ptr<Forge> make_forge(Services& services, git::Mirrors& mirrors);
std::unique_ptr<ForgeReader> make_reader(Services& services);
void diagnose(Services& services, std::function<void(std::vector<Source::Finding>)> done);

}  // namespace superagent::github
