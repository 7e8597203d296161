// GitHub has no API for attachments. So pictures go into a commit of their own, under a ref that no
// clone fetches, and whoever may read the repository sees them.
#include <fmt/core.h>

#include "pulls.hpp"

namespace superagent::github {
namespace {

void create(Api& api, const RepoPtr& repo, const std::string& kind, const Json& body,
            const Done<std::string>& done) {
  api.write("POST", repo->at("/git/" + kind), body,
            then(done, [done](const Reply& made) { done(string_at(made.body, "sha")); }));
}

// With a fixed date, a second try makes the same commit.
void commit_and_keep(Services& services, const RepoPtr& repo, const std::string& tree,
                     const Done<std::string>& done) {
  const Identity& self = services.repositories.identity();
  const Json body{
      {"message", "Pictures for a pull request"},
      {"tree", tree},
      {"author", {{"name", self.login}, {"email", self.email}, {"date", "2000-01-01T00:00:00Z"}}}};
  create(services.api, repo, "commits", body, then(done, [=, &services](const std::string& commit) {
           Request request = repo->at("/git/refs");
           request.tolerate = {422};
           services.api.write("POST", request,
                              {{"ref", "refs/superagent/pictures/" + commit}, {"sha", commit}},
                              then(done, [=](const Reply& reply) {
                                if (reply.ok() || reply.complaint.contains("already exists"))
                                  return done(commit);
                                done(refuse("GitHub refused: " + reply.complaint));
                              }));
         }));
}

}  // namespace

void add_pictures(Services& services, const RepoPtr& repo, const std::vector<Image>& pictures,
                  Done<std::vector<std::string>> done) {
  Api& api = services.api;
  if (!api.dialect().can_create_refs) return done(refuse("This server cannot keep them."));
  const auto entries = std::make_shared<Json>(Json::array());
  std::vector<Step> steps;
  for (const Image& picture : pictures) {
    const auto path = fmt::format("{}.{}", steps.size() + 1,
                                  picture.media_type.substr(picture.media_type.find('/') + 1));
    steps.emplace_back([=, &api](const Done<>& stored) {
      create(api, repo, "blobs", {{"content", picture.base64}, {"encoding", "base64"}},
             then(stored, [=](const std::string& blob) {
               entries->push_back(
                   {{"path", path}, {"mode", "100644"}, {"type", "blob"}, {"sha", blob}});
               stored({});
             }));
    });
  }
  const Done<std::string> kept = then(done, [=](const std::string& commit) {
    const std::string page = repo->clone_url.substr(0, repo->clone_url.rfind(".git"));
    std::vector<std::string> addresses;
    for (const Json& entry : *entries)
      addresses.push_back(
          fmt::format("{}/blob/{}/{}?raw=true", page, commit, string_at(entry, "path")));
    done(addresses);
  });
  in_turn(std::move(steps), then(done, [=, &services] {
            create(services.api, repo, "trees", {{"tree", *entries}},
                   then(done, [=, &services](const std::string& tree) {
                     commit_and_keep(services, repo, tree, kept);
                   }));
          }));
}

}  // namespace superagent::github
