tessera_test(reduce SOURCES exact_sum.cpp scatter.cpp summers.cpp value_types.cpp views.cpp RANKS 2 3 4)
