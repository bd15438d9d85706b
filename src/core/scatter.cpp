#include <tessera/core/error.hpp>
#include <tessera/core/scatter.hpp>
#include <tessera/core/sum_launcher.hpp>

namespace tessera {

Scatterer::Scatterer(const Execution& execution)
    : execution_(execution),
      processors_(detail::processor_count(execution)),
      saw_bad_key_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tessera::reduce::saw_bad_key")) {}

void Scatterer::require_unit_stride(const std::string& label, const char* name, std::size_t stride) {
  if (stride != 1) throw InputError("{}: the {} have stride {}; they must be contiguous", label, name, stride);
}

void Scatterer::require_key_for_each_value(const std::string& label, std::size_t keys, std::size_t values) {
  if (keys != values) throw InputError("{}: there are {} keys for {} values; each needs one", label, keys, values);
}

void Scatterer::refuse_key(const std::string& label, std::int64_t index, const std::string& key, std::uint64_t bins) {
  throw InputError("{}: item {} has key {}; with {} bins a key must be in [0, {})", label, index, key, bins, bins);
}

void* Scatterer::reserve_bytes(Buffer& buffer, std::size_t bytes) const {
  if (buffer.size() < bytes) {
    buffer = Buffer();  // so that the old and the new are never held together
    buffer = Buffer(Kokkos::view_alloc(execution_, "tessera::reduce::scatter_workspace"), bytes);
  }
  return buffer.data();
}

}  // namespace tessera
