package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
import org.jspecify.annotations.Nullable;

/** Decides which queue of a work-stealing pool a new task goes to. */
final class WorkStealing {
  private final WorkerSet workers;
  private final ReadyQueue ready;
  private final LocalQueues queues;
  private final LocalCredit credit;

  WorkStealing(WorkerSet workers, ReadyQueue ready) {
    this.workers = workers;
    this.ready = ready;
    this.queues = new LocalQueues(ready);
    this.credit = new LocalCredit(ready);
  }

  /** See {@link LocalCredit#recallAndCount}. */
  long recallCredit() {
    return credit.recallAndCount();
  }

  LocalReader newReader() {
    return new LocalReader(ready, queues);
  }

  /** Like {@link ReadyQueue#append}. A task with options needs a number, and so is never local. */
  long append(@Nullable Runnable task, @Nullable PoolTask<?> own, long bound) {
    if (task != null && !(own instanceof NumberedTask)) {
      Worker worker = workers.currentWorker();
      if (worker != null) {
        return credit.push(((OwnQueueSource) worker.source()).localQueue(), task, own, bound);
      }
    }
    long position = ready.append(task, own, bound);
    return position == TaskQueue.FULL ? credit.appendAfterRecall(task, own, bound) : position;
  }
}
