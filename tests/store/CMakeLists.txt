add_library(store_fixture STATIC combiners.c fixture.c system.c)
target_link_libraries(store_fixture PUBLIC test_support)

file(GLOB model_sources CONFIGURE_DEPENDS model/*.c)
sill_add_test(store_model ${model_sources})
target_link_libraries(store_model PRIVATE store_fixture)

foreach(topic arguments cache checkpoint_cost damage dead_state directory disk_cap limits memory order
        peek recovery rescale stats threads views transfer)
    sill_add_test(store_${topic} ${topic}_test.c)
    target_link_libraries(store_${topic} PRIVATE store_fixture)
endforeach()
