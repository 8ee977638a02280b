/* `sill inspect` on stores made through the C API and by `sill run`, and beside a writer. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "writer.h"

static const char hostile_name[] = "a\"b\x1B[2J\xFF";

/* Checkpoint 5 has buckets at -10 and 0. By checkpoint 9 they are purged, and one at 20 is new. */
static struct writer write_two_checkpoints(void)
{
    const struct writer writer = writer_open("store", 0);
    sill_table *table = writer_table(&writer, hostile_name, SILL_RULE_REPLACE, 10, 0);
    put_many(table, -1, 3, 5);
    put_many(table, 7, 4, 5);
    writer_checkpoint(&writer, 5, "offset\t1\x07");
    OK(sill_table_purge(table, 20, &test_error));
    put_many(table, 25, 100, 5);
    writer_checkpoint(&writer, 9, "offset 2");
    put_many(table, 35, 1, 5);
    return writer;
}

START_TEST(text_shows_a_checkpoint_with_its_bytes_escaped)
{
    const struct writer writer = write_two_checkpoints();
    struct ending ending = SUCCEEDS(sill("inspect store"));
    SHOWS(ending, " KiB, 2 checkpoints, 1 key group\n");
    SHOWS(ending, "  offset 2\n");
    SHOWS(ending, " 100         100  a\"b\\x1b[2J\\xff\n");
    SHOWS(ending, "rule replace, 1 bucket of 10, 1 run, purged before 20\n");

    ending = SUCCEEDS(sill("inspect store --checkpoint 5 --top 0"));
    SHOWS(ending, "  offset\\x091\\x07\n");
    SHOWS(ending, "buckets on disk by time, in steps of 10\n");
    SHOWS(ending, "\n  -10                                   3 ");
    ck_assert_ptr_null(strstr(ending.out, "Largest keys"));
    SHOWS(SUCCEEDS(sill("inspect store --checkpoint 5 --time-unit s")),
          "\n  1969-12-31T23:59:50Z ");
    ENDS(1, "6", sill("inspect store --checkpoint 6"));
    writer_close(&writer);
}
END_TEST

START_TEST(json_gives_the_librarys_own_figures)
{
    const struct writer writer = write_two_checkpoints();
    const struct ending ending = SUCCEEDS(sill("inspect store --json --checkpoint 5"));
    char expected[256];
    sill_checkpoint_info info = SILL_CHECKPOINT_INFO_INIT;
    for (size_t i = 0; i < 2; i++) {
        OK(sill_store_checkpoint_at(writer.store, i, &info, &test_error));
        ck_assert_uint_gt(info.exclusive_bytes, 0);
        (void)snprintf(expected, sizeof expected,
                       "{\"id\": %" PRId64 ", \"token\": \"%016" PRIx64 "\", \"files\": %" PRIu64
                       ", \"disk_bytes\": %" PRIu64 ", \"exclusive_bytes\": %" PRIu64 "}",
                       info.id, info.token, info.files, info.disk_bytes, info.exclusive_bytes);
        SHOWS(ending, expected);
    }
    (void)snprintf(expected, sizeof expected, "\"pinned_bytes\": %" PRIu64 ",",
                   info.exclusive_bytes);
    SHOWS(ending, expected);
    (void)snprintf(expected, sizeof expected, "\"folder_bytes\": %" PRIu64 ",",
                   folder_size("store"));
    SHOWS(ending, expected);
    SHOWS(ending, "\"checkpoint\": 5,");
    SHOWS(ending, "\"metadata\": \"offset\\u00091\\u0007\"");
    SHOWS(ending, "\"name\": \"a\\\"b\\u001b[2J\\u00ff\"");
    SHOWS(ending, "\"live_bytes\": 70, \"entries\": 7, \"items\": 7,");
    SHOWS(ending, "{\"time_first\": -10, \"time_last\": -1, \"records\": 3,");
    SHOWS(ending, "{\"time_first\": 0, \"time_last\": 9, \"records\": 4,");
    writer_close(&writer);
}
END_TEST

/* Each keeps a key's entries apart in another way. The last has more keys than are remembered. */
static const struct {
    int64_t bucket_span;
    uint32_t flags;
    int bystanders;
} layouts[] = {{0, 0, 10}, {50, 0, 10}, {1, 0, 10}, {0, SILL_TABLE_TIME_MAJOR, 250000}};

