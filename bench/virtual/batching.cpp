// The Router alone under a steady stream. Every trigger is a request for work in a thread of its
// own, which is the heaviest kind: it needs a decision, and then a report relayed. Workers report
// at their first step, and never wait for a slot.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "team.hpp"

namespace superagent::bench {

Figures run_batching(double per_minute, Duration length, Pace pace) {
  Team team{1, pace};
  team.settings.max_workers = 256;
  team.worker.script = [&](const testing::Prompt&) {
    return testing::Step{testing::report("ready", team.some_words())};
  };

  std::vector<Trigger> requests;
  for (Duration passed{}; passed < length;) {
    const Duration gap = team.gap(per_minute);
    team.run_for(gap);
    passed += gap;
    requests.push_back(team.writes("maya", "@agent please see why " + team.some_words(),
                                   fmt::format("topic-{}", requests.size())));
  }
  team.run_until_idle();
  team.expect_clean_end();

  std::map<std::string, std::vector<testing::Posted>> answers;
  for (const testing::Posted& post : team.chat.posts) answers[post.thread].push_back(post);
  std::vector<Duration> asked;
  std::vector<Duration> acknowledged;
  int unrelayed = 0;
  for (const Trigger& request : requests) {
    team.expect_fate(request, Fate::accepted);
    const auto& posts = answers[request.thread.key];
    expect(posts.size() == 2 && posts.front().text == Team::acknowledgement,
           "one acknowledgement and one result in " + request.thread.key);
    asked.push_back(request.at - requests.front().at);
    acknowledged.push_back(posts.front().at - requests.front().at);
    unrelayed += !posts.back().text.starts_with(Team::relayed);
  }
  expect(team.status("/tickets/done") == std::to_string(requests.size()), "a ticket for each");

  Figures figures;
  figures.add(team.load);
  figures.add("asked", asked);
  figures.add("acknowledged", acknowledged);
  figures.add("unrelayed", unrelayed);
  return figures;
}

}  // namespace superagent::bench
