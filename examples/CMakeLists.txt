# Runs the example on a new state folder, and compares what it prints with NAME.expected. Further
# arguments are for a first run that stops half way, from which the second goes on.
function(sill_add_example name)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE sill::sill)
    add_test(NAME example_${name} COMMAND sh -ec [[
        program=$1 expected=$2 name=$3
        shift 3
        rm -rf "$name.state" "$name.output"
        if [ $# -gt 0 ]; then "$program" "$name.state" "$@" >"$name.output"; fi
        "$program" "$name.state" >>"$name.output"
        diff -u "$expected" "$name.output"
    ]] sh $<TARGET_FILE:${name}> ${CMAKE_CURRENT_SOURCE_DIR}/${name}.expected ${name} ${ARGN})
endfunction()

sill_add_example(windowed_sum 4)
sill_add_example(session_count)
sill_add_example(interval_join)
sill_add_example(click_counts 370000)
sill_add_example(spill_and_restore)
