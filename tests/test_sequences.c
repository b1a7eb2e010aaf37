/* Random sequences of valid and invalid calls on all containers. GPUCOLL_TEST_CALLS sets how many;
 * processes with different values of GPUCOLL_TEST_SEED can share a long run. */
#include "trials/trials.h"

static const struct family *const families[] = {&bitset_family, &vecarray_family, &fixedvec_family,
                                                &hashset_family};

static const struct trial *pick_trial(void) {
    for (;;) {
        const struct trial *trial = &trials[pick(trial_count)];
        /* Those that wait make a container anew, which would cut its history short. */
        if (!(trial->traits & WAITS) || one_in(6)) {
            return trial;
        }
    }
}

/* Returns how many calls were refused. */
static uint64_t run_sequence(uint64_t calls) {
    uint64_t n = one_in(30) ? 3000 : PICK_FROM(5, 40, 130, 400), refused = 0;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        families[i]->prepare(n);
    }
    for (uint64_t call = 0; call < calls && !failures(); call++) {
        const struct trial *trial = pick_trial();
        style.plain = one_in(4);
        style.repeatable = !one_in(8);
        spoil_after(one_in(6) ? pick(3) : SPOIL_NOTHING);
        refused += !run_trial(trial, pick(n + 1));
        spoil_after(SPOIL_NOTHING);
        note(" (%" PRIu64 " calls in)", call);
        /* Reading a container back from a GPU costs more than most calls. */
        if (place == ON_CPU || one_in(6)) {
            trial->family->check();
        }
    }
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        families[i]->check();
        families[i]->release();
    }
    return refused;
}

START_TEST(sequences_match_reference) {
    enum { LENGTH = 250 };
    uint64_t calls = number_from_environment("GPUCOLL_TEST_CALLS",
                                             place == ON_CPU ? 10000 : scaled(250, 3000, 1000));
    uint64_t refused = 0;
    for (uint64_t done = 0; done < calls && !failures(); done += LENGTH) {
        refused += run_sequence(LENGTH);
    }
    EXPECT(refused > 0 && refused < larger(calls, LENGTH) / 4);
}
END_TEST

/* A graph is replayed by repeating a trial's picks. If what it draws changed those, the replay
 * would be checked against another call. */
START_TEST(picks_do_not_depend_on_draws) {
    style.repeatable = true;
    for (const struct trial *trial = trials; trial < trials + trial_count; trial++) {
        for (int round = 0; place == ON_CPU && !(trial->traits & WAITS) && round < 200; round++) {
            trial->family->prepare(20);
            remember_picks();
            check_trial(trial, 20);
            const uint64_t next_pick = pick(UINT64_MAX);
            repeat_picks();
            check_trial(trial, 20);
            EXPECT_EQ(pick(UINT64_MAX), next_pick);
            remember_picks();
        }
        trial->family->release();
    }
}
END_TEST

SUITE(EVERYWHERE, sequences_match_reference, picks_do_not_depend_on_draws)
