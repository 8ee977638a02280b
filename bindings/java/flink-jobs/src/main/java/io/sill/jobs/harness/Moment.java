package io.sill.jobs.harness;

import com.sun.management.OperatingSystemMXBean;

import java.lang.management.ManagementFactory;

/** A reading of the wall clock, and of the CPU time of all threads. */
record Moment(double seconds, double cpuSeconds) {
    static Moment now() {
        var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return new Moment(System.nanoTime() / 1e9, system.getProcessCpuTime() / 1e9);
    }
}
