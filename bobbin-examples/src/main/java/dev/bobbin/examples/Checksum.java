package dev.bobbin.examples;

import dev.bobbin.ItemFailedException;
import dev.bobbin.Results;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Hashes a tree of files with {@code map}, which walks only a little ahead of the results. */
@Command(
    name = "checksum",
    description = "Prints the SHA-256 of every regular file under DIR, as sha256sum does.")
final class Checksum implements Callable<Integer> {
  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocate(1 << 16));

  /** An unreadable file is a result too, as an exception would end the whole map. */
  sealed interface Outcome {}

  record Hashed(Path file, String sum, long size) implements Outcome {}

  record Unreadable(Path file, IOException failure) implements Outcome {}

  @Parameters(paramLabel = "DIR", arity = "0..1", description = "Default: the JDK's own folder.")
  String dir = System.getProperty("java.home");

  @Override
  public Integer call() {
    FileTree tree = new FileTree(dir);
    Report report = new Report(tree);
    ThreadPool pool = ThreadPool.builder("checksum").build();
    StopSignal signal = new StopSignal(() -> pool.stopAfterRunning(Duration.ZERO));
    try (pool;
        FileWalk files = tree.walk(report::found, report::unreadable)) {
      hashAll(pool, () -> files, report);
      return report.finish() ? 0 : 1;
    } finally {
      signal.release();
    }
  }

  private static void hashAll(ThreadPool pool, Iterable<Path> files, Report report) {
    try (Results<Outcome> outcomes = pool.map(files, Checksum::hash).unordered()) {
      for (Outcome outcome : outcomes) {
        report.add(outcome);
        if (report.isOutputBroken()) {
          break;
        }
      }
    } catch (ItemFailedException | RejectedExecutionException failure) {
      // After a signal the summary says it all: fewer files are done than were found.
      if (!pool.isShutdown()) {
        throw failure;
      }
    }
  }

  private static Outcome hash(Path file)
      throws ClosedByInterruptException, NoSuchAlgorithmException {
    try (FileChannel channel = FileChannel.open(file)) {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      ByteBuffer buffer = BUFFER.get();
      while (channel.read(buffer.clear()) >= 0) {
        digest.update(buffer.flip());
      }
      return new Hashed(file, HexFormat.of().formatHex(digest.digest()), channel.position());
    } catch (ClosedByInterruptException stopped) {
      throw stopped;
    } catch (IOException failure) {
      return new Unreadable(file, failure);
    }
  }
}
