#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>

#include "system.hpp"
#include "text.hpp"

// Paths are as a model writes them, so "~/" is the home.
namespace superagent::hand {

struct OpenFile {
  Descriptor descriptor;
  off_t size = 0;
  mode_t mode = 0;
};

Outcome<OpenFile> open_regular(const std::string& path);

// Changes to files, which are kept in memory until `commit` makes all of them or none.
class FileChanges {
 public:
  struct File {
    std::string name;  // As it was first asked for.
    bool existed = false;
    mode_t mode = 0644;
    std::string original;                // Empty for a new file.
    std::optional<std::string> content;  // None if it is not there, or is to go.
  };

  // The file as the changes so far leave it, to be changed further. Links are followed.
  Outcome<File*> open(const std::string& path);
  // The same, but it must be there.
  Outcome<File*> existing(const std::string& path);
  // Of a link, the link goes.
  Outcome<> remove(const std::string& path);
  Outcome<> move(const std::string& from, const std::string& to);

  Outcome<> commit() const;

  // By full path.
  const std::map<std::string, File>& files() const { return files_; }

 private:
  std::map<std::string, File> files_;
};

}  // namespace superagent::hand
