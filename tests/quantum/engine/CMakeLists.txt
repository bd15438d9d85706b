tessera_test(engine SOURCES merger.cpp register.cpp scheduler.cpp LIBRARIES tessera::quantum RANKS 2 4)
