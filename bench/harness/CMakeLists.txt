# The workloads, the driver and Sill's adapter: plain C that needs no peer.
file(GLOB harness_sources CONFIGURE_DEPENDS *.c models/*.c sill_adapter/*.c)
add_library(sill_harness STATIC ${harness_sources})
target_include_directories(sill_harness PUBLIC ..)
target_link_libraries(sill_harness PUBLIC sill::sill Threads::Threads m)
