/* The values that detector_hits reads, which the program itself shows only on a GPU. */
#include "../support/suite.h"
#include "readers/hits.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The same two hits, as different programs save them. */
static const char *const tables[] = {
    "hit_id,x,y,z,volume_id,layer_id,module_id\n6,-1.5,2,3e2,7,2,1\n9,0,0.25,-8,0,65535,4294967295",
    "\xEF\xBB\xBF\"\",\"X\",\"Y\",\"Z\",\"volume_id\",\"layer_id\",\"module_id\"\r\n"
    "\"a, b\", -1.5, 2, 300, 7.0, 2, 1\r\n,,,,,,\r\n\"c\",0,.25,-8,0,65535,4294967295\r\n\r\n",
    "Event 1000, thinned\n# in mm\nmodule_id;layer_id;volume_id;z;y;x\n1;2;7;300;2;-1,5\n"
    "module_id;layer_id;volume_id;x;y;z\n4294967295;65535;0;0;0,25;-8\n",
    "x\ty\tz\tnote\tvolume_id\tlayer_id\tmodule_id\n-1.5\t2\t300\t\t7\t2\t1\n"
    "0\t0.25\t-8\tlast one\t0\t65535\t4294967295\n",
    "x,y,z,note,volume_id,layer_id,module_id\n-1.5,2,300,\"two\r\nlines\",7,2,1\n"
    "0,0.25,-8,,0,65535,4294967295\n",
    "x,y,z,volume_id,layer_id,module_id\nmm,mm,mm,,,\n-1.5,2,300,7,2,1\n"
    "0,0.25,-8,0,65535,4294967295\n",
};

static input *open_text(const char *text) {
    char path[] = "hits-XXXXXX";
    const int file = mkstemp(path);
    ck_assert_int_eq(write(file, text, strlen(text)), strlen(text));
    close(file);
    input *in = input_open(path);
    unlink(path);
    in->name = "table";
    return in;
}

START_TEST(saved_tables_read_alike) {
    for (size_t k = 0; k < COUNT_OF(tables); k++) {
        clear_notes();
        note("table %zu", k);
        hit_reader reader = {.in = open_text(tables[k])};
        uint64_t module = 0;
        hit_position at = {0};
        EXPECT(hit_next(&reader, &module, &at) && at.x == -1.5 && at.y == 2 && at.z == 300);
        EXPECT_EQ(module, 0x0007000200000001);
        EXPECT(hit_next(&reader, &module, &at) && at.x == 0 && at.y == 0.25 && at.z == -8);
        EXPECT_EQ(module, 0x0000ffffffffffff);
        EXPECT(!hit_next(&reader, &module, &at));
        ck_assert_str_eq(reader.in->problem, "");
        input_close(reader.in);
    }
}
END_TEST

START_TEST(thousands_pass_for_no_fraction) {
    static const char *const doubtful[] = {
        "x,y,z,volume_id,layer_id,module_id\n\"1,234\",0,0,7,2,1\n",
        "x;y;z;volume_id;layer_id;module_id\n1,234;0;0;7;2;1\n",
        "x;y;z;volume_id;layer_id;module_id\n1.234;0,5;0;7;2;1\n",
        "x;y;z;volume_id;layer_id;module_id\n1.234,5;0;0;7;2;1\n",
    };
    for (size_t k = 0; k < COUNT_OF(doubtful); k++) {
        clear_notes();
        note("table %zu", k);
        hit_reader reader = {.in = open_text(doubtful[k])};
        hit_position at;
        for (uint64_t module; hit_next(&reader, &module, &at);)
            continue;
        EXPECT(strstr(reader.in->problem, "thousands separator"));
        input_close(reader.in);
    }
}
END_TEST

SUITE(1 << ON_CPU, saved_tables_read_alike, thousands_pass_for_no_fraction)