START_TEST(the_largest_keys_are_those_of_a_model)
{
    enum {
        KEYS = 40,
        TIMES = 300
    };
    uint64_t random = test_seed(_i);
    const struct writer writer = writer_open("store", 0);
    sill_table *table =
        writer_table(&writer, "t", SILL_RULE_APPEND, layouts[_i].bucket_span, layouts[_i].flags);
    put_many(table, TIMES / 2, layouts[_i].bystanders, 1);
    uint64_t entry_bytes[KEYS][TIMES] = {{0}};
    for (int i = 0; i < 6000; i++) {
        const uint64_t key = test_random_below(&random, 1 + test_random_below(&random, KEYS));
        const uint64_t time = test_random_below(&random, TIMES);
        const sill_address address = {.key = {&(char){(char)('0' + key)}, 1},
                                      .time = (int64_t)time};
        const size_t size = test_random_below(&random, 300);
        OK(i % 9 == 0 ? sill_table_delete(table, &address, &test_error)
                      : sill_table_append(table, &address, test_noise(0, size), &test_error));
        uint64_t *bytes = &entry_bytes[key][time];
        *bytes = i % 9 == 0 ? 0 : *bytes + size + (*bytes == 0);
        OK(i == 3000 ? sill_store_spill(writer.store, &test_error) : SILL_OK);
    }
    writer_checkpoint(&writer, 1, "");
    writer_close(&writer);

    uint64_t key_bytes[KEYS] = {0};
    for (int i = 0; i < KEYS * TIMES; i++) {
        key_bytes[i / TIMES] += entry_bytes[i / TIMES][i % TIMES];
    }
    const char *at = SUCCEEDS(sill("inspect store --json --top 20")).out;
    ck_assert_ptr_nonnull(strstr(at, "\"missing_key_bytes_max\": 0,"));
    for (int rank = 0; rank < 20; rank++) {
        int largest = 0;
        for (int key = 0; key < KEYS; key++) {
            largest = key_bytes[key] > key_bytes[largest] ? key : largest;
        }
        at = strstr(at + 1, "{\"key\": \"");
        ck_assert_uint_eq(strtoull(strstr(at, "\"live_bytes\":") + 13, NULL, 10),
                          key_bytes[largest]);
        ck_assert_uint_eq(key_bytes[at[9] - '0'], key_bytes[largest]);
        key_bytes[at[9] - '0'] = 0;
    }
}
END_TEST

START_TEST(each_cause_of_size_is_named_where_it_applies)
{
    const struct writer writer = writer_open("store", 0);
    sill_table *table = writer_table(&writer, "events", SILL_RULE_REPLACE, 10, 0);
    for (int64_t time = 0; time < 100; time += 10) {
        put_many(table, time, 100, 1000);
    }
    writer_checkpoint(&writer, 1, "");
    struct ending ending = SUCCEEDS(sill("inspect store --json"));
    SHOWS(ending, "\"findings\": [\"No key stands out: the largest holds 9.8 KiB of the 982.3 KiB "
                  "that are live, in 1000 entries.\", \"The table events has 10 buckets and has "
                  "never been purged.\"]");

    OK(sill_table_purge(table, 100, &test_error));
    put(table, text("whale"), 100, test_noise(0, 1 << 19));
    writer_checkpoint(&writer, 2, "");
    ending = SUCCEEDS(sill("inspect store --json"));
    SHOWS(ending, "[\"The key whale in events holds 512.0 KiB, 100% of the live data.\", "
                  "\"Other checkpoints pin 1.");
    SHOWS(ending, " MiB, which comes back when a commit drops them.\"");
    SHOWS(SUCCEEDS(sill("inspect store --json --checkpoint 1")), " KiB.\"]");

    OK(sill_store_commit(writer.store, 2, &test_error));
    put(table, text("new"), 200, test_noise(0, 1 << 20));
    OK(sill_store_spill(writer.store, &test_error));
    SHOWS(SUCCEEDS(sill("inspect store --json")), "live data.\", \"1.0 MiB is in no checkpoint");
    writer_close(&writer);
}
END_TEST

