#pragma once

#include <gmime/gmime.h>

#include <memory>
#include <string>
#include <vector>

namespace superagent::mail {

// Before any other call of GMime's. Safe to repeat.
void start_gmime();

struct Unref {
  void operator()(void* object) const { g_object_unref(object); }
};
template <class T>
using Owned = std::unique_ptr<T, Unref>;

// Both take null.
std::string borrowed(const char* text);
std::string taken(char* text);

// In lower case. One that would need quoting anywhere is left as an empty string.
std::vector<std::string> addresses_in(InternetAddressList* list);

}  // namespace superagent::mail
