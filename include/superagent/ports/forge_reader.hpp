#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "superagent/base/error.hpp"
#include "superagent/domain/brief.hpp"
#include "superagent/domain/search_query.hpp"

namespace superagent {

// Something on a forge.
struct Target {
  std::string repository;  // As configured. Empty for an attachment of no known thread.
  int number = 0;          // Of its issue or pull request, if it has one.
  // Below that, or else below the repository: "files", "commit/5d41402". Empty for the thread.
  std::string part;
  std::string attachment;  // Its address, if it is a file that someone attached.
};

// One author's text.
struct PageEntry {
  std::string heading;  // One line of the forge's facts, with none of the author's words.
  Note note;
  int number = 0;          // Of the issue or pull request that it is part of, if any.
  std::string repository;  // Set if it comes from another one than was asked for.
};

struct ForgePage {
  std::vector<PageEntry> entries;
  std::string footer;         // What else there is, and how to read on.
  std::vector<Image> images;  // Only allowed people's.
};

struct PageWish {
  std::optional<std::int64_t> offset;
  std::size_t bytes = 0;  // About as many as the page should take.
  Time as_of{};  // An issue that was touched later is worth asking whether its text changed too.
};

// Reads a forge for models. It knows nothing of audiences: the engine decides who may ask.
class ForgeReader {
 public:
  virtual ~ForgeReader() = default;

  // These two ask nobody, and know only the configured repositories.
  virtual std::optional<Target> target_at(const std::string& url) const = 0;
  virtual std::optional<Thread> thread_of(const std::string& repository, int number) const = 0;

  // Gives nothing if there is no such thing.
  virtual void view(const Target& target, const PageWish& wish,
                    Done<std::optional<ForgePage>> done) = 0;
  // The repository's issues and pull requests that fit all of `terms`.
  virtual void list(const std::string& repository, const std::vector<SearchTerm>& terms,
                    const PageWish& wish, Done<ForgePage> done) = 0;
};

}  // namespace superagent
