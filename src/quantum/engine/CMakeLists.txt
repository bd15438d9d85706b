target_sources(tessera_quantum PRIVATE amplitudes.cpp register.cpp)
