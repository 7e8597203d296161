// The part of Api that reads answers and walks lists.

#include <algorithm>
#include <limits>

#include "api.hpp"
#include "responses.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

constexpr int max_pages = 100;

void append(Json& list, Json more) {
  for (Json& item : more) list.push_back(std::move(item));
}

void keep_last(Json& list, std::size_t count) {
  if (list.size() > count) list.erase(list.begin(), list.end() - static_cast<long>(count));
}

std::string etag_line(const Reply& page) {
  return page.page_etag.empty() ? "" : page.page_etag + " " + page.url + "\n";
}

Request going_to(Request request, const std::string& url) {
  request.url = url;
  request.etag.clear();
  request.tolerate.clear();
  return request;
}

}  // namespace

Result<Reply> Api::reply_to(const std::string& method, const Request& request,
                            const os::HttpResponse& response) const {
  Reply reply{.status = response.status, .url = request.url, .date = date_of(response)};
  if (reply.unchanged()) {
    reply.etag = request.etag;
    return reply;
  }
  if (!reply.ok()) {
    if (std::ranges::count(request.tolerate, reply.status) == 0) {
      return std::unexpected{error_of(method, request.url, response)};
    }
    reply.complaint = complaint_in(response);
    return reply;
  }
  if (method != "GET" && response.body.empty()) return reply;
  reply.body = parse_json(response.body);
  if (reply.body.is_discarded()) {
    return fail(method == "GET" ? ErrorKind::transient : ErrorKind::uncertain,
                "The answer from " + parse_url(request.url).path + " is not JSON.",
                "If this lasts, check `github.api_url`.");
  }
  if (!request.list_key.empty()) reply.body = Json(member(reply.body, request.list_key));

  const auto links = response.header("link");
  const auto own_link = [&](std::string_view relation) {
    auto url = link_to(links, relation);
    return same_origin(url, options_.api_url) ? url : "";
  };
  reply.next = own_link("next");
  reply.previous = own_link("prev");
  reply.last = own_link("last");
  // Gitea gives only a count for some lists, and a server behind a proxy may link to another name.
  const auto size = reply.body.is_array() ? reply.body.size() : 0;
  const auto page = page_of(request.url);
  const bool more =
      !link_to(links, "next").empty() ||
      page * static_cast<long>(size) < leading_number(response.header("x-total-count"));
  if (reply.next.empty() && more && size > 0) reply.next = with_page(request.url, page + 1);
  reply.page_etag = response.header("etag");
  // An object that wraps a list has its length too.
  const bool shows_growth =
      size < (request.page_size != 0 ? request.page_size : Dialect{}.page_size) ||
      !request.list_key.empty();
  if (reply.next.empty() && shows_growth) reply.etag = reply.page_etag;
  return reply;
}

void Api::get_page(Request request, Done<Reply> done) {
  const auto size = request.page_size != 0 ? request.page_size : dialect().page_size;
  request.url = with_query(request.url, dialect().page_size_query + std::to_string(size));
  get(std::move(request), std::move(done));
}

// The ETag of several pages is a line for each: its own ETag, a space, and its address.
void Api::get_all(Request request, Done<Reply> done) {
  if (!request.etag.contains('\n')) return read_all(std::move(request), std::move(done));
  const auto changed = std::make_shared<bool>(false);
  std::vector<Step> steps;
  for (const auto& line : split(request.etag, '\n')) {
    Request page = request;
    page.etag = line.substr(0, line.find(' '));
    page.url = line.substr(line.find(' ') + 1);
    *changed |= !same_origin(page.url, options_.api_url);
    steps.emplace_back([=, this](const Done<>& asked) {
      if (*changed) return asked({});
      get(page, [=](const Result<Reply>& reply) {
        *changed = !reply || !reply->unchanged();
        asked({});
      });
    });
  }
  in_turn(std::move(steps), then(done, [=, this]() mutable {
            if (!*changed) return done(Reply{.status = 304, .etag = request.etag});
            request.etag.clear();
            read_all(request, done);
          }));
}

void Api::read_all(Request request, Done<Reply> done) {
  get_page(request, then(done, [=, this](Reply first) {
             read_on(request, std::move(first), std::numeric_limits<std::size_t>::max(), 1, done);
           }));
}

void Api::each_page(Request request, std::function<bool(const Json&)> take, Done<> done) {
  get_page(request, then(done, std::bind_front(&Api::take_page, this, request, take, 1, done)));
}

void Api::take_page(const Request& request, const std::function<bool(const Json&)>& take, int pages,
                    const Done<>& done, const Reply& page) {
  if (!take(page.body) || page.next.empty() || pages == max_pages) return done({});
  get(going_to(request, page.next),
      then(done, std::bind_front(&Api::take_page, this, request, take, pages + 1, done)));
}

void Api::get_tail(Request request, std::size_t count, Done<Reply> done) {
  get_page(request, then(done, [=, this](Reply first) {
             if (first.next.empty() || first.last.empty() || first.last == first.next) {
               return read_on(request, std::move(first), count, 1, done);
             }
             read_back(request,
                       {.status = first.status, .body = Json::array(), .previous = first.last},
                       count, done);
           }));
}

void Api::read_on(Request request, Reply so_far, std::size_t keep, int pages, Done<Reply> done) {
  if (!so_far.body.is_array()) so_far.body = Json::array();
  keep_last(so_far.body, keep);
  if (so_far.next.empty()) return done(std::move(so_far));
  if (pages == max_pages) {
    return done(refuse("The list at " + parse_url(so_far.url).path + " has more than " +
                       std::to_string(max_pages) + " pages."));
  }
  if (pages == 1) so_far.etag = etag_line(so_far);
  const auto reply = std::make_shared<Reply>(std::move(so_far));
  get(going_to(request, reply->next), then(done, [=, this](Reply page) {
        append(reply->body, std::move(page.body));
        reply->next = page.next;
        const bool covered = !(page.next.empty() ? page.etag : page.page_etag).empty();
        reply->etag = covered && !reply->etag.empty() ? reply->etag + etag_line(page) : "";
        read_on(request, std::move(*reply), keep, pages + 1, done);
      }));
}

void Api::read_back(Request request, Reply so_far, std::size_t count, Done<Reply> done) {
  keep_last(so_far.body, count);
  if (so_far.previous.empty() || so_far.body.size() == count) return done(std::move(so_far));
  const auto later = std::make_shared<Reply>(std::move(so_far));
  get(going_to(request, later->previous), then(done, [=, this](Reply page) {
        if (!page.body.is_array()) page.body = Json::array();
        if (page.previous.empty() && page_of(page.url) > 1) {
          page.previous = with_page(page.url, page_of(page.url) - 1);
        }
        append(page.body, std::move(later->body));
        read_back(request, std::move(page), count, done);
      }));
}

}  // namespace superagent::github
