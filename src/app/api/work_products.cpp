#include "work_products.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "superagent/adapters/git/changes.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/json.hpp"
#include "superagent/base/text.hpp"
#include "superagent/engine/views.hpp"

namespace superagent::app::work_products {
namespace {

constexpr std::int64_t default_output_bytes = 64 << 10;
constexpr std::int64_t max_output_bytes = 1 << 20;
constexpr std::int64_t longest_character = 4;
constexpr std::size_t max_patch_bytes = 200'000;

OutputPage stored_page(std::string_view output, std::int64_t offset, std::size_t max_bytes) {
  const auto rest = tail(output, output.size() - offset);
  const auto text = head(rest, max_bytes);
  return {std::string{text}, std::ssize(output) - std::ssize(rest) + std::ssize(text),
          std::ssize(output)};
}

Result<git::Published> published_by(const OperationCall& call) {
  const auto ticket = views::ticket_named(call.daemon.store, string_at(call.arguments, "ticket"));
  if (!ticket) return std::unexpected{ticket.error()};
  if (!views::has_published(*ticket)) return refuse(ticket->id.str() + " has published nothing.");
  return git::Published{ticket->mirror, ticket->commit, ticket->base_branch,
                        ticket->subject ? ticket->trusted_commit : ticket->start_commit};
}

Json row_of(const git::ChangedFile& file) {
  Json row{{"path", file.path}, {"added", file.added}, {"removed", file.removed}};
  if (!file.old_path.empty()) row["old_path"] = file.old_path;
  if (file.binary) row["binary"] = true;
  return row;
}

Json page_of(const git::ChangedFiles& changed, const views::Page& page) {
  Json files = Json::array();
  std::int64_t added = 0;
  std::int64_t removed = 0;
  std::int64_t count = 0;
  for (const git::ChangedFile& file : changed.files) {
    added += file.added;
    removed += file.removed;
    if (count++ >= page.offset && std::ssize(files) < page.limit) files.push_back(row_of(file));
  }
  return {{"count", count},         {"added", added},
          {"removed", removed},     {"more", count - page.offset > page.limit},
          {"whole", changed.whole}, {"files", files}};
}

}  // namespace

void output(const OperationCall& call) {
  const std::string name = string_at(call.arguments, "job");
  const auto job =
      call.daemon.store.find<Job>(JobId::parse(lowercase(trim(name))).value_or(JobId{}));
  if (!job) return call.done(refuse(fmt::format("There is no job \"{}\".", clip(name, 40))));

  const std::int64_t kept = call.daemon.machine.output(job->id, 0, 0).total_bytes;
  const std::int64_t total = kept > 0 ? kept : std::ssize(job->output);
  const std::int64_t asked = std::clamp(integer_at(call.arguments, "offset"), -total, total);
  const std::int64_t offset = asked < 0 ? total + asked : asked;
  const std::int64_t wish = integer_at(call.arguments, "limit");
  const auto limit =
      wish > 0 ? std::clamp(wish, longest_character, max_output_bytes) : default_output_bytes;
  const OutputPage page = kept > 0 ? call.daemon.machine.output(job->id, offset, limit)
                                   : stored_page(job->output, offset, limit);
  call.done(Json{{"text", page.text},
                 {"offset", offset},
                 {"next_offset", page.next_offset},
                 {"total_bytes", page.total_bytes},
                 {"whole", kept > 0 || total >= job->output_bytes},
                 {"job", views::row_of(*job)}});
}

void diff(const OperationCall& call) {
  const auto published = published_by(call);
  if (!published) return call.done(std::unexpected{published.error()});
  git::changed_files(call.daemon.loop, *published,
                     then(call.done, [done = call.done, page = views::page_in(call.arguments),
                                      commit = published->commit](const auto& changed) {
                       Json view = page_of(changed, page);
                       view["commit"] = commit;
                       done(std::move(view));
                     }));
}

void patch(const OperationCall& call) {
  const auto published = published_by(call);
  if (!published) return call.done(std::unexpected{published.error()});
  const git::ChangedFile file{string_at(call.arguments, "path"),
                              string_at(call.arguments, "old_path")};
  if (file.path.empty()) return call.done(refuse(R"("path" must name a file that "diff" lists.)"));
  git::patch_of(call.daemon.loop, *published, file, max_patch_bytes,
                then(call.done, [done = call.done](const git::Patch& patch) {
                  done(Json{{"text", patch.text}, {"whole", patch.whole}});
                }));
}

void kept_diff(const OperationCall& call) {
  const auto ticket = views::ticket_named(call.daemon.store, string_at(call.arguments, "ticket"));
  if (!ticket) return call.done(std::unexpected{ticket.error()});
  const OutputPage page = call.daemon.machine.archived_diff(
      {.ticket = ticket->id, .owner = ticket->workspace_owner}, max_patch_bytes);
  call.done(Json{{"text", valid_utf8(page.text)}, {"whole", page.next_offset >= page.total_bytes}});
}

}  // namespace superagent::app::work_products
