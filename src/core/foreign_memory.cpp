#include <tessera/core/error.hpp>
#include <tessera/core/foreign_memory.hpp>

#include <cstring>

namespace tessera {
namespace {

auto unset(const Execution& space) {
  return Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "tessera::core::row_buffer");
}

void copy_rows(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch, std::size_t width,
               std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) std::memcpy(to + row * to_pitch, from + row * from_pitch, width);
}

}  // namespace

bool is_local_memory([[maybe_unused]] const Execution& space, [[maybe_unused]] const void* address) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaPointerAttributes kind{};
  if (cudaPointerGetAttributes(&kind, address) != cudaSuccess || kind.type != cudaMemoryTypeDevice) return false;
  if (kind.device != space.cuda_device())
    throw InputError("the data are on GPU {}, but Tessera runs on GPU {}; set KOKKOS_DEVICE_ID", kind.device,
                     space.cuda_device());
#endif
  return true;
}

RowBuffer::RowBuffer(const Execution& space, std::size_t width, std::size_t most_rows)
    : space_(space), width_(width), rows_(unset(space), width * most_rows) {}

void RowBuffer::fetch(const std::byte* from, std::size_t pitch, std::size_t rows) {
#ifdef KOKKOS_ENABLE_CUDA
  const cudaStream_t stream = space_.cuda_stream();
  const cudaError_t result =
      pitch == width_ ? cudaMemcpyAsync(data(), from, width_ * rows, cudaMemcpyDefault, stream)
                      : cudaMemcpy2DAsync(data(), width_, from, pitch, width_, rows, cudaMemcpyDefault, stream);
  if (result != cudaSuccess) throw Error("cannot copy from the host to the GPU: {}", cudaGetErrorString(result));
#else
  copy_rows(data(), width_, from, pitch, width_, rows);
#endif
}

// CUDA's own pitched copy to pageable memory takes 0.3 microseconds a row, however short.
void RowBuffer::deliver(std::byte* to, std::size_t pitch, std::size_t rows) {
  const bool dense = pitch == width_;
  if (!dense && !on_host_.is_allocated()) on_host_ = decltype(on_host_)(unset(space_), rows_.size());
  const std::size_t bytes = width_ * rows;
  Kokkos::deep_copy(space_, Kokkos::View<std::byte*, Kokkos::HostSpace>(dense ? to : on_host_.data(), bytes),
                    Kokkos::View<std::byte*>(data(), bytes));
  space_.fence("tessera::core::deliver_rows");
  if (!dense) copy_rows(to, pitch, on_host_.data(), width_, width_, rows);
}

}  // namespace tessera
