add_library(timers_host STATIC host.c)
target_link_libraries(timers_host PUBLIC store_fixture)

foreach(topic api model rescale scale)
    sill_add_test(timers_${topic} ${topic}_test.c)
    target_link_libraries(timers_${topic} PRIVATE timers_host window_cluster)
endforeach()
