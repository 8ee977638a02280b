add_executable(windowed_sum windowed_sum.c)
target_link_libraries(windowed_sum PRIVATE sill::sill)

# Stops it half way, runs it again, and compares what the two runs printed.
add_test(NAME example_windowed_sum COMMAND sh -ec [[
    rm -rf windowed_sum.state
    "$1" windowed_sum.state 4 >windowed_sum.output
    "$1" windowed_sum.state >>windowed_sum.output
    diff -u "$2" windowed_sum.output
]] sh $<TARGET_FILE:windowed_sum> ${CMAKE_CURRENT_SOURCE_DIR}/windowed_sum.expected)

add_executable(session_count session_count.c)
target_link_libraries(session_count PRIVATE sill::sill)
add_test(NAME example_session_count COMMAND sh -ec [[
    rm -rf session_count.state
    "$1" session_count.state >session_count.output
    diff -u "$2" session_count.output
]] sh $<TARGET_FILE:session_count> ${CMAKE_CURRENT_SOURCE_DIR}/session_count.expected)

add_executable(interval_join interval_join.c)
target_link_libraries(interval_join PRIVATE sill::sill)
add_test(NAME example_interval_join COMMAND sh -ec [[
    rm -rf interval_join.state
    "$1" interval_join.state >interval_join.output
    diff -u "$2" interval_join.output
]] sh $<TARGET_FILE:interval_join> ${CMAKE_CURRENT_SOURCE_DIR}/interval_join.expected)
