package fresh;

import dev.bobbin.ThreadPool;
import dev.bobbin.cluster.ClusterQueue;
import dev.bobbin.cluster.TaskType;
import dev.bobbin.console.PoolConsole;
import dev.bobbin.micrometer.PoolMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Uses each module once, and prints what it got. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    System.out.println("module " + ThreadPool.class.getModule().getName());
    try (ThreadPool pool = ThreadPool.builder("fresh").threads(3).build();
        PoolConsole console = PoolConsole.serve(0, pool);
        InputStream page = console.url().toURL().openStream();
        ClusterQueue queue = ClusterQueue.builder("fresh").embedded()) {
      System.out.println("pool " + pool.submit(() -> 6 * 7).get());

      SimpleMeterRegistry registry = new SimpleMeterRegistry();
      PoolMetrics.bind(registry, pool);
      System.out.println("metrics " + registry.get("executor.pool.max").gauge().value());

      String html = new String(page.readAllBytes(), StandardCharsets.UTF_8);
      System.out.println("console " + html.contains("Bobbin"));

      TaskType<String, Integer> length = TaskType.of("length", String.class, Integer.class);
      queue.worker().handle(length, (text, attempt) -> text.length()).start();
      System.out.println("cluster " + queue.submit(length, "bobbin").get());
    }
  }
}
