package dev.bobbin.internal.support;

/**
 * Puts 128 bytes before the fields of a subclass, as some processors fetch 64-byte lines in pairs
 * ({@code timer-submitters}, {@code flood}).
 */
public abstract class Padding {
  /** Fills the gap after the header, where the JVM would otherwise put a field of the subclass. */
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
