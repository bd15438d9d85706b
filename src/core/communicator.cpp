#include <tessera/core/communicator.hpp>
#include <tessera/core/error.hpp>

#include <numeric>

namespace tessera {

Communicator::Communicator(MPI_Comm handle) : handle_(handle) {
  MPI_Comm_rank(handle, &rank_);
  MPI_Comm_size(handle, &size_);
}

void Communicator::broadcast(std::string& text, int root) const {
  if (size_ == 1) return;
  auto length = static_cast<int>(text.size());
  broadcast(length, root);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, handle_);
}

std::vector<std::vector<std::uint64_t>> Communicator::all_to_all(
    const std::vector<std::vector<std::uint64_t>>& lists) const {
  if (size_ == 1) return lists;
  std::vector<int> send_counts, receive_counts(size_), send_starts(size_), receive_starts(size_);
  std::vector<std::uint64_t> sent;
  for (const auto& list : lists) {
    send_counts.push_back(static_cast<int>(list.size()));
    sent.insert(sent.end(), list.begin(), list.end());
  }
  MPI_Alltoall(send_counts.data(), 1, MPI_INT, receive_counts.data(), 1, MPI_INT, handle_);
  std::exclusive_scan(send_counts.begin(), send_counts.end(), send_starts.begin(), 0);
  std::exclusive_scan(receive_counts.begin(), receive_counts.end(), receive_starts.begin(), 0);
  std::vector<std::uint64_t> received(receive_starts.back() + receive_counts.back());
  MPI_Alltoallv(sent.data(), send_counts.data(), send_starts.data(), MPI_UINT64_T, received.data(),
                receive_counts.data(), receive_starts.data(), MPI_UINT64_T, handle_);
  std::vector<std::vector<std::uint64_t>> result(size_);
  for (int r = 0; r < size_; ++r) {
    const auto first = received.begin() + receive_starts[r];
    result[r].assign(first, first + receive_counts[r]);
  }
  return result;
}

void Communicator::together(const std::function<void()>& work) const {
  if (size_ == 1) return work();
  std::string message;
  bool failed = false, bad_input = false;
  try {
    work();
  } catch (const std::exception& error) {
    failed = true;
    bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    message = error.what();
  }
  const int first = all_reduce(failed ? rank_ : size_, MPI_MIN);
  if (first == size_) return;
  broadcast(message, first);
  broadcast(bad_input, first);
  if (bad_input) throw InputError("{}", message);
  throw Error("{}", message);
}

void Communicator::on_root(const std::function<void()>& work) const {
  together([&] {
    if (is_root()) work();
  });
}

}  // namespace tessera
