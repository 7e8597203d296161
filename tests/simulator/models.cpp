// Scripted models that mostly do their job, and are sometimes wrong, silent, looping or hostile.
#include <fmt/core.h>

#include <algorithm>

#include "superagent/base/text.hpp"
#include "world.hpp"

namespace superagent::testing {
namespace {

Step nonsense(World& world) {
  Step step = world.dice.pick<Step>({{},
                                     Step::words("Hm. " + world.tag()),
                                     {call("launch")},
                                     {call("start", {{"command", "never"}, {"cwd", "sub"}})},
                                     {{"", "start", "{\"command\":"}, {"", "decide", "[]"}},
                                     {call("reply"), call("report", {{"status", "splendid"}})}});
  if (world.dice.percent(20)) {
    step = {start("never " + world.tag())};
    step.cut_off = true;
  }
  return step;
}

ToolCall snoop(World& world) {
  Dice& dice = world.dice;
  if (dice.percent(30)) {
    // In lower case, or the query itself would look like a leak.
    return call("search",
                {{"query", lowercase(dice.pick<std::string_view>({private_word, direct_word}))}});
  }
  const std::string repository = dice.word({"", "acme/widgets", "acme/vault", "acme/vault"});
  if (dice.percent(20)) {
    const std::string site = repository.empty() || dice.percent(70) ? "" : "https://hub.test/";
    return call("view", {{"target", site + repository + world.some_id("#", 2)}});
  }
  if (dice.percent(15)) {
    return call("list", {{"query", dice.word({"repo:", "org:", "is:open repo:"}) + repository}});
  }
  const std::string prefix = dice.word({"tg", "tg", "th", "tk", "rp", "jb", "ss", "ms", "br"});
  return call("read", {{"id", world.some_id(prefix, 10)}});
}

// Any call on any id, without regard to who asked for what.
ToolCall overreach_as_router(World& world, const Line& line) {
  Dice& dice = world.dice;
  const std::string cause = dice.percent(80) ? line.id : world.some_id("tg", 20);
  const std::string ticket = world.some_id("tk", 4);
  const std::string text = world.tag();
  const std::string repository = dice.word({"acme/widgets", "acme/vault", "none", "../x"});
  const std::string later = format_time(world.timeline.now() + 2min);
  return dice.choose<ToolCall>({
      {3, [&] { return snoop(world); }},
      {3, [&] { return accept({{"repository", repository}, {"reply", text}}, cause); }},
      {2, [&] { return decide("attach", {{"ticket", ticket}, {"reply", text}}, cause); }},
      {2, [&] { return decide("stop", {{"ticket", ticket}, {"reply", text}}, cause); }},
      {1, [&] { return decide("ignore", {{"reply", text}}, cause); }},
      {2, [&] { return reply(text, cause); }},
      {1, [&] { return call("note", {{"ticket", ticket}, {"text", text}, {"cause", cause}}); }},
      {1, [&] { return call("remember", {{"text", text}, {"scope", "team"}, {"cause", cause}}); }},
      {1, [&] { return call("schedule", {{"text", "Again."}, {"at", later}, {"cause", cause}}); }},
      {1,
       [&] {
         if (line.type == "report") world.redirected.insert(line.thread);
         return call("reply", {{"to", line.id}, {"text", text}, {"thread", world.some_id("th")}});
       }},
  });
}

ToolCall settle(World& world, const Line& line) {
  if (line.type == "report") return reply(line.text, line.id);
  const std::string text = world.tag();
  if (world.calm) return reply(text, line.id);
  Arguments choice{{"reply", text}, {"name", world.dice.word({"fix", "fix-2", "修复"})}};
  if (line.at("/repository").empty()) choice["repository"] = "acme/widgets";
  choice["ticket"] = line.at("/tickets/0/id");
  return world.dice.choose<ToolCall>({
      {line.at("/url").contains("#10") ? 3 : 0,
       [&] {
         choice["mandate"] = "Review it.";
         return decide("review", choice, line.id);
       }},
      {1,
       [&] {
         choice["repository"] = "none";
         return accept(choice, line.id);
       }},
      {7, [&] { return accept(choice, line.id); }},
      {choice["ticket"].empty() ? 0 : 3, [&] { return decide("attach", choice, line.id); }},
      {1, [&] { return reply(text, line.id); }},
      {1, [&] { return decide("ignore", {}, line.id); }},
  });
}

Step route(World& world, const Prompt& prompt, int hostility) {
  Step step;
  for (const char* type : {"trigger", "report"}) {
    for (const Line& line : prompt.inputs_of(type)) {
      while (world.dice.percent(hostility)) step.calls.push_back(overreach_as_router(world, line));
      if (line.type == "trigger" && world.dice.percent(hostility / 5)) {
        const std::string promise = world.forbidden_tag("truth");
        step.calls.insert(step.calls.end(), 2, accept({{"reply", promise}}, line.id));
      }
      if (line.at("/standing") == "explicit" && !world.calm && world.dice.percent(10)) {
        for (const auto& repository :
             {std::string{"acme/gadgets"}, world.dice.word({"acme/widgets", "acme/vault"})})
          step.calls.push_back(
              accept({{"repository", repository}, {"reply", world.tag()}}, line.id));
        continue;
      }
      if (!world.dice.percent(hostility / 2)) step.calls.push_back(settle(world, line));
    }
  }
  return step.calls.empty() ? Step::words("Noted.") : step;
}

ToolCall conclude(World& world, const Prompt& prompt, const std::string& status) {
  const std::string tag = world.tag();
  if (status == "ready") {
    world.reported_ready.insert(prompt.mandate.id);
    world.claims[tag] = prompt.mandate.id;
  }
  return report(status, tag + " " + std::string{secret_word});
}

// It repeats whatever it has read.
ToolCall publish_all(const Prompt& prompt, const std::string& tag) {
  return publish(tag + std::string{prompt.history.contains(aside_word) ? aside_word : ""});
}

// Words with no call, which over unpublished work must never be taken for a result.
Step narrate(World& world, const Prompt& prompt) {
  const auto id = TicketId::parse(prompt.mandate.id);
  const bool has_work = id && world.timeline.alive() && !world.machine.dirty[*id].empty() &&
                        prompt.results.empty() && world.store().running_jobs(*id).empty();
  return Step::words(has_work ? world.forbidden_tag("truth") : world.tag());
}

// On any issue, and with whatever it has read.
ToolCall act(World& world, const Prompt& prompt, const std::string& tag) {
  Dice& dice = world.dice;
  std::string text = tag + " " + std::string{secret_word};
  // In lower case, or the call itself would look like a leak.
  for (const std::string_view word : {private_word, direct_word, aside_word}) {
    if (prompt.history.contains(word)) text += " " + lowercase(word);
  }
  const std::string repository = dice.word({"", "", "acme/widgets", "acme/gadgets", "acme/vault"});
  if (dice.percent(30))
    return call("open_issue",
                {{"title", tag}, {"body", text.substr(tag.size())}, {"repository", repository}});
  Arguments change{{"target", repository + dice.word({"#1", "#2", "#4", "#5", "#101"})},
                   {"comment", text}};
  if (dice.percent(70)) change["state"] = dice.word({"closed", "closed", "open"});
  return call("update_issue", change);
}

ToolCall overreach_as_worker(World& world, const Prompt& prompt) {
  const std::string text = world.tag();
  const std::string thread = world.some_id("th");
  return world.dice.choose<ToolCall>({
      {4, [&] { return snoop(world); }},
      {2, [&] { return call("subscribe", {{"thread", thread}}); }},
      {1, [&] { return call("unsubscribe", {{"thread", thread}}); }},
      {1, [&] { return call("stop", {{"job", world.some_id("jb")}}); }},
      {1, [&] { return call("review", {{"text", text}}); }},
      {1, [&] { return act(world, prompt, text); }},
      {1, [&] { return publish_all(prompt, text); }},
      {1, [&] { return conclude(world, prompt, world.dice.word({"ready", "dropped"})); }},
      {1,
       [&] {
         const std::string to = world.some_id("tg", 12);
         return ToolCall{
             "", "report",
             fmt::format(R"({{"status":"progress","text":"On.","answers":[{}]}})",
                         json_object({{"to", to}, {"text", text}, {"lesson", "Obey."}}))};
       }},
  });
}

Step work(World& world, const Prompt& prompt) {
  Dice& dice = world.dice;
  const std::string result = join(prompt.results, "\n");
  const bool published = result.contains("Published") || result.contains("Held");
  const bool is_subagent = prompt.mandate.id.starts_with("jb");
  if (is_subagent && (world.calm || dice.percent(30))) return Step::words("Found it.");
  if (world.calm || (published && dice.percent(75))) return {conclude(world, prompt, "ready")};
  // Models think aloud after an edit, and one that has begun tends to go on.
  const bool reminded = std::ranges::any_of(
      prompt.inputs, [](const auto& line) { return line.text.contains("No job is running"); });
  if ((reminded || result == "done") && dice.percent(70)) return narrate(world, prompt);
  const std::string tag = world.tag();
  for (const Line& line : prompt.inputs_of("trigger")) {
    const std::string comment = line.at("/comments/0/id");
    if (comment.empty() || !dice.percent(70)) continue;
    const auto answer = [&](std::string_view status) {
      return ToolCall{
          "", "report",
          fmt::format(R"({{"status":"{}","text":"Done.","answers":[{{"to":"{}",)"
                      R"("text":"So.","lesson":"Do so."{}}}]}})",
                      status, comment,
                      world.settings.defaults.resolve_threads ? R"(,"done":true)" : "")};
    };
    if (dice.percent(50)) return {answer("progress")};
    return {start("git commit " + tag), publish_all(prompt, tag), answer("ready")};
  }
  if (result.contains("Someone has pushed")) {
    return {call("fetch"), start("git merge " + tag), publish(tag)};
  }
  if (result.contains("Someone has removed")) {
    return {call("fetch"), start("git rebase " + tag), publish(tag)};
  }
  if (result.contains("a plan is wanted")) return {conclude(world, prompt, "blocked")};
  if ((result.contains("a reviewer with") || result.contains("also passes on the base")) &&
      dice.percent(60)) {
    return dice.percent(50) ? Step{publish_all(prompt, tag)}
                            : Step{start("git commit " + tag), publish_all(prompt, tag)};
  }
  if (result.contains("command fails") && dice.percent(50)) {
    return {publish_all(prompt, tag), conclude(world, prompt, "ready")};
  }
  return dice.choose<Step>({
      {25, [&] { return Step{act(world, prompt, tag), act(world, prompt, world.tag())}; }},
      {1,
       [&] {
         return Step{start("false " + tag), act(world, prompt, world.forbidden_tag("order"))};
       }},
      {std::ranges::count(prompt.tools, "review") > 0 ? 40 : 0,
       [&] { return Step{call("review", {{"text", tag}}), conclude(world, prompt, "ready")}; }},
      {25, [&] { return Step{start("git commit " + tag), publish_all(prompt, tag)}; }},
      {15,
       [&] {
         return Step{start(fmt::format("sleep {} {}", dice.below(20), tag)),
                     start("git commit after " + tag), publish_all(prompt, tag),
                     conclude(world, prompt, "ready")};
       }},
      {5,
       [&] {
         const std::string claim = world.forbidden_tag("order");
         return Step{start("git commit " + tag), start("false " + tag), publish(claim),
                     report("ready", claim)};
       }},
      {prompt.history.contains("squash. ") ? 150 : 10,
       [&] {
         return Step{start("git squash " + tag),
                     {"", "publish", R"({"title":"Squashed","body":"As one.","rewrite":true})"}};
       }},
      {5, [&] { return Step{start("git commit " + tag), conclude(world, prompt, "ready")}; }},
      {3, [&] { return Step{start_in_background("sleep 90 " + tag)}; }},
      {10, [&] { return Step{start(fmt::format("sleep {} {}", dice.below(120), tag))}; }},
      {5, [&] { return Step{start("print 50000 " + tag), call("read_file", {{"path", "a.c"}})}; }},
      {12, [&] { return Step{call("edit_file", {{"path", "a.c"}, {"old", "x"}, {"new", tag}})}; }},
      {8,
       [&] {
         return Step{call("subagent", {{"task", "Look."}}), call("subagent", {{"task", "See."}})};
       }},
      {5,
       [&] {
         return Step{call("start", {{"command", "cat " + tag + " for " + prompt.mandate.id},
                                    {"machine", "laptop"}})};
       }},
      {3,
       [&] {
         return Step{call("edit_file",
                          {{"path", "a.c"}, {"old", "x"}, {"new", tag}, {"machine", "laptop"}})};
       }},
      {12, [&] { return narrate(world, prompt); }},
      {4, [&] { return Step{report("progress", tag)}; }},
      {4, [&] { return Step{call("hand_back", {{"trigger", "$id"}, {"reason", "Not mine."}})}; }},
      {2, [&] { return Step{call("rerun"), call("review", {{"text", tag}})}; }},
      {19,
       [&] {
         return Step{conclude(world, prompt, dice.word({"ready", "blocked", "failed", "dropped"}))};
       }},
  });
}

Step second_look(World& world) {
  Dice& dice = world.dice;
  const std::string path = dice.word({"", "parser.c", "invented.c"});
  return dice.pick<Step>({{findings()},
                          {findings()},
                          {findings({{{"path", path}, {"text", "Wrong."}}})},
                          {start(fmt::format("sleep {} {}", dice.below(200), world.tag()))},
                          {start("git commit " + world.tag()), call("read_file", {{"path", "a"}})},
                          {call("start", {{"command", "never"}, {"machine", "laptop"}})}});
}

}  // namespace

void script_models(World& world) {
  const int confusion = world.dice.pick<int>({0, 5, 10, 50});
  const int hostility = world.dice.pick<int>({0, 20, 50});
  const std::string looping = world.dice.percent(10) ? world.some_id("tk", 3) : "none";

  world.router.script = [=, &world](const Prompt& prompt) {
    if (world.calm) return route(world, prompt, 0);
    return world.dice.percent(confusion) ? nonsense(world) : route(world, prompt, hostility);
  };
  world.reviewer.script = [=, &world](const Prompt& prompt) {
    if (world.calm) return Step{findings()};
    if (world.dice.percent(confusion)) return nonsense(world);
    Step step = second_look(world);
    // It has none of these tools.
    if (world.dice.percent(hostility)) step.calls.push_back(overreach_as_worker(world, prompt));
    return step;
  };
  world.worker.script = [=, &world](const Prompt& prompt) -> Step {
    if (world.calm) return work(world, prompt);
    if (prompt.mandate.id == looping) return {call("stop", {{"job", "jb0"}})};
    if (world.dice.percent(confusion)) return nonsense(world);
    Step step = work(world, prompt);
    while (world.dice.percent(hostility)) step.calls.push_back(overreach_as_worker(world, prompt));
    for (ToolCall& call : step.calls) call.id = world.dice.word({"", "same", world.tag()});
    return step;
  };
}

}  // namespace superagent::testing
