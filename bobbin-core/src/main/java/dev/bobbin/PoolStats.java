package dev.bobbin;

/**
 * A pool's figures at one moment. Made by {@link ThreadPool#stats}. They are read one after another
 * without stopping the pool, so on a busy one they may not add up.
 *
 * <p>The counts of tasks never fall. Each attempt of a retry and each run of a periodic task is
 * accepted and completed by itself, and a timer counts once it is due.
 *
 * @param threads the threads that the pool has
 * @param busyThreads those that are running a task, or are about to
 * @param peakThreads the most that it has ever had
 * @param queueSize the tasks that wait for a thread, for their key or for their next attempt
 * @param queueCapacity how many tasks may wait, or {@link Integer#MAX_VALUE} if there is no bound
 * @param accepted the tasks that the pool took
 * @param completed those that one of its threads has finished with, whatever their outcome
 * @param failed the tasks that threw
 * @param refused the tasks that it left to their submitter: by an exception, by having the caller
 *     run them, or by calling a handler of your own
 * @param dropped the tasks that it discarded unrun, by a policy or at a stop
 * @param cancelled the tasks whose future was cancelled, other than by dropping them
 * @param timedOut the tasks that were ended by their timeout. They do not count as failed
 */
public record PoolStats(
    int threads,
    int busyThreads,
    int peakThreads,
    int queueSize,
    int queueCapacity,
    long accepted,
    long completed,
    long failed,
    long refused,
    long dropped,
    long cancelled,
    long timedOut) {}
