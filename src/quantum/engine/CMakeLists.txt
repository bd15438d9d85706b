target_sources(tessera_quantum PRIVATE amplitudes.cpp encoder.cpp executor.cpp launch.cpp merger.cpp planner.cpp
               register.cpp scales.cpp scheduler.cpp staging.cpp tiling.cpp)
