package dev.bobbin;

import dev.bobbin.internal.workers.Limits;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** All that a pool is made from. A null queue or factory stands for Bobbin's own. */
record PoolSettings(
    String name,
    Limits limits,
    @Nullable BlockingQueue<Runnable> queue,
    @Nullable ThreadFactory threadFactory,
    RejectedExecutionHandler handler) {}
