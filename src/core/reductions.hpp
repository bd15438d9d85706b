// The whole reductions library; docs/reductions.md is its manual.
#pragma once

#include <tessera/core/exact_sum.hpp>
#include <tessera/core/rank_sum.hpp>
#include <tessera/core/scatter.hpp>
#include <tessera/core/sum.hpp>
#include <tessera/core/view_sum.hpp>
#include <tessera/kernels/reduce/kokkos_support.hpp>
