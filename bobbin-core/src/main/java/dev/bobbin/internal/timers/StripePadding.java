package dev.bobbin.internal.timers;

/**
 * Puts 128 bytes before a stripe's fields, so that two stripes share no cache line ({@code
 * timer-submitters}). A {@code PaddedLong} would need a call to unlock.
 */
abstract class StripePadding {
  /** Fills the gap after the header, where the JVM would otherwise put a field of the stripe. */
  int gap;

  long padding0;
  long padding1;
  long padding2;
  long padding3;
  long padding4;
  long padding5;
  long padding6;
  long padding7;
  long padding8;
  long padding9;
  long padding10;
  long padding11;
  long padding12;
  long padding13;
  long padding14;
}
