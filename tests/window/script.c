/* Runs every file in scripts/ three ways: as it is, spilling after every call, and restoring from a
 * checkpoint after every call. With SILL_REWRITE set it writes the output into the files instead.
 *
 * A file has a command on each line (the *_commands.c files list them). One that prints anything
 * is followed by a line "----", its output, and an empty line. A comment starts with "#". */
#include "script.h"

#include <glob.h>
#include <stdlib.h>

int64_t parse_number(const char *word)
{
    REQUIRE(word != NULL, "a number is missing");
    if (strcmp(word, "min") == 0 || strcmp(word, "max") == 0) {
        return word[1] == 'i' ? INT64_MIN : INT64_MAX;
    }
    char *end;
    const int64_t number = strtoll(word, &end, 10);
    REQUIRE(end != word && *end == '\0', "\"%s\" is no number", word);
    return number;
}

static const struct command *find_command(const struct command *commands, const char *name)
{
    while (commands->name != NULL && strcmp(commands->name, name) != 0) {
        commands++;
    }
    return commands->name != NULL ? commands : NULL;
}

static void run_command(struct script *script, char *line)
{
    script->words = line;
    const char *name = next_word(script);
    const struct command *command = find_command(window_commands, name);
    command = command != NULL ? command : find_command(store_commands, name);
    command = command != NULL ? command : find_command(rescale_commands, name);
    REQUIRE(command != NULL, "\"%s\" is no command", name);
    command->run(script);
    script->words = NULL;
}

/* Text that grows in memory. */
struct memory_file {
    FILE *stream;
    char *text;
    size_t size;
};

static void memory_file_open(struct memory_file *file)
{
    file->stream = open_memstream(&file->text, &file->size);
    REQUIRE(file->stream != NULL, "no memory");
}

static void memory_file_close(struct memory_file *file)
{
    REQUIRE(fclose(file->stream) == 0, "no memory");
    free(file->text);
}

static const char *memory_file_text(struct memory_file *file)
{
    REQUIRE(fflush(file->stream) == 0, "no memory");
    return file->text;
}

struct source {
    const char *path;
    FILE *stream;
    int line_number;
    bool has_line;
    char line[256];
};

static void read_line(struct source *source)
{
    source->has_line = fgets(source->line, sizeof source->line, source->stream) != NULL;
    source->line[source->has_line ? strcspn(source->line, "\n") : 0] = '\0';
    source->line_number++;
}

/* Reads the output that follows a command, if any does, and the empty line after it. */
static void read_output(struct source *source, FILE *expected)
{
    if (strcmp(source->line, "----") != 0) {
        return;
    }
    for (read_line(source); source->line[0] != '\0'; read_line(source)) {
        (void)fprintf(expected, "%s\n", source->line);
    }
    read_line(source);
}

/* Runs the present line and adds it, with the output that it gave, to `transcript`. */
static void run_line(struct script *script, struct source *source, FILE *transcript, bool check)
{
    static const char *const ways[] = {"as it is", "spilling", "restoring"};
    test_context("%s:%d, %s", source->path, source->line_number, ways[script->way]);
    (void)fprintf(transcript, "%s\n", source->line);
    struct memory_file actual;
    memory_file_open(&actual);
    script->output = actual.stream;
    if (source->line[0] != '#' && source->line[0] != '\0') {
        run_command(script, source->line);
    }
    struct memory_file expected;
    memory_file_open(&expected);
    read_line(source);
    read_output(source, expected.stream);
    REQUIRE(!check || strcmp(memory_file_text(&actual), memory_file_text(&expected)) == 0,
            "the output is\n%sand not\n%s", actual.text, expected.text);
    if (memory_file_text(&actual)[0] != '\0') {
        (void)fprintf(transcript, "----\n%s%s", actual.text, source->has_line ? "\n" : "");
    }
    memory_file_close(&expected);
    memory_file_close(&actual);
}

static glob_t paths;

START_TEST(script_gives_its_output)
{
    struct script script = {.way = (enum way)(_i % WAY_COUNT)};
    struct source source = {.path = paths.gl_pathv[_i / WAY_COUNT]};
    const bool rewrite = getenv("SILL_REWRITE") != NULL && script.way == AS_IT_IS;
    source.stream = fopen(source.path, "r");
    REQUIRE(source.stream != NULL, "cannot read %s", source.path);

    struct memory_file transcript;
    memory_file_open(&transcript);
    for (read_line(&source); source.has_line;) {
        run_line(&script, &source, transcript.stream, !rewrite);
    }
    job_end(&script.job);
    cluster_close(&script.cluster);
    (void)fclose(source.stream);
    if (rewrite) {
        FILE *file = fopen(source.path, "w");
        REQUIRE(file != NULL && fputs(memory_file_text(&transcript), file) >= 0 &&
                    fclose(file) == 0,
                "cannot write %s", source.path);
    }
    memory_file_close(&transcript);
}
END_TEST

Suite *test_suite(void)
{
    (void)glob("scripts/*.txt", 0, NULL, &paths); /* Finding none runs no test, which fails. */
    Suite *suite = suite_create("window scripts");
    tcase_add_loop_test(test_case(suite, "scripts"), script_gives_its_output, 0,
                        (int)paths.gl_pathc * WAY_COUNT);
    return suite;
}
