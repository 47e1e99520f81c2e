package dev.bobbin.examples;

import dev.bobbin.PoolManager;
import dev.bobbin.console.PoolConsole;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Serves the console for a {@link Shop} whose checkout pool is too small, until Ctrl-C. */
@Command(name = "console", description = "Watch a pool saturate in your browser, and fix it there.")
final class Watch implements Callable<Integer> {
  @Option(names = "--port", description = "The port on 127.0.0.1. Default: a free one.")
  int port;

  @Override
  public Integer call() throws InterruptedException {
    PoolManager pools = new PoolManager();
    new Shop(pools).open();
    try (PoolConsole console = PoolConsole.serve(port, pools)) {
      System.out.printf(
          """

          Open that address. This shop has a rush of orders every minute, starting now.
            1. Watch "checkout": its queue fills, waits grow, and orders are refused.
            2. Read the diagnosis, and open a worker to see where it is stuck.
            3. Set "Max threads" to 16 and press Enter. The queue drains.
          A larger queue only makes the waits longer: try that too.

          From another machine, first run: ssh -L %1$s:127.0.0.1:%1$s THIS_MACHINE
          Ctrl-C stops the demo.
          """,
          console.url().getPort());
      new CountDownLatch(1).await();
      return 0;
    } catch (UncheckedIOException | IllegalArgumentException badPort) {
      System.err.println("console: " + badPort.getMessage());
      return 1;
    } finally {
      pools.stopAll(Duration.ofSeconds(5));
    }
  }
}
