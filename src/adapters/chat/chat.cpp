#include "superagent/adapters/chat/chat.hpp"

#include <algorithm>
#include <map>

#include "connector.hpp"
#include "files.hpp"
#include "first_seen.hpp"
#include "inbox.hpp"
#include "missed.hpp"
#include "parts.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"

namespace superagent::chat {
namespace {

constexpr std::size_t latest_replies = 30;
constexpr Duration longest_doubt = 30 * 24h;
const std::string any_chat = "*";
const std::string cut_notice = "\n\n(The rest is too long to show here.)";

class Chat final : public Source, public Channel {
 public:
  Chat(os::Loop& loop, std::unique_ptr<Service> service, Options options)
      : loop_{loop}, service_{std::move(service)}, options_{std::move(options)} {}

  Channel* channel() override { return this; }

  void start(Intake& intake) override {
    intake_ = &intake;
    tries_.emplace(intake, service_->name() + "/posting");
    beginnings_.emplace(intake, service_->name() + "/began");
    beginnings_->note(any_chat, system_now());
    // Unlike a direct chat, a newly listed one has a past that was never meant for the agent.
    for (const auto& chat : options_.chats) beginnings_->note(chat, system_now());
    service_->start(intake);
    begin();
  }

  void diagnose(std::function<void(std::vector<Finding>)> done) override {
    const auto found = std::make_shared<std::vector<Finding>>();
    const auto check = [found](std::string subject, std::function<void(Done<std::string>)> ask) {
      return Step{[found, subject, ask](const Done<>& next) {
        ask([found, subject, next](const Result<std::string>& answer) {
          found->push_back({subject, answer});
          discarding(next)(answer);
        });
      }};
    };
    std::vector<Step> later{check(part_of(*service_, "events"), [this](const auto& answer) {
      service_->endpoint(then(answer, [answer](const Endpoint&) { answer("They are offered."); }));
    })};
    for (const auto& chat : options_.chats) {
      later.push_back(check(part_of(*service_, chat), [this, chat](const auto& answer) {
        service_->history(chat, service_->now(),
                          then(answer, [answer](const Messages&) { answer("It can be read."); }));
      }));
    }
    in_turn({check(service_->name(), std::bind_front(&Service::sign_in, service_.get())),
             std::bind_front(each_in_turn, later)},
            [found, done](const Result<>&) { done(std::move(*found)); });
  }

  int max_words() const override { return 100; }

  std::optional<Thread> thread_at(const std::string& url) override { return rooms_.thread_at(url); }

  bool has_attachments(const std::string& text) const override { return text.contains(file_mark); }

  void identify(const std::string&, const std::string& sender, Done<Role> done) override {
    loop_.post([done, role = rooms_.role_of(sender, Author::person)] { done(role); });
  }

  void brief(const Trigger& request, Done<Brief> done) override {
    const Place place = place_of(request.thread);
    const bool has_past = !place.root.empty() && place.root != request.item;
    if (!has_past && !has_attachments(request.text)) return loop_.post([done] { done(Brief{}); });
    const Done<Messages> read = [=, this](Result<Messages> thread) {
      if (thread) {
        std::erase_if(*thread,
                      [&](const Message& one) { return !has_past && one.id != request.item; });
        sort_by_time(*thread);
        Brief brief = has_past ? brief_of(*thread) : Brief{};
        return add_files(*service_, rooms_, request, *thread, std::move(brief), done);
      }
      // The request's own words are worth an answer without waiting for an operator.
      if (thread.error().kind == ErrorKind::needs_operator)
        return done(refuse(thread.error().cause));
      done(std::unexpected{thread.error()});
    };
    signed_in(read, [=, this] {
      if (place.root.empty()) return service_->history(place.chat, request.at - 1s, read);
      service_->replies(place, Time{}, read);
    });
  }

  void react(const Thread& thread, const std::string& item, Done<> done) override {
    signed_in(done, [=, this] { service_->react(place_of(thread), item, done); });
  }

  // A long post is several messages, and goes by the id of the first.
  void post(const Thread& thread, const Post& post, Done<std::string> done) override {
    const Place place = place_of(thread);
    const auto parts = parts_for(post);
    const Done<> posted = [=, this](const Result<>& outcome) {
      if (outcome || outcome.error().kind == ErrorKind::needs_operator) {
        intake_->set_problem(part_of(*service_, place.chat + " replies"), error_of(outcome));
      }
      if (!outcome) return done(std::unexpected{outcome.error()});
      if (inbox_) inbox_->note_post(place);
      done(conclude(parts));
    };
    std::vector<Step> steps;
    for (const Post& part : parts) {
      // An earlier run may have made some of them.
      if (parts.size() > 1)
        steps.emplace_back(std::bind_front(&Chat::find_tried, this, place, part));
      steps.emplace_back(std::bind_front(&Chat::post_part, this, place, part));
    }
    signed_in(posted, [=] { in_turn(steps, posted); });
  }

  void find(const Thread& thread, const Post& post,
            Done<std::optional<std::string>> done) override {
    const auto parts = parts_for(post);
    const auto answer = [=, this] {
      const auto is_made = [this](const Post& part) { return made_.contains(part.marker); };
      done(std::ranges::all_of(parts, is_made) ? std::optional{conclude(parts)} : std::nullopt);
    };
    std::vector<Step> steps;
    for (const Post& part : parts)
      steps.emplace_back(std::bind_front(&Chat::find_part, this, place_of(thread), part));
    signed_in(done, [=] { in_turn(steps, then(done, answer)); });
  }

