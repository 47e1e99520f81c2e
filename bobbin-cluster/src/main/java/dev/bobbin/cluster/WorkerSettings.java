package dev.bobbin.cluster;

import java.time.Duration;
import java.util.Map;

/** What the builder was told about a worker. */
record WorkerSettings(
    Map<String, Handlers.Registered<?, ?>> handlers,
    int threads,
    Duration lease,
    int maxAttempts) {}
