#include "findings.h"

#include "harness/fail.h"

void findings_hold(struct findings *findings, const char *label, double value, const char *unit,
                   enum bound bound, double target)
{
    if (findings->count == FINDINGS_MAX) {
        bench_fail("there is no room for more than %d findings", FINDINGS_MAX);
    }
    findings->list[findings->count++] =
        (struct finding){findings->subject, label, value, unit, bound, target};
}

void findings_note(struct findings *findings, const char *label, double value, const char *unit)
{
    findings_hold(findings, label, value, unit, BOUND_NONE, 0);
}
