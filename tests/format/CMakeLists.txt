sill_add_test(format_released released_test.c story_tables.c story_windows.c story_keyed.c)
target_link_libraries(format_released PRIVATE store_fixture)
