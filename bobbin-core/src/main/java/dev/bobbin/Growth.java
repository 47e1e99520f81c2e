package dev.bobbin;

/** What a pool whose core threads are all busy does with the next task. */
public enum Growth {
  /** An idle thread, else a new one up to the maximum, then the queue. Best for response time. */
  THREADS_FIRST,

  /** Core threads, then the queue, and more threads only when it is full. The JDK's order. */
  QUEUE_FIRST
}