START_TEST(a_run_is_shown_in_its_own_terms)
{
    SUCCEEDS(sill("run flights.csv.gz --time scheduled --key origin,carrier --window tumbling:1d "
                  "--agg list:dest --state state --checkpoint-every 5000 --keep 99 --output out"));
    const struct ending ending = SUCCEEDS(sill("inspect state --checkpoint 1"));
    SHOWS(ending, "written by sill run");
    SHOWS(ending, "The run has no --delay");
    SHOWS(ending, "  JFK,B6  run/contents\n");
    SHOWS(ending, "live data by time");
    SHOWS(ending, "\n  2013-01-02T00:00:00Z  ");
    SHOWS(ending, " \"tumbling:1d\"");
    SHOWS(SUCCEEDS(sill("inspect state")), "holds no entries; --checkpoint shows another");
}
END_TEST

START_TEST(times_at_both_ends_fit_a_timeline)
{
    const struct writer writer = writer_open("store", 0);
    sill_table *table = writer_table(&writer, "t", SILL_RULE_REPLACE, _i, 0);
    uint64_t random = test_seed(_i);
    for (int i = 0; i < 200; i++) {
        put(table, text("k"),
            i == 0   ? INT64_MIN
            : i == 1 ? INT64_MAX
                     : (int64_t)test_random(&random),
            text(""));
    }
    writer_checkpoint(&writer, 1, "");
    writer_close(&writer);
    SHOWS(SUCCEEDS(sill("inspect store --time-unit s")), "\n  the beginning  ");
    SHOWS(SUCCEEDS(sill("inspect store --time-unit ns --html -")), "title=\"from the beginning");
}
END_TEST

START_TEST(no_view_lets_stored_bytes_out)
{
    static const char markup[] = "<img src=x onerror=\"a()\">'&\\\n\x1B\xFF}";
    ck_assert_int_eq(mkdir("<b>", 0700), 0);
    const struct writer writer = writer_open("<b>/\"s", 0);
    sill_table *table = writer_table(&writer, markup, SILL_RULE_REPLACE, 10, 0);
    put(table, text(markup), 0, text("1"));
    put(table, text(markup), 10, text("1"));
    put(table, test_noise(0, 5000), 0, text(""));
    writer_checkpoint(&writer, 1, markup);
    writer_close(&writer);

    struct ending ending = SUCCEEDS(sill("inspect <b>/\"s"));
    SHOWS(ending, "<img src=x onerror=\"a()\">'&\\\\\\x0a\\x1b\\xff}");
    ck_assert_ptr_null(strpbrk(ending.out, "\x1B\xFF"));

    ending = SUCCEEDS(sill("inspect <b>/\"s --prometheus"));
    SHOWS(ending, "\nsill_table_entries{store=\"<b>/\\\"s\",table=\"<img src=x onerror=\\\"a()\\\">"
                  "'&\\\\\\\\\\\\x0a\\\\x1b\\\\xff}\"} 3\n");
    SHOWS(ending, ",rank=\"2\",key=\"<img src=x "
                  "onerror=\\\"a()\\\">'&\\\\\\\\\\\\x0a\\\\x1b\\\\xff}\"} 66\n");

    file_write("page.html", "an older page");
    ck_assert_str_eq(ENDS(0, "wrote page.html", sill("inspect <b>/\"s --html page.html")).out, "");
    require_shell(
        "\"$SILL\" inspect '<b>/\"s' --json | python3 -c '\n"
        "import html.parser, json, sys\n"
        "key = json.loads(sys.stdin.buffer.read())[\"largest_keys\"][1]\n"
        "assert bytes.fromhex(key[\"key_hex\"]) == key[\"key\"].encode(\"latin-1\")\n"
        "tags, words = set(), []\n"
        "parser = html.parser.HTMLParser()\n"
        "parser.handle_starttag = lambda tag, pairs: tags.update([tag], dict(pairs))\n"
        "parser.handle_data = words.append\n"
        "parser.feed(open(\"page.html\", encoding=\"utf-8\").read())\n"
        "assert \"table\" in tags and not tags & {\"img\", \"b\", \"script\", \"src\", \"href\"}\n"
        "assert sum(word.startswith(key[\"key\"][:27]) for word in words) == 5, words'");
}
END_TEST

