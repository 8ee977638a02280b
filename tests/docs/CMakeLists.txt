sill_add_test(docs_snippets snippets_test.c)

# Sanitizers add nothing to the rest.
find_program(PYTHON python3)
if(SILL_SANITIZE OR NOT PYTHON)
    return()
endif()

function(sill_add_docs_test name script)
    add_test(NAME docs_${name} COMMAND ${PYTHON} -B tests/docs/${script} ${ARGN}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

sill_add_docs_test(checks checks_test.py ${PROJECT_BINARY_DIR})
sill_add_docs_test(pages check_pages.py)
# One page links a program against the shared library.
if(SILL_BUILD_CLI AND SILL_INSTALL)
    sill_add_docs_test(shell run_shell.py ${PROJECT_BINARY_DIR})
endif()
