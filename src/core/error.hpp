#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace tessera {

/// A run that could not be completed: a full disk, a solver that does not converge. The program exits with 1.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A bad argument or file. The message names the value and what would be right. The program exits with 2.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace tessera
