#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "superagent/domain/ids.hpp"
#include "superagent/domain/message.hpp"
#include "superagent/domain/trigger.hpp"

namespace superagent {

// One message of a thread, as it reads now.
struct Note {
  std::string item;
  std::string version;
  std::string author;
  Role role = Role::stranger;
  std::string text;
  Time created_at{};
  Time changed_at{};  // The latest moment at which it may have changed.
};

struct PullHead {
  int number = 0;
  bool open = true;
  bool from_fork = false;
  std::string commit;
  std::string branch;
  std::string base_branch;
  std::string author;
  std::string base_commit;   // Of `base_branch`, when the forge last compared them.
  std::string merge_commit;  // The last that its merge put on `base_branch`. Empty until then.
};

// An issue or pull request that a request refers to.
struct LinkedThread {
  ThreadId thread;
  std::string title;
  std::vector<Note> notes;
  std::string facts;     // As in Brief.
  int left_out = 0;      // As in Brief.
  std::string relation;  // "parent" or "sub-issue"; empty for a mere link.
};

// A review's own text, or one of its comments.
struct ReviewNote {
  Note note;
  Verdict verdict = Verdict::none;
  std::optional<InlineComment> place;  // Of a comment. Its text is the note's.
};

struct AttachedFile {
  std::string name;  // Its address, if it has one that `view` takes.
  // The message that it came with. The text is the file's start and end, or says why there is none.
  Note note;
};

// A parent or a sub-issue.
struct Relative {
  std::string relation;
  std::string url;
};

// A thread as fetched once for one request. It is never refreshed.
struct Brief {
  std::string title;
  std::vector<Note> notes;  // The opening text, then a choice of comments, oldest first.
  std::optional<PullHead> pull;
  std::vector<Image> images;         // Attached to the request.
  std::vector<LinkedThread> linked;  // Added by the engine.
  // The address of our own post that has answered the request already, if the channel can tell.
  // Only a store that was restored from a backup does not know of that.
  std::string answer;

  std::string facts;  // The forge's own words for its state: "closed; labels: bug".
  int left_out = 0;   // Comments that are not among `notes`.
  std::vector<Relative> relatives;
  std::vector<ReviewNote> reviews;  // Oldest first, but each thread of comments together.
  std::string red_checks;           // Of the head, with the failing parts of their logs.
  std::vector<AttachedFile> attachments;
  std::vector<Image> other_images;  // Attached to the thread's other messages.
};

// A version of an item that a source delivered.
struct Sighting {
  std::string version;
  Time at{};
};

// Whether `note` may differ from what someone saw when they asked at `asked_at`.
bool may_have_changed(const Note& note, Time asked_at, std::span<const Sighting> sightings);

}  // namespace superagent
