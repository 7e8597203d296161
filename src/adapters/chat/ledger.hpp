#pragma once

#include <map>
#include <string>
#include <vector>

#include "superagent/ports/intake.hpp"

namespace superagent::chat {

// How far each chat has been read, kept in cursors.
class Ledger {
 public:
  struct Mark {
    Time since{};                      // Every message before this has been dealt with.
    std::vector<std::string> threads;  // The latest that the agent had a part in, oldest first.
  };

  // Where there is no cursor yet, reading begins at `started`.
  Ledger(Intake& intake, const std::string& source, const std::vector<std::string>& listed,
         Time started);

  const Mark& mark(const std::string& chat) { return entry(chat); }
  // The latest that we have heard from.
  const std::vector<std::string>& direct_chats() const { return direct_chats_; }

  void advance(const std::string& chat, Time since);
  void note_thread(const std::string& chat, const std::string& root);
  void note_direct_chat(const std::string& chat);

  // Stores `triggers` together with the marks that have changed.
  void store(std::vector<Trigger> triggers, Done<> done);

 private:
  Mark& entry(const std::string& chat, Time otherwise = {});
  void touch(const std::string& chat);
  void touch_index();

  Intake& intake_;
  std::string prefix_;
  Time first_start_;
  std::vector<std::string> direct_chats_;
  std::map<std::string, Mark> marks_;
  std::map<std::string, std::string> unstored_;
};

}  // namespace superagent::chat
