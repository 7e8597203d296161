// A store of the released format 2, with a ticket in every state, opens whole and goes on.
#include <sqlite3.h>

#include <fstream>
#include <sstream>

#include "story.hpp"
#include "superagent/base/json.hpp"
#include "superagent/engine/views.hpp"
#include "support/files.hpp"

namespace superagent::testing {
namespace {

class Upgrade : public Story {
 protected:
  static std::string thread(int ticket) { return "acme/widgets#" + std::to_string(ticket); }

  Step work(const Prompt& prompt) {
    const std::string wish = prompt.mandate.at("/request/text");
    if (upgraded || !prompt.results.empty()) {
      if (wish.contains("spend") && !upgraded) return {start("ls " + std::to_string(++steps))};
      if (!upgraded && (wish.contains("sleep") || wish.contains("visit")))
        return Step::words("Waiting.");
      return {report("ready", "Done with " + prompt.mandate.id + ".")};
    }
    if (wish.contains("answer")) return {report("ready", "It is in parse.c.")};
    if (wish.contains("wonder")) return {report("blocked", "Which calendar?")};
    if (wish.contains("fail")) return {report("failed", "I cannot.")};
    if (wish.contains("sleep")) return {start("sleep 9000")};
    if (wish.contains("visit")) return {call("start", {{"command", "ls"}, {"machine", "laptop"}})};
    if (wish.contains("spend")) return {start("ls")};
    return {start("git commit"), publish()};
  }

  // Release 0.2.0 lived through this very story to write format-2.sql. Here it brings the world
  // outside the store into the same state.
  void live_through_the_story() {
    settings.max_workers = 2;
    settings.budget.ticket_requests = 6;
    settings.machines["laptop"].allow = {{"github", "maya"}};
    machine.offline.insert("laptop");
    worker.script = [this](const Prompt& prompt) { return work(prompt); };
    int ticket = 0;
    const auto request = [&](const std::string& wish) {
      writes("maya", "@agent " + wish, thread(++ticket));
      run_for(20s);
    };
    for (const char* wish : {"answer", "fix", "wonder", "fail", "spend", "visit"}) request(wish);
    for (const char* name : {"stop", "pause", "take_over"}) {
      request("sleep");
      command(name, {{"ticket", "tk" + std::to_string(ticket)}, {"mark", "m1"}});
    }
    writes("omar", "@agent and mind 1900", thread(8));
    fail("push", ErrorKind::transient, 1000);
    for (const char* wish : {"fix", "sleep", "answer"}) request(wish);
  }

  void restart_on(const std::string& dump, const std::string& changes = {}) {
    std::stringstream script;
    script << std::ifstream{dump}.rdbuf() << changes;
    // A real folder, for the backup that comes before a migration.
    store_file = directory / "old.db";
    sqlite3* database = nullptr;
    ASSERT_EQ(sqlite3_open(store_file.c_str(), &database), SQLITE_OK);
    EXPECT_EQ(sqlite3_exec(database, script.str().c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database);
    sqlite3_close(database);
    crash();
    upgraded = true;
    run_for(downtime + 10ms);
  }

  std::vector<std::string> states() {
    std::vector<std::string> all;
    for (const Ticket& ticket : store().tickets()) all.push_back(state(ticket.id.str()));
    return all;
  }

  TemporaryDirectory directory;
  bool upgraded = false;
  int steps = 0;
};

TEST_F(Upgrade, FromFormatTwoLetsEachTicketGoOn) {
  live_through_the_story();
  restart_on("tests/engine/format-2.sql");
  ASSERT_THAT(states(),
              ElementsAre("done", "waiting review", "waiting blocked", "failed", "waiting budget",
                          "waiting machine", "stopped", "waiting paused", "waiting paused",
                          "working", "working", "queued"));
  EXPECT_THAT(search("calendar"), HasSubstr("tk3"));
  EXPECT_THAT(command("resume", {{"ticket", "tk9"}}), HasSubstr("has a shell in its workspace"));

  mend("push");
  machine.offline.clear();
  forge.person_closes(pull(), "omar");
  writes("maya", "The Gregorian.", thread(3));
  for (const int ticket : {4, 5, 7}) writes("maya", "@agent continue", thread(ticket));
  worker.script = [this](const Prompt& prompt) -> Step {
    if (prompt.mandate.id == "tk6" && machine.visits.empty()) return Step::words("Waiting.");
    if (prompt.mandate.id != "tk8" || prompt.history.contains("has directed")) return work(prompt);
    return {call("start", {{"command", "pwd"}, {"machine", "laptop"}})};
  };
  command("resume", {{"ticket", "tk8"}});
  command("give_back", {{"ticket", "tk9"}});
  run_until_idle();

  EXPECT_THAT(states(), ElementsAre("done", "done", "done", "done", "done", "done", "done", "done",
                                    "done", "waiting review", "done", "done"));
  for (int ticket = 3; ticket <= 12; ++ticket) {
    EXPECT_THAT(replies(thread(ticket)).back(),
                StartsWith("Done with tk" + std::to_string(ticket) + "."));
  }
  EXPECT_THAT(machine.visits, ElementsAre("laptop: ls"));
  EXPECT_TRUE(saw(worker, "so it is gone"));
  EXPECT_TRUE(saw(worker, "omar has directed this ticket"));
  EXPECT_EQ(forge.pulls.size(), 2U);
}

TEST_F(Upgrade, FillsInTheOutcomesOfEarlierMerges) {
  live_through_the_story();
  forge.person_pushes(pull());
  forge.reverts = {{.text = "Reverts acme/widgets#" + std::to_string(pull().number)}};
  restart_on("tests/engine/format-2.sql", R"(
      UPDATE pulls SET open = 0, merged = 1;
      UPDATE tickets SET state = 'done', reason = 'none' WHERE id = 2;
      INSERT INTO triggers (thread, source, key, kind, at)
        SELECT p.thread, 'github', 'merge', 'closed', g.at + 5 * 3600000
        FROM pulls p, tickets t, triggers g WHERE t.id = p.ticket AND g.id = t.origin)");
  const auto figures = [this] {
    const Json view = views::outcomes(store(), {}, std::nullopt);
    return Json{view["requests"],         view["merged"],           view["median_hours_to_merge"],
                view["merged_unaudited"], view["merged_untouched"], view["reverted"]};
  };
  EXPECT_EQ(figures(), Json({12, 1, 5, 1, 0, 0}));
  run_for(11min);
  EXPECT_EQ(figures(), Json({12, 1, 5, 0, 0, 1}));
}

}  // namespace
}  // namespace superagent::testing
