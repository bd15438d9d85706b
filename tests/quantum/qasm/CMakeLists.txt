tessera_test(qasm SOURCES language.cpp mistakes.cpp fuzz.cpp run.cpp LIBRARIES tessera::quantum RANKS 2 4)
target_compile_options(test-qasm PRIVATE -O0) # the library does the work