START_TEST(a_folder_without_a_store_stays_empty)
{
    const char *folder = test_directory();
    ENDS(1, folder, sill("inspect %s", folder));
    ck_assert_int_eq(remove(folder), 0);
}
END_TEST

static const char *const lookers[] = {"inspect", "scan", "verify", "dump --output out"};

START_TEST(a_parent_folder_gets_a_list_of_its_stores)
{
    require_shell("mkdir -p app/0_0/sill app/0_1/sill saved/chk-7; : >saved/chk-7/_metadata");
    const struct writer small = writer_open("app/0_0/sill/counts", 0);
    const struct writer large = writer_open("app/0_1/sill/counts", 0);
    put_many(writer_table(&large, "t", SILL_RULE_REPLACE, 0, 0), 0, 2000, 1000);
    writer_checkpoint(&large, 1, "");
    const struct ending ending = sill("%s app/", lookers[_i]);
    ENDS(1, "app/ has 2 stores below it; name one of them:\n", ending);
    ENDS(1, " MiB  app/0_1/sill/counts\nsill: ", ending);
    ENDS(1, "B  app/0_0/sill/counts\n", ending);
    ENDS(1, "only Flink can read", sill("%s saved", lookers[_i]));
    writer_close(&small);
    writer_close(&large);
}
END_TEST

START_TEST(a_store_without_a_checkpoint_says_how_to_get_one)
{
    ck_assert_int_eq(mkdir("sill-0f3a-123", 0700), 0);
    const char *const folders[] = {"store", "sill-0f3a-123/store"};
    const char *const advice[] = {"wait for the writer's first", "keep-local-checkpoint: true"};
    const struct writer writer = writer_open(folders[_i], 0);
    put_many(writer_table(&writer, "t", SILL_RULE_REPLACE, 0, 0), 0, 10, 10);
    OK(sill_store_spill(writer.store, &test_error));
    const struct ending ending = SUCCEEDS(sill("inspect %s --json", folders[_i]));
    SHOWS(ending, "It has 1 spilled file but no checkpoint");
    SHOWS(ending, advice[_i]);
    ENDS(1, advice[_i], sill("scan %s", folders[_i]));
    SHOWS(SUCCEEDS(sill("inspect %s --prometheus --html page", folders[_i])), "\"} 0\n");
    writer_close(&writer);
}
END_TEST

START_TEST(a_writer_that_drops_checkpoints_is_never_called_damage)
{
    struct child writer = start_hasty_writer();
    for (int i = 0; i < 50; i++) {
        const struct ending ending = sill("%s state", i % 2 == 0 ? "inspect" : "scan");
        REQUIRE(ending.status == 0 || (ending.status == 1 && strstr(ending.err, "dropped") != NULL),
                "status %d: %s", ending.status, ending.err);
    }
    kill(writer.pid, SIGKILL);
    (void)child_finish(&writer);
    SHOWS(SUCCEEDS(sill("inspect state")), " \"tumbling:1h\"");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("inspect");
    TCase *tests = cli_case(suite, "inspect");
    tcase_add_test(tests, text_shows_a_checkpoint_with_its_bytes_escaped);
    tcase_add_test(tests, json_gives_the_librarys_own_figures);
    tcase_add_loop_test(tests, the_largest_keys_are_those_of_a_model, 0, COUNT_OF(layouts));
    tcase_add_test(tests, each_cause_of_size_is_named_where_it_applies);
    tcase_add_test(tests, a_run_is_shown_in_its_own_terms);
    tcase_add_loop_test(tests, times_at_both_ends_fit_a_timeline, 0, 2);
    tcase_add_test(tests, no_view_lets_stored_bytes_out);
    tcase_add_test(tests, a_folder_without_a_store_stays_empty);
    tcase_add_loop_test(tests, a_parent_folder_gets_a_list_of_its_stores, 0, COUNT_OF(lookers));
    tcase_add_loop_test(tests, a_store_without_a_checkpoint_says_how_to_get_one, 0, 2);
    tcase_add_test(tests, a_writer_that_drops_checkpoints_is_never_called_damage);
    return suite;
}
