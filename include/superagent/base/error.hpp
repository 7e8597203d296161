#pragma once

#include <expected>
#include <functional>
#include <string>

#include "superagent/base/enum.hpp"
#include "superagent/base/time.hpp"

namespace superagent {

BOOST_DEFINE_ENUM_CLASS(ErrorKind,
                        transient,       // Did not happen; may work later.
                        offline,         // Did not happen: the machine cannot be reached.
                        uncertain,       // May have happened.
                        permanent,       // Did not happen and never will as asked.
                        needs_operator,  // Did not happen; works once the operator acts.
                        too_large)       // A model request that does not fit the window.

// Code branches on `kind`; people read the text, which holds no secret.
struct Error {
  ErrorKind kind = ErrorKind::permanent;
  std::string cause;
  std::string remedy;
  Duration retry_after{};  // The other side's wish, if it stated one.

  std::string message() const { return remedy.empty() ? cause : cause + " " + remedy; }
};

template <class T = void>
using Result = std::expected<T, Error>;

// The end of an asynchronous call. Runs once, on the loop, after that call has returned.
template <class T = void>
using Done = std::function<void(Result<T>)>;

inline std::unexpected<Error> fail(ErrorKind kind, std::string cause, std::string remedy = {}) {
  return std::unexpected{Error{kind, std::move(cause), std::move(remedy)}};
}

// A permanent failure.
inline std::unexpected<Error> refuse(std::string cause, std::string remedy = {}) {
  return fail(ErrorKind::permanent, std::move(cause), std::move(remedy));
}

}  // namespace superagent
