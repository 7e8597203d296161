#include "pulls/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/attempt.hpp"
#include "core/queries.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"
#include "superagent/ports/tracker.hpp"
#include "tickets/workspace.hpp"

namespace superagent::engine {
namespace {

constexpr std::size_t max_pictures = 6;

using Addresses = std::vector<std::string>;

// They are not worth holding back a pull request whose commit is out.
Publication with_pictures(Publication publication, const Result<Addresses>& addresses) {
  if (!addresses) {
    publication.remarks += "\nThe pictures were left out: " + addresses.error().message();
    return publication;
  }
  std::string markdown;
  for (std::size_t at = 0; at < addresses->size(); ++at) {
    auto name = first_words(std::filesystem::path{publication.pictures.at(at)}.stem().native(), 60);
    std::erase_if(name, [](char byte) { return std::string_view{"[]<>`*\\@"}.contains(byte); });
    markdown += fmt::format("\n\n{0}:\n\n![{0}]({1})", name, addresses->at(at));
  }
  publication.body += markdown;
  publication.remarks += "\nA later `body` keeps the pictures if it ends with:" + markdown;
  return publication;
}

}  // namespace

Result<std::vector<std::string>> pictures_of(const Ticket& ticket, const Call& call) {
  const Json& given = member(call.arguments, "pictures");
  if (given.empty()) return {};
  if (given.size() > max_pictures)
    return refuse(fmt::format("nothing was pushed: at most {} `pictures` go.", max_pictures));
  if (ticket.private_thread) {
    return refuse(
        "nothing was pushed: you have read private material, and whoever approves what "
        "goes out cannot be shown pictures.",
        "Publish without `pictures`.");
  }
  if (in_place(ticket)) {
    return refuse("nothing was pushed: the text of this pull request is not yours.",
                  "Publish without `pictures`.");
  }
  return given.get<std::vector<std::string>>();
}

void perform(Context& context, const Attempt& attempt, const effect::AddPictures& effect) {
  const Ticket ticket = ticket_of(context, effect.call);
  const Done<Addresses> done = [attempt, effect](const Result<Addresses>& addresses) {
    if (!addresses && addresses.error().kind != ErrorKind::permanent && attempt.failures() < 3)
      return attempt.fail(addresses.error());
    attempt.finish([=] {
      return go_on(effect::Propose{effect.call, with_pictures(effect.publication, addresses)});
    });
  };
  Tracker* tracker = attempt.forge(context.store, ticket.repository).tracker();
  if (!tracker) return done(refuse("this repository has no pull requests."));
  const auto images = std::make_shared<std::vector<Image>>();
  std::vector<Step> steps;
  for (const std::string& path : effect.publication.pictures) {
    steps.emplace_back(
        [=, &context, workspace = workspace_of(context, ticket)](const Done<>& read) {
          if (context.is_cancelled(attempt.id()))
            return read(refuse("the ticket was interrupted."));
          attempt.machine().file(workspace, ReadFile{.path = path, .max_bytes = 1000},
                                 then(read, [=](const FileReply& reply) {
                                   if (!reply.image) return read(refuse(path + " is no image."));
                                   images->push_back(*reply.image);
                                   read({});
                                 }));
        });
  }
  in_turn(std::move(steps),
          then(done, [=] { tracker->add_pictures(ticket.repository, *images, done); }));
}

}  // namespace superagent::engine
