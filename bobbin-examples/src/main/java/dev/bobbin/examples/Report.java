package dev.bobbin.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarStyle;

/** All that {@link Checksum} prints: sums on standard output, the rest on standard error. */
final class Report {
  /** No wider than a line of sums, which so overwrites the bar on a terminal. */
  private static final int BAR_WIDTH = 66;

  private final OutputStream out =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
  private final long started = System.nanoTime();
  private final LongAdder found = new LongAdder();
  private final LongAdder hashed = new LongAdder();
  private final LongAdder bytes = new LongAdder();
  private final LongAdder unreadable = new LongAdder();
  private final FileTree tree;
  private final Runnable stopWork;
  private final ProgressBar bar =
      ProgressBar.builder()
          .setTaskName("Files")
          .setStyle(ProgressBarStyle.ASCII)
          .hideEta()
          .continuousUpdate()
          .setUpdateIntervalMillis(200)
          .setConsumer(
              new DelegatingProgressBarConsumer(line -> System.err.print(line + "\r"), BAR_WIDTH))
          .build();
  private boolean outputBroken;

  Report(FileTree tree, Runnable stopWork) {
    this.tree = tree;
    this.stopWork = stopWork;
  }

  void found() {
    found.increment();
    bar.maxHint(found.sum());
  }

  void hashed(Path file, byte[] digest, long size) {
    String name = tree.name(file);
    String escaped = escape(name);
    // sha256sum marks a line whose name it has escaped.
    String marker = escaped.equals(name) ? "" : "\\";
    print(marker + HexFormat.of().formatHex(digest) + "  " + escaped + "\n", false);
    hashed.increment();
    bytes.add(size);
    bar.step();
  }

  void failed(Path file, Exception failure) {
    unreadable(file, failure);
    bar.step();
  }

  void unreadable(Path path, Exception failure) {
    unreadable.increment();
    String line = "checksum: " + escape(tree.name(path)) + ": " + reason(failure);
    System.err.writeBytes(("%-" + BAR_WIDTH + "s\n").formatted(line).getBytes(ISO_8859_1));
  }

  /** Prints the summary, and returns whether every file was hashed and printed. */
  synchronized boolean finish() {
    print("", true);
    bar.close();
    boolean stopped = outputBroken || bar.getCurrent() < found.sum();
    System.err.printf(
        Locale.ROOT,
        "%n%s %,d files (%,.1f MB) in %.1f s. Unreadable: %,d.%n",
        stopped ? "Stopped early. Hashed" : "Hashed",
        hashed.sum(),
        bytes.sum() / 1e6,
        (System.nanoTime() - started) / 1e9,
        unreadable.sum());
    return !stopped && unreadable.sum() == 0;
  }

  private synchronized void print(String line, boolean flush) {
    try {
      out.write(line.getBytes(ISO_8859_1));
      if (flush) {
        out.flush();
      }
    } catch (IOException failure) {
      if (!outputBroken) {
        outputBroken = true;
        System.err.println("\nchecksum: standard output: " + failure.getMessage());
        stopWork.run();
      }
    }
  }

  private static String escape(String name) {
    return name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
  }

  private static String reason(Exception failure) {
    if (failure instanceof AccessDeniedException) {
      return "Permission denied";
    }
    if (failure instanceof NoSuchFileException) {
      return "No such file or directory";
    }
    return String.valueOf(
        failure instanceof FileSystemException named ? named.getReason() : failure.getMessage());
  }
}
