add_library(aggregates_tally STATIC tally.c)
target_link_libraries(aggregates_tally PUBLIC store_fixture)

foreach(topic numbers sketches values)
    sill_add_test(aggregates_${topic} ${topic}_test.c)
    target_link_libraries(aggregates_${topic} PRIVATE aggregates_tally)
endforeach()
