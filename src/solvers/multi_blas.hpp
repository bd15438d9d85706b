// Linear algebra on lists of vectors, of any length, each in one launch.
#pragma once

#include <tessera/core/error.hpp>
#include <tessera/solvers/device_tables.hpp>
#include <tessera/solvers/iteration.hpp>
#include <tessera/solvers/product_sums.hpp>

namespace tessera::solvers {

/// A matrix for each member of a batch.
using MemberMatrices = std::vector<SmallMatrix>;

enum class Update { assign, add };

/// All vectors must have the shape of the model. The block forms mix the members of a batch, and need
/// `entries().sibling(entry, member)`. Within an entry, products are added up in the vectors' own `Real`.
template <Vector V>
class MultiBlas {
  using View = ViewOf<V>;
  using Coefficient = Complex<typename View::Real>;
  using Sums = detail::ProductSums;

 public:
  using List = std::vector<const V*>;

  /// It allocates again only for a matrix that is larger than `rows` by `columns`. A block form has one column, and a
  /// row for each member of each vector in its list.
  explicit MultiBlas(const V& model, int rows = 1, int columns = 1)
      : space_(model.space()),
        entries_(model.entries()),
        batch_(model.batch()),
        parcel_(space_, (rows + columns + 2) * sizeof(Operand<View>) + rows * columns * batch_ * sizeof(Coefficient)),
        sums_(space_, model.communicator(), batch_, entries_.count(), entries_.period()) {
    sums_.target(Sums::tiles_a_column(rows) * columns);
  }

  /// Entry (i, j) is <a_i, b_j>.
  MemberMatrices inner_products(const List& a, const List& b) { return products(operands(a), operands(b)); }

  /// out_j = sum_i in_i c(i, j). An output may be an input too: they are written in turn, and each sees those before
  /// it. `Out` is V or SolutionOf<V>.
  template <Vector Out = V>
  void combine(const std::vector<Out*>& out, Update update, const List& in, const MemberMatrices& c) {
    combination(operands(out), update, operands(in), c);
  }

  /// Entry (i batch + k, m) is <member k of a_i, member m of b>.
  SmallMatrix block_inner_products(const List& a, const V& b) {
    const MemberMatrices columns = products(members_of(a), operands(List{&b}));
    SmallMatrix block(columns[0].rows(), batch_);
    for (int m = 0; m < batch_; ++m)
      for (int k = 0; k < block.rows(); ++k) block(k, m) = columns[m](k, 0);
    return block;
  }

  /// Member m of out = sum_ik (member k of in_i) c(i batch + k, m). The output must not be an input.
  template <Vector Out>
  void block_combine(Out& out, Update update, const List& in, const SmallMatrix& c) {
    for (const void* input : in)
      if (input == &out) throw InputError("a block combination cannot overwrite one of its inputs");
    MemberMatrices columns;
    for (int m = 0; m < c.columns(); ++m) columns.push_back(c.part(0, m, c.rows(), 1));
    combination(operands(std::vector{&out}), update, members_of(in), columns);
  }

 private:
  template <class Any>
  static auto operands(const std::vector<Any*>& list) {
    std::vector<Operand<ViewOf<std::remove_const_t<Any>>>> result;
    result.reserve(list.size());
    for (const Any* vector : list) result.push_back({vector->view()});
    return result;
  }

  std::vector<Operand<View>> members_of(const List& list) const {
    if (batch_ > 1 && !requires { entries_.sibling(entries_(0), 0); })
      throw InputError("block algebra needs vectors whose entries have `sibling`");
    std::vector<Operand<View>> result;
    for (const V* vector : list)
      for (int k = 0; k < batch_; ++k) result.push_back({vector->view(), k});
    return result;
  }

  MemberMatrices products(const std::vector<Operand<View>>& a, const std::vector<Operand<View>>& b) {
    using Kernel = MultiInnerProduct<EntriesOf<V>, View>;
    const int rows = a.size(), columns = b.size(), tiles_a_column = Sums::tiles_a_column(rows);
    if (const int tiles = tiles_a_column * columns; tiles > 0) {
      const auto [left, right] = parcel_.send(a, b);
      Kokkos::TeamPolicy<Execution, GpuBounds<Sums::team_size, Sums::teams_a_processor>,
                         Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>
          policy(space_, tiles * sums_.groups(tiles), Sums::team_size);
      Kokkos::parallel_for("tessera::solvers::inner_products",
                           policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes(Sums::team_size))),
                           Kernel{entries_, left, right, rows, tiles_a_column, tiles, sums_.target(tiles)});
    }
    return sums_.collect(rows, columns, ComplexVector<V>);
  }

  template <class OutView>
  void combination(const std::vector<Operand<OutView>>& out, Update update, const std::vector<Operand<View>>& in,
                   const MemberMatrices& c) {
    const int inputs = in.size(), outputs = out.size();
    const auto [to, from, coefficients] = parcel_.send(out, in, coefficient_table(c, inputs, outputs));
    for_each_index("tessera::solvers::combine_lists", space_, entries_.count(),
                   MultiCombination<EntriesOf<V>, OutView, View, ComplexVector<V>>{
                       entries_, to, from, coefficients, outputs, inputs, batch_, update == Update::add});
  }

  std::vector<Coefficient> coefficient_table(const MemberMatrices& c, int inputs, int outputs) const {
    using Real = View::Real;
    const auto fits = [&](const SmallMatrix& matrix) { return matrix.rows() == inputs && matrix.columns() == outputs; };
    if (std::ssize(c) != batch_ || !std::all_of(c.begin(), c.end(), fits))
      throw InputError("this combination needs {} by {} coefficients for each of {} members", inputs, outputs, batch_);
    std::vector<Coefficient> table;
    for (int j = 0; j < outputs; ++j)
      for (int i = 0; i < inputs; ++i)
        for (const SmallMatrix& matrix : c)
          table.push_back({static_cast<Real>(matrix(i, j).real()), static_cast<Real>(matrix(i, j).imag())});
    return table;
  }

  Execution space_;
  EntriesOf<V> entries_;
  int batch_;
  Parcel parcel_;
  Sums sums_;
};

}  // namespace tessera::solvers
