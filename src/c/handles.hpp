// What the handles of tessera.h hold, and what all its functions share.
#pragma once

#include <tessera/c/tessera.h>
#include <tessera/core/error.hpp>
#include <tessera/dirac/site_records.hpp>

#include <functional>
#include <memory>

// NOLINTBEGIN(readability-identifier-naming): these are the names that C sees
struct tessera_lattice {
  std::shared_ptr<MPI_Comm> communicator;  ///< Freed with the last handle that uses it.
  tessera::lattice::Lattice lattice;
};

struct tessera_links {
  tessera_lattice owner;
  std::shared_ptr<const tessera::lattice::GaugeField> field;
};
// NOLINTEND(readability-identifier-naming)

namespace tessera::c {

/// Runs `work`, and turns what it throws into a status and a message.
tessera_status guarded(const std::function<void()>& work) noexcept;

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError("{} is a null pointer", name);
  return *pointer;
}

/// Sets `*handle` to a new object from `make()`, or to null if that fails.
template <class Handle, class Make>
tessera_status create(Handle** handle, const Make& make) {
  return guarded([&] {
    required(handle, "the place for the handle") = nullptr;
    *handle = new Handle(make());
  });
}

/// Returns a value that must be one of the constants from 0 to `last`.
int constant(int value, int last, const char* name);

dirac::SiteLayout layout_of(const tessera_layout* layout, int parts);

}  // namespace tessera::c
