package dev.bobbin.examples;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Hashes a tree of files on a pool whose short queue holds the walk back. */
@Command(
    name = "checksum",
    description = "Prints the SHA-256 of every regular file under DIR, as sha256sum does.")
final class Checksum implements Callable<Integer> {
  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocate(1 << 16));

  @Parameters(paramLabel = "DIR", arity = "0..1", description = "Default: the JDK's own folder.")
  String dir = System.getProperty("java.home");

  @Override
  public Integer call() {
    FileTree tree = new FileTree(dir);
    ThreadPool pool =
        ThreadPool.builder("checksum").queueCapacity(1_000).whenFull(Overflow.block()).build();
    CompletableFuture<Boolean> reported = new CompletableFuture<>();
    Thread onCtrlC =
        new Thread(
            () -> {
              pool.shutdownNow();
              reported.join();
            });
    Runtime.getRuntime().addShutdownHook(onCtrlC);

    Report report = new Report(tree, pool::shutdownNow);
    try {
      try (pool) {
        tree.walk(
            file -> {
              report.found();
              // Blocks while the queue is full, so memory does not grow with the number of files.
              pool.execute(() -> hash(file, report));
            },
            report::unreadable);
      } catch (RejectedExecutionException stopped) {
        // Stopped early: the summary says so, since fewer files are done than were found.
      }
      return report.finish() ? 0 : 1;
    } finally {
      reported.complete(true);
    }
  }

  private static void hash(Path file, Report report) {
    try (FileChannel channel = FileChannel.open(file)) {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      ByteBuffer buffer = BUFFER.get();
      while (channel.read(buffer.clear()) >= 0) {
        digest.update(buffer.flip());
      }
      report.hashed(file, digest.digest(), channel.position());
    } catch (ClosedByInterruptException stopped) {
      // Stopped early, as above.
    } catch (IOException | NoSuchAlgorithmException failure) {
      report.failed(file, failure);
    }
  }
}
