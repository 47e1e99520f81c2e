package dev.bobbin.servers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final String PROGRAM =
      """
      import com.google.common.util.concurrent.*;
      import com.cronutils.model.CronType;
      import com.cronutils.model.definition.CronDefinitionBuilder;
      import com.cronutils.model.time.ExecutionTime;
      import com.cronutils.parser.CronParser;
      import java.time.ZoneId;
      import org.springframework.scheduling.support.CronExpression;
      import dev.bobbin.*;
      import io.grpc.BindableService;
      import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
      import java.net.http.HttpClient;
      import java.nio.file.*;
      import java.time.Duration;
      import java.util.concurrent.ExecutorService;
      import org.apache.catalina.startup.Tomcat;
      import org.eclipse.jetty.server.*;
      import org.eclipse.jetty.server.handler.GracefulHandler;
      import org.eclipse.jetty.util.thread.ExecutorThreadPool;
      import reactor.core.publisher.Mono;
      import reactor.core.scheduler.Schedulers;

      class Examples {
        void all(Tomcat tomcat, Handler handler, BindableService service, Path path)
            throws Exception {
          %s
        }
      }
      """;

  @Test
  void everyExampleCompiles(@TempDir Path folder) throws Exception {
    List<String> examples =
        EXAMPLE
            .matcher(Files.readString(Path.of("README.md")))
            .results()
            .map(found -> found.group(1))
            .toList();
    assertThat(examples).isNotEmpty();
    String program = PROGRAM.formatted(examples.stream().collect(joining("}{", "{", "}")));
    Path source = Files.writeString(folder.resolve("Examples.java"), program);

    StringWriter messages = new StringWriter();
    PrintWriter out = new PrintWriter(messages);
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(out, out, "-proc:none", source.toString());

    assertThat(status).as(messages::toString).isZero();
  }
}
