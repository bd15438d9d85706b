#include <tessera/core/error.hpp>
#include <tessera/core/foreign_memory.hpp>

#include <cstring>

namespace tessera {

#ifdef KOKKOS_ENABLE_CUDA

bool is_local_memory(const Execution& space, const void* address) {
  cudaPointerAttributes kind{};
  if (cudaPointerGetAttributes(&kind, address) != cudaSuccess || kind.type != cudaMemoryTypeDevice) return false;
  if (kind.device != space.cuda_device())
    throw InputError("the data are on GPU {}, but Tessera runs on GPU {}; set KOKKOS_DEVICE_ID", kind.device,
                     space.cuda_device());
  return true;
}

void copy_rows(const Execution& space, Pitched<std::byte> to, Pitched<const std::byte> from, std::size_t width,
               std::size_t rows) {
  const cudaError_t result =
      to.pitch == width && from.pitch == width
          ? cudaMemcpyAsync(to.data, from.data, width * rows, cudaMemcpyDefault, space.cuda_stream())
          : cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, width, rows, cudaMemcpyDefault,
                              space.cuda_stream());
  if (result != cudaSuccess) throw Error("cannot copy between host and GPU: {}", cudaGetErrorString(result));
}

#else

bool is_local_memory(const Execution& /*space*/, const void* /*address*/) { return true; }

void copy_rows(const Execution& space, Pitched<std::byte> to, Pitched<const std::byte> from, std::size_t width,
               std::size_t rows) {
  space.fence("tessera::core::copy_rows");
  for (std::size_t row = 0; row < rows; ++row)
    std::memcpy(to.data + row * to.pitch, from.data + row * from.pitch, width);
}

#endif

}  // namespace tessera
