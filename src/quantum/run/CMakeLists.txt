target_sources(tessera_quantum PRIVATE run.cpp schedule.cpp tally.cpp)