  void edit(const Thread& thread, const std::string& item, const Post& post, Done<> done) override {
    Post shown = post;
    if (!service_->fits(post.text)) {
      shown = parts_of(post, [this](const std::string& text) {
                return service_->fits(text + cut_notice);
              }).front();
      shown.text += cut_notice;
    }
    signed_in(done, [=, this] { service_->edit(place_of(thread), item, shown, done); });
  }

 private:
  std::vector<Post> parts_for(const Post& post) const {
    return parts_of(post, [this](const std::string& text) { return service_->fits(text); });
  }

  void post_part(const Place& place, const Post& part, const Done<>& done) {
    if (made_.contains(part.marker)) return loop_.post([done] { done({}); });
    tries_->forget_before(service_->now() - longest_doubt);
    tries_->note(part.marker, service_->now());
    const auto note = then(done, [=, this](const std::string& id) {
      made_[part.marker] = id;
      done({});
    });
    tries_->store(then(done, [=, this] { service_->post(place, part, note); }));
  }

  void find_part(const Place& place, const Post& part, const Done<>& done) {
    if (made_.contains(part.marker)) return loop_.post([done] { done({}); });
    service_->find(place, part, tries_->of(part.marker),
                   then(done, [=, this](const std::optional<std::string>& id) {
                     if (id) made_[part.marker] = *id;
                     done({});
                   }));
  }

  void find_tried(const Place& place, const Post& part, const Done<>& done) {
    tries_->of(part.marker) ? find_part(place, part, done) : done({});
  }

  // Once all are made. Gives the id of the first.
  std::string conclude(const std::vector<Post>& parts) {
    std::string id = made_.at(parts.front().marker);
    for (const Post& part : parts) {
      tries_->forget(part.marker);
      made_.erase(part.marker);
    }
    return id;
  }

  // What is said from now on is read later, even if this run never signs in.
  void begin() {
    beginnings_->store([this](const Result<>& stored) {
      if (stored) return connector_.connect();
      retry_.start(options_.retry_base, [this] { begin(); });
    });
  }

  // Only after a sign-in is the service's clock known.
  Time beginning_of(const std::string& chat) const {
    const Time ours = beginnings_->of(chat).value_or(beginnings_->of(any_chat).value());
    return ours + (service_->now() - system_now());
  }

  template <class T, class Next>
  void signed_in(const Done<T>& done, Next next) {
    if (inbox_) return next();
    sign_in(then(done, std::move(next)));
  }

  void sign_in(Done<> done) {
    sign_ins_.join("", std::move(done), [this](const Done<>& signed_in) {
      service_->sign_in(then(signed_in, [this, signed_in](const std::string&) {
        if (!inbox_) {
          inbox_ = std::make_unique<Inbox>(loop_, *intake_, *service_, options_,
                                           std::bind_front(&Chat::beginning_of, this));
        }
        signed_in({});
      }));
    });
  }

  Connector::Events connection_events() {
    return {.endpoint =
                [this](const Done<Endpoint>& done) {
                  sign_in(then(done, [this, done] { service_->endpoint(done); }));
                },
            .opened =
                [this] {
                  inbox_->catch_up();
                  report(std::nullopt);
                },
            .deliver =
                [this](Message message, std::function<void()> acknowledge) {
                  inbox_->deliver(std::move(message), std::move(acknowledge));
                },
            .failed = [this](const Error& error) { report(error); }};
  }

  void report(std::optional<Error> problem) {
    intake_->set_problem(service_->name(), problem);
    if (!problem || problem->kind == ErrorKind::needs_operator ||
        problem->kind == ErrorKind::permanent) {
      intake_->ready(service_->name());
    }
  }

  // The opening, the latest replies, and the latest of the allowed people's before them.
  Brief brief_of(const Messages& thread) const {
    Brief brief;
    for (std::size_t at = thread.size(); at-- > 0;) {
      Note note = rooms_.note_of(thread[at]);
      const std::size_t most = (note.role == Role::allowed ? 2 : 1) * latest_replies;
      if (at == 0 || brief.notes.size() < most) {
        brief.notes.push_back(std::move(note));
      } else {
        ++brief.left_out;
      }
    }
    std::ranges::reverse(brief.notes);
    return brief;
  }

  os::Loop& loop_;
  std::unique_ptr<Service> service_;
  const Options options_;
  Rooms rooms_{*service_, options_};
  Intake* intake_ = nullptr;
  std::optional<FirstSeen> beginnings_;  // By chat, and by our own clock.
  // First tries of posts, by marker. One that was made leaves the cursor with the next one's write,
  // which follows the engine's own record of it.
  std::optional<FirstSeen> tries_;
  std::map<std::string, std::string> made_;  // Ids by marker, of unfinished posts' parts.
  os::Timer retry_{loop_};
  SharedCalls<void> sign_ins_;
  std::unique_ptr<Inbox> inbox_;  // From the first sign-in on.
  Connector connector_{loop_, options_, connection_events()};
};

}  // namespace

std::unique_ptr<Source> make_source(os::Loop& loop, std::unique_ptr<Service> service,
                                    Options options) {
  return std::make_unique<Chat>(loop, std::move(service), std::move(options));
}

}  // namespace superagent::chat
