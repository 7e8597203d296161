#pragma once

#include <optional>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/brief.hpp"
#include "superagent/domain/trigger.hpp"

namespace superagent {

struct Post {
  std::string marker;  // Letters, digits and "-". Unique to this post, the same on each try.
  std::string text;    // Markdown. The channel shortens it if it must, and makes it ping no crowd.
  std::string reply_to;  // Optional: an InlineComment::reply_to.
  // The keys of the thread's requests that need nothing more. See Brief::answer.
  std::vector<std::string> answers;
};

// A place where people talk. Each call is one attempt; retrying is the effect queue's job.
class Channel {
 public:
  virtual ~Channel() = default;

  // The most words that a reply here may hold, or zero for any number.
  virtual int max_words() const { return 0; }

  // The thread that `url` names, if it is one of ours that we may read.
  virtual std::optional<Thread> thread_at(const std::string& /*url*/) { return std::nullopt; }

  // Whether a message with this text comes with files, which only `brief` reads.
  virtual bool has_attachments(const std::string& /*text*/) const { return false; }

  // Who `sender` is in `repository`, which only a forge's channel heeds. Never Role::unknown.
  virtual void identify(const std::string& repository, const std::string& sender,
                        Done<Role> done) = 0;

  // The thread of `request` as it reads now. All of a pull request's reviews and its checks come
  // only if `request.standing` is set.
  virtual void brief(const Trigger& request, Done<Brief> done) = 0;

  // Shows that `item` was seen. Safe to repeat.
  virtual void react(const Thread& thread, const std::string& item, Done<> done) = 0;

  // Gives the new message's item. Not safe to repeat: the error is `uncertain` whenever the message
  // may have been made.
  virtual void post(const Thread& thread, const Post& post, Done<std::string> done) = 0;

  // The item of the message that we ourselves made for `post`, if there is one. A channel that
  // cannot look fails permanently, so the post is shown to the operator and not sent again.
  virtual void find(const Thread& thread, const Post& post,
                    Done<std::optional<std::string>> done) = 0;

  // Replaces the text of our own `item`, keeping its marker. Safe to repeat.
  virtual void edit(const Thread& thread, const std::string& item, const Post& post,
                    Done<> done) = 0;
};

}  // namespace superagent
