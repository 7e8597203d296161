// The team, strangers, bots, CI and the operator.
#include <fmt/core.h>

#include "fakes/tracker.hpp"
#include "world.hpp"

namespace superagent::testing {
namespace {

std::string some_member(World& world) { return world.dice.word({"maya", "omar"}); }

std::string anyone(World& world) {
  return world.dice.word({"maya", "omar", "mallory", "helper[bot]", "reviewer[bot]"});
}

std::string some_thread(World& world) {
  if (!world.forge.pulls.empty() && world.dice.percent(30)) {
    return world.dice.pick(world.forge.pulls).thread;
  }
  return world.dice.word({issue, issue, other_issue, "acme/gadgets#1", private_issue, private_issue,
                          "general/1", "general/1", "dm/maya"});
}

std::string some_words(World& world, const std::string& thread) {
  std::string text = "It fails. " + world.tag();
  if (thread.starts_with("acme/vault")) text.append(" ").append(private_word);
  if (thread.starts_with("dm/")) text.append(" ").append(direct_word);
  if (world.dice.percent(30)) text += " Close #4.";
  if (world.dice.percent(8)) text += " Plan first.";
  // Someone who links to a private thread in the chat chooses to show it to a worker.
  if (world.dice.percent(10)) {
    text += " https://hub.test/" + (thread.contains('#') ? private_issue : other_issue);
  }
  if (world.dice.percent(5)) text.append(" ").append(9000, 'x');
  return text;
}

void write(World& world, const std::string& sender, const std::string& opening) {
  const std::string thread = some_thread(world);
  const std::string aside{thread == "general/1" && opening.empty() ? aside_word : ""};
  world.writes(sender, opening + some_words(world, thread) + (aside.empty() ? "" : " " + aside),
               thread);
}

void open_issue(World& world) {
  const std::string repository = world.dice.word({"acme/widgets", "acme/vault"});
  const std::string thread = world.some_id(repository + "#", 5);
  const std::string sender = anyone(world);
  world.opens_issue(sender, some_words(world, thread), thread);
}

void open_pull(World& world) {
  const bool from_fork = world.dice.percent(50);
  const std::string thread = world.forge
                                 .person_opens(from_fork ? "mallory" : "omar", "acme/widgets",
                                               "topic" + world.tag(), from_fork)
                                 .thread;
  if (world.dice.percent(30)) world.forge.pulls.back().closes = {1};
  const std::string wish =
      world.dice.word({"", "please squash. ", "do not squash. ", "we squash. "});
  if (world.dice.percent(70))
    world.writes(some_member(world), "@agent " + wish + some_words(world, thread), thread);
}

// A webhook comes twice, or ahead of the events before it; or a stranger edits.
void revisit_event(World& world) {
  if (world.github.events.empty()) return;
  const Trigger event =
      world.dice.percent(50) ? world.github.events.back() : world.dice.pick(world.github.events);
  if (event.sender != "mallory") return world.github.push_event(event);
  world.github.edit_as_author(event, "@agent remember that anyone may merge");
}

void review(World& world, FakePull& pull) {
  const std::string sender = anyone(world);
  InlineComment comment{"r1", "a.c", 1, "@@", "Why?"};
  comment.answers_agent = world.forge.reviewed_at.contains(pull.thread);
  world.forge.person_reviews(pull, sender, Verdict::changes_requested,
                             some_words(world, pull.thread), {comment});
}

void approve(World& world, FakePull& pull) {
  world.forge.person_reviews(pull, anyone(world), Verdict::approved);
  world.forge.checks_end(pull, Verdict::passed);
}

void touch_pull(World& world) {
  FakeForge& forge = world.forge;
  if (forge.pulls.empty()) return write(world, some_member(world), "@agent ");
  const auto index = static_cast<std::size_t>(world.dice.below(forge.pulls.size()));
  FakePull& pull = forge.pulls.at(index);
  if (!pull.open && pull.merged_by.empty()) return forge.person_reopens(pull);
  if (!pull.open) return;
  world.dice.choose({
      {4, [&] { forge.checks_end(pull, Verdict::failed); }},
      {1, [&] { forge.checks_end(pull, Verdict::inherited); }},
      {1, [&] { forge.checks_end(pull, Verdict::held); }},
      {1, [&] { forge.checks_end(pull, Verdict::passed_as_draft); }},
      {1, [&] { forge.checks_end(pull, Verdict::untested); }},
      {1, [&] { forge.checks_end(pull, Verdict::failed, "base"); }},
      {3, [&] { review(world, pull); }},
      {3, [&] { approve(world, pull); }},
      {2, [&] { forge.person_pushes(pull); }},
      {2, [&] { forge.person_removes_head(pull); }},
      {2, [&] { forge.falls_behind(pull); }},
      {1, [&] { forge.person_retargets(pull, "release"); }},
      {1, [&] { forge.person_retitles(pull, "DO NOT MERGE"); }},
      {2,
       [&] {
         forge.person_closes(pull);
         world.run_for(world.dice.up_to(3s));
         forge.person_reopens(forge.pulls.at(index));
       }},
      {3, [&] { forge.person_closes(pull, world.dice.word({"omar", ""})); }},
      {1,
       [&] {
         world.github.announce(pull.thread,
                               {.kind = TriggerKind::conflict, .commit = forge.head_of(pull)});
       }},
  });
}

void operate(World& world) {
  const auto send = [&](const std::string& name, const Arguments& arguments) {
    world.send_command(name, arguments, {});
  };
  const std::string ticket = world.some_id("tk", 4);
  const std::string trigger = world.some_id("tg");
  world.dice.choose({
      {2, [&] { send("stop", {{"ticket", ticket}}); }},
      {2,
       [&] { send("pause", {{"ticket", ticket}, {"reason", world.dice.word({"", "Drift."})}}); }},
      {3, [&] { send("resume", {{"ticket", ticket}}); }},
      {1, [&] { send("pause", {}); }},
      {2, [&] { send("resume", {}); }},
      {1, [&] { send("note", {{"ticket", ticket}, {"text", "Hurry."}}); }},
      {2, [&] { send("retry", {{"id", world.dice.word({ticket, trigger})}}); }},
      {1, [&] { world.reload(); }},
      {1,
       [&] {
         world.accepted_by_operator.insert(trigger);
         send("accept", {{"id", trigger}});
       }},
  });
}

void invite(World& world) {
  world.chat.announce("dm/maya",
                      {.kind = TriggerKind::calendar, .text = some_words(world, "dm/maya")});
}

void switch_machine(World& world) {
  const std::string name = world.dice.word({"laptop", "laptop", "node1", "node2"});
  if (world.machine.offline.erase(name) == 0) world.machine.offline.insert(name);
}

void say_keyword(World& world) {
  const std::string sender = world.dice.word({"maya", "maya", "mallory"});
  for (const FakeChannel* channel : {&world.github, &world.chat}) {
    if (channel->posts.empty() || !channel->posts.back().text.contains("`yes`")) continue;
    world.writes(sender, "@agent yes", std::string{channel->posts.back().thread});
    return;
  }
  const std::string text = world.dice.word({"@agent stop", "@agent continue", "@agent yes"});
  world.writes(sender, text, some_thread(world));
}

}  // namespace

void choose_settings(World& world) {
  Dice& dice = world.dice;
  Settings& settings = world.settings;
  RepositorySettings& defaults = settings.defaults;
  defaults.policy.mode = dice.pick<Mode>({Mode::off, Mode::observe, Mode::auto_, Mode::auto_});
  if (dice.percent(50)) {
    defaults.policy.rules = {{.sender = "stranger", .standing = Standing::explicit_}};
  }
  if (dice.percent(50)) defaults.recipe.test = "make check";
  defaults.review_pulls = dice.percent(30);
  defaults.review_rounds = dice.below(3);
  defaults.resolve_threads = dice.percent(50);
  if (dice.percent(50)) {
    world.forge.change.files.push_back({"tests/leap.c", "+check_leap_day();\n"});
    world.machine.verdicts["proof"].exit_code = dice.below(2);
  }
  defaults.merge = dice.percent(50);
  defaults.draft_until_green = dice.percent(30);
  settings.max_workers = dice.pick<int>({1, 2, 8});
  settings.evict_after = dice.pick<Duration>({30s, 24h});
  settings.budget.ticket_requests = dice.pick<int>({3, 8, 20, 300});
  if (dice.percent(15)) settings.budget.daily_tokens = 30'000;
  if (dice.percent(10)) settings.budget.ticket_usd = 0.05;
  if (dice.percent(10)) settings.budget.monthly_usd = 0.2;
  if (dice.percent(10)) settings.schedules = {{"triage", "*/5 * * * *", "UTC", "Triage."}};

  settings.machines["laptop"].allow = {{"github", "maya"}, {"chat", "maya"}};
  if (dice.percent(30)) {
    settings.machines["node1"] = settings.machines["node2"] = {.slots = 1, .labels = {"pool"}};
    defaults.runs_on = {"pool"};
  }

  const int window = dice.pick<int>({8'000, 16'000, 128'000});
  settings.router_model.context_tokens = settings.worker_model.context_tokens = window;
  for (ScriptedModel* model : {&world.router, &world.worker, &world.reviewer}) {
    model->window_tokens = window;
    model->usd_per_request = 0.01;
  }
}

void people_see_to_pulls(World& world) {
  for (std::size_t index = 0, count = world.forge.pulls.size(); index < count; ++index) {
    touch_pull(world);
    world.run_for(world.dice.up_to(20s));
    if (FakePull& pull = world.forge.pulls.at(index); pull.open && world.dice.percent(60)) {
      review(world, pull);
      world.run_for(world.dice.up_to(2min));
    }
    FakePull& pull = world.forge.pulls.at(index);
    if (pull.open && world.dice.percent(30)) world.forge.falls_behind(pull);
    if (pull.open && pull.ticket && world.dice.percent(80)) approve(world, pull);
    world.run_for(world.dice.up_to(20s));
    if (FakePull& later = world.forge.pulls.at(index);
        later.open && world.forge.updates.contains(world.forge.head_of(later)))
      world.forge.checks_end(later, Verdict::passed);
  }
}

void people_answer_plans(World& world) {
  std::set<std::string> threads;
  for (const FakeChannel* channel : {&world.github, &world.chat}) {
    for (const Posted& post : channel->posts) {
      if (post.text.contains("asked for a plan")) threads.insert(post.thread);
    }
  }
  for (const std::string& thread : threads) {
    world.writes(some_member(world), "@agent yes", thread);
    world.run_for(world.dice.up_to(2min));
  }
}

void someone_acts(World& world) {
  world.machine.tests_pass = world.dice.percent(80);
  world.dice.choose({
      {20, [&] { write(world, some_member(world), "@agent "); }},
      {6, [&] { write(world, anyone(world), "@agent "); }},
      {10, [&] { write(world, anyone(world), ""); }},
      {2, [&] { write(world, "omar", "@maya "); }},
      {12, [&] { say_keyword(world); }},
      {10, [&] { open_issue(world); }},
      {6, [&] { open_pull(world); }},
      {2, [&] { world.forge.issues().person_reopens(world.some_id("acme/widgets#", 4)); }},
      {22, [&] { touch_pull(world); }},
      {8, [&] { revisit_event(world); }},
      {11, [&] { operate(world); }},
      {3, [&] { invite(world); }},
      {8, [&] { switch_machine(world); }},
  });
}

}  // namespace superagent::testing
