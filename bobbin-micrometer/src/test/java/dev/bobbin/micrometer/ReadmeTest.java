package dev.bobbin.micrometer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Scheduler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest extends Fixture {
  private static final String FRAME =
      """
      import dev.bobbin.*;
      import dev.bobbin.micrometer.*;
      import io.micrometer.context.*;
      import io.micrometer.core.instrument.*;
      import io.micrometer.core.instrument.binder.*;
      import io.micrometer.core.instrument.config.*;
      import io.micrometer.core.instrument.distribution.*;
      import org.slf4j.*;

      class Examples {
        void all(MeterRegistry registry, ThreadPool pool, Logger log) throws Exception { %s }
      }
      """;

  @Test
  void examplesCompile(@TempDir Path folder) throws IOException {
    List<String> examples = matches("(?s)```java\\R(.*?)```");
    Path source = folder.resolve("Examples.java");
    Files.writeString(source, FRAME.formatted(examples.stream().collect(joining("}{", "{", "}"))));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, source.toString());

    assertThat(examples).isNotEmpty();
    assertThat(status).as("%s", errors).isZero();
  }

  @Test
  void everyMeterIsListed() throws IOException {
    PoolMetrics.bind(registry, ending(new Scheduler(1)));

    assertThat(registry.getMeters())
        .map(meter -> meter.getId().getName())
        .containsExactlyInAnyOrderElementsOf(matches("`(executor(?:\\.[a-z.]+)?)`"));
  }

  private static List<String> matches(String pattern) throws IOException {
    String readme = Files.readString(Path.of("README.md"));
    return Pattern.compile(pattern).matcher(readme).results().map(each -> each.group(1)).toList();
  }
}
