add_library(collections_fixture STATIC history.c items.c)
target_link_libraries(collections_fixture PUBLIC store_fixture)

foreach(topic arguments expiry large limits model operator_state rescale sessions storage_model storage)
    sill_add_test(collections_${topic} ${topic}_test.c)
    target_link_libraries(collections_${topic} PRIVATE collections_fixture window_cluster)
endforeach()
target_sources(collections_model PRIVATE naive.c)
