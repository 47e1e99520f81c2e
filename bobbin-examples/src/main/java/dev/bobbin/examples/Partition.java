package dev.bobbin.examples;

/** Stands in for one partition of a broker's log. A message is just its offset, from 0. */
final class Partition {
  private final String name;
  private final long length;

  // Each has one writer at a time: the polling thread, and the task that holds the key.
  private volatile long fetched;
  private volatile long committed;

  Partition(String name, long length) {
    this.name = name;
    this.length = length;
  }

  boolean hasMore() {
    return fetched < length;
  }

  long fetch() {
    long offset = fetched;
    fetched = offset + 1;
    return offset;
  }

  long fetched() {
    return fetched;
  }

  /** Marks this message and, as a broker would, all before it as done. */
  void commit(long offset) {
    committed = offset + 1;
  }

  /** Returns the offset at which a restarted consumer would begin. */
  long committed() {
    return committed;
  }

  @Override
  public String toString() {
    return name;
  }
}
