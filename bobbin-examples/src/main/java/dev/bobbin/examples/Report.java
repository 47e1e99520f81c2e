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
import java.util.Locale;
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
  private final FileTree tree;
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
  private long found;
  private long hashed;
  private long bytes;
  private long unreadable;
  private boolean outputBroken;

  Report(FileTree tree) {
    this.tree = tree;
  }

  void found() {
    bar.maxHint(++found);
  }

  void add(Checksum.Outcome outcome) {
    switch (outcome) {
      case Checksum.Hashed done -> hashed(done);
      case Checksum.Unreadable(Path file, IOException failure) -> unreadable(file, failure);
    }
    bar.step();
  }

  boolean isOutputBroken() {
    return outputBroken;
  }

  private void hashed(Checksum.Hashed done) {
    String name = tree.name(done.file());
    String escaped = escape(name);
    // sha256sum marks a line whose name it has escaped.
    String marker = escaped.equals(name) ? "" : "\\";
    print(marker + done.sum() + "  " + escaped + "\n", false);
    hashed++;
    bytes += done.size();
  }

  void unreadable(Path path, IOException failure) {
    unreadable++;
    String line = "checksum: " + escape(tree.name(path)) + ": " + reason(failure);
    System.err.writeBytes(("%-" + BAR_WIDTH + "s\n").formatted(line).getBytes(ISO_8859_1));
  }

  /** Prints the summary, and returns whether every file was hashed and printed. */
  boolean finish() {
    print("", true);
    bar.close();
    boolean stopped = outputBroken || bar.getCurrent() < found;
    System.err.printf(
        Locale.ROOT,
        "%n%s %,d files (%,.1f MB) in %.1f s. Unreadable: %,d.%n",
        stopped ? "Stopped early. Hashed" : "Hashed",
        hashed,
        bytes / 1e6,
        (System.nanoTime() - started) / 1e9,
        unreadable);
    return !stopped && unreadable == 0;
  }

  private void print(String line, boolean flush) {
    try {
      out.write(line.getBytes(ISO_8859_1));
      if (flush) {
        out.flush();
      }
    } catch (IOException failure) {
      if (!outputBroken) {
        outputBroken = true;
        System.err.println("\nchecksum: standard output: " + failure.getMessage());
      }
    }
  }

  private static String escape(String name) {
    return name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
  }

  private static String reason(IOException failure) {
    return switch (failure) {
      case AccessDeniedException _ -> "Permission denied";
      case NoSuchFileException _ -> "No such file or directory";
      case FileSystemException named -> String.valueOf(named.getReason());
      default -> String.valueOf(failure.getMessage());
    };
  }
}
