/** Bobbin: a drop-in {@link java.util.concurrent.ThreadPoolExecutor} on a faster dispatcher. */
module dev.bobbin {
  // Static, so that a runtime made by jlink needs them only if JMX or the recorder is used.
  requires static java.management;
  requires static jdk.jfr;
  requires static org.jspecify;

  exports dev.bobbin;
}
